"""What the installed viewer runs on: threads, worker processes and the disk's locks."""
