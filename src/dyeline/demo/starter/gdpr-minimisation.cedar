// GDPR, Articles 5(1)(c) and 25: each role gets no more of a person than its work needs.
// Health data is left to hipaa-minimum-necessary.cedar, and what is tagged restricted to access requests.

// A keyed hash still joins and counts. It is a pseudonym (Article 4(5)), and so still personal data.
@description("Analysts and scientists see personal data hashed")
@mask("hash")
permit (principal, action == Action::"read", resource)
when { resource.tags.contains("pii") && principal.roles.containsAny(["analyst", "scientist"]) }
unless { resource.tags.containsAny(["phi", "restricted", "pii.birth_date", "pii.financial.card"]) };

@description("They see only the year of a birth")
@mask("year")
permit (principal, action == Action::"read", resource)
when { resource.tags.contains("pii.birth_date") && principal.roles.containsAny(["analyst", "scientist"]) }
unless { resource.tags.containsAny(["phi", "restricted"]) };

// Every such read is recorded. A column that also holds anything restricted stays closed.
@description("Support agents see how to reach a customer")
@unmask
permit (principal, action == Action::"read", resource)
when {
    principal.roles.contains("support") &&
    resource.tags.containsAny(["pii.name", "pii.email", "pii.phone", "pii.address"])
}
unless { resource.level == "restricted" };

@description("Support agents see the last four digits of a card")
@mask("last4")
permit (principal, action == Action::"read", resource)
when { principal.roles.contains("support") && resource.tags.contains("pii.financial.card") }
unless { resource.tags.containsAny(["phi", "restricted"]) };
