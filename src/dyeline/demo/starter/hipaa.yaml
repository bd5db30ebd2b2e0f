users:
  clinician: {roles: [clinician], region: us}
  billing: {roles: [billing], region: us}
  researcher: {roles: [researcher], region: us}

columns:
  diagnosis: {tags: [phi.diagnosis]}
  admitted: {tags: [phi.date]}
  record: {tags: [phi.record_number]}
  note: {tags: [phi.note]}

cases:
  - {name: A clinician treats, user: clinician, column: note, purpose: treatment, effect: allow}
  - {name: A clinician does not browse, user: clinician, column: note, effect: deny}
  - {name: Billing sees a diagnosis, user: billing, column: diagnosis, purpose: payment, effect: allow}
  - {name: Billing sees no notes, user: billing, column: note, purpose: payment, effect: deny}
  - {name: An analyst sees no health data, user: {roles: [analyst]}, column: {tags: [phi, pii.name]}, effect: deny}

  - {name: Research sees a diagnosis, user: researcher, column: diagnosis, purpose: research, effect: allow}
  - {name: Research sees years, user: researcher, column: admitted, purpose: research, effect: mask, mask: year}
  - {name: Research sees no identifier, user: researcher, column: record, purpose: research, effect: mask, mask: "null"}
  - {name: A researcher needs the purpose, user: researcher, column: diagnosis, purpose: marketing, effect: deny}

  - name: An emergency opens the record to a clinician
    user: clinician
    column: note
    emergency: true
    effect: allow
    policies: [hipaa-emergency]
  - {name: An emergency opens it to nobody else, user: billing, column: note, emergency: true, effect: deny}
