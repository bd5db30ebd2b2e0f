// HIPAA's Security Rule, 45 CFR 164.312(a)(2)(ii), asks for a way to reach health data in an emergency.
// Declaring one opens nothing by itself: this says whom it helps. Every forbid still holds.

@description("A clinician who declares an emergency sees the patient's data")
@unmask
permit (principal, action == Action::"read", resource)
when { context.emergency && principal.roles.contains("clinician") && resource.tags.containsAny(["phi", "pii"]) };
