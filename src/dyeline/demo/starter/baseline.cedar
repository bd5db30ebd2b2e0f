// What no policy permits is denied. This opens what is not sensitive, and leaves the rest to the other files.
// The tags pii, phi, confidential and restricted each bring the tag sensitive.

@description("Everyone reads what is not sensitive")
permit (principal, action == Action::"read", resource)
unless { resource.tags.contains("sensitive") };

// Owning a table is no reason to read about the people in it.
@description("Owners read their confidential data, unless it is personal")
permit (principal, action == Action::"read", resource)
when { context.is_owner }
unless { resource.tags.containsAny(["pii", "phi"]) };

// A forbid outranks every permit, and an approved request too.
@description("Nobody reads passwords or tokens")
forbid (principal, action == Action::"read", resource)
when { resource.tags.contains("pii.credential") };
