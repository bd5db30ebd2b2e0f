# Run these with `dyeline policy test FOLDER`. The users and columns are made up.
users:
  newcomer: {}
  owner: {roles: [support]}

cases:
  - {name: Anyone reads plain data, user: newcomer, column: {tags: [internal]}, effect: allow}
  - {name: Sensitive data is closed by default, user: newcomer, column: {tags: [confidential]}, effect: deny}
  - name: An owner reads confidential data
    user: owner
    column: {tags: [confidential], owners: [owner]}
    effect: allow
  - name: An owner does not read personal data
    user: owner
    column: {tags: [pii.gender], owners: [owner]}
    effect: deny
  - name: Not even an approved request opens a password
    user: owner
    column: {tags: [pii.credential.password]}
    approved: true
    effect: deny
    policies: [baseline]
