// GDPR, Article 5(1)(b): data serves only the purposes that it was collected for.
// The caller states the purpose, and the audit trail keeps it.

@description("Privacy officers see personal data to answer its subject (Article 15)")
@unmask
permit (principal, action == Action::"read", resource)
when {
    resource.tags.contains("pii") &&
    principal.roles.contains("privacy-officer") &&
    context.purpose == "subject-request"
};

@description("Special categories (Articles 9 and 10) need an approved request, or the subject's own")
forbid (principal, action == Action::"read", resource)
when { resource.tags.containsAny(["pii.special", "pii.biometric"]) }
unless {
    context.approved ||
    (principal.roles.contains("privacy-officer") && context.purpose == "subject-request")
};
