"""A project's checks, as an agent meets them through the hooks. This package keeps to the import rules of `capture`."""
