"""Gene drops, verdicts, claims and sweeps."""
