"""Files to entries, and their git history."""
