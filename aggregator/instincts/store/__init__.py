"""What is kept on disk: the observation log, the ledger and the instinct files."""
