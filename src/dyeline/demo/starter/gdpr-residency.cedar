// GDPR, Chapter V, restricts transfers of personal data to third countries.
// If you rely on an adequacy decision or on standard clauses, add those regions to the set.

@description("EU-only data is read only from the EU")
forbid (principal, action == Action::"read", resource)
when { resource.tags.contains("region.eu") }
unless { ["eu"].contains(principal.region) };
