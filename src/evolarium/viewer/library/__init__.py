"""The worlds on offer, and the folder of runs."""
