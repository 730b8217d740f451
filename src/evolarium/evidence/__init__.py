"""Gene drops, verdicts, assays and claims."""
