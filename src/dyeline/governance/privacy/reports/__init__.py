"""Reports for privacy officers and auditors."""
