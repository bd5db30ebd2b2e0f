users:
  analyst-eu: {roles: [analyst], region: eu}
  scientist-us: {roles: [scientist], region: us}
  support-eu: {roles: [support], region: eu}
  officer-eu: {roles: [privacy-officer], region: eu}

columns:
  email: {tags: [pii.email, region.eu]}
  born: {tags: [pii.birth_date]}
  card: {tags: [pii.financial.card]}
  religion: {tags: [pii.special.religion]}

cases:
  - name: A scientist in the US is denied EU-only data
    user: scientist-us
    column: email
    effect: deny
    policies: [gdpr-residency]
  - {name: An approved request does not cross the border, user: scientist-us, column: email, approved: true, effect: deny}
  - {name: A user with no region is outside the EU, user: {roles: [support]}, column: email, effect: deny}
  - {name: An analyst in the EU sees it hashed, user: analyst-eu, column: email, effect: mask, mask: hash}
  - {name: A support agent in the EU sees it, user: support-eu, column: email, effect: allow}

  - {name: Analysts see the year of a birth, user: analyst-eu, column: born, effect: mask, mask: year}
  - {name: Analysts do not see cards, user: analyst-eu, column: card, effect: deny}
  - {name: Nor what is for named people, user: analyst-eu, column: {tags: [pii.name, restricted]}, effect: deny}
  - {name: Support sees the end of a card, user: support-eu, column: card, effect: mask, mask: last4}
  - name: Support does not see an address that is mixed with a passport number
    user: support-eu
    column: {tags: [pii.address, pii.national_id.passport]}
    effect: deny

  - {name: An officer needs a purpose, user: officer-eu, column: email, effect: deny}
  - {name: An officer answers the subject, user: officer-eu, column: religion, purpose: subject-request, effect: allow}
  - {name: Special categories are not even hashed, user: analyst-eu, column: religion, effect: deny}
  - {name: An approved request opens them, user: analyst-eu, column: religion, approved: true, effect: allow}
