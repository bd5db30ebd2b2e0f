// HIPAA's Privacy Rule, 45 CFR 164.502(b) and 164.514(d): each role gets the least health data that its purpose needs.

@description("Clinicians see health data for treatment")
@unmask
permit (principal, action == Action::"read", resource)
when { resource.tags.contains("phi") && principal.roles.contains("clinician") && context.purpose == "treatment" };

@description("Billing sees what a claim needs, for payment")
permit (principal, action == Action::"read", resource)
when {
    resource.tags.containsAny(["phi.diagnosis", "phi.procedure", "phi.date", "phi.insurance_id"]) &&
    principal.roles.contains("billing") &&
    context.purpose == "payment"
}
unless { resource.tags.containsAny(["phi.note", "phi.genetic"]) };

// The next three follow the Safe Harbor list in 164.514(b)(2), but masks alone do not meet it:
// ages over 89, and whatever else could single out a patient, still need your attention.
@description("Researchers see clinical facts")
permit (principal, action == Action::"read", resource)
when { resource.tags.contains("phi") && principal.roles.contains("researcher") && context.purpose == "research" }
when { resource.tags.containsAny(["phi.diagnosis", "phi.medication", "phi.procedure", "phi.observation"]) };

@description("Researchers see only the year of a date")
@mask("year")
permit (principal, action == Action::"read", resource)
when { resource.tags.contains("phi.date") && principal.roles.contains("researcher") && context.purpose == "research" };

@description("Researchers see no identifier and no free text")
@mask("null")
permit (principal, action == Action::"read", resource)
when { resource.tags.contains("phi") && principal.roles.contains("researcher") && context.purpose == "research" }
when { resource.tags.containsAny(["pii", "phi.record_number", "phi.insurance_id", "phi.note", "phi.genetic"]) };
