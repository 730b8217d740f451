"""A run's folder: reading it, writing it under a lock, and finding it. The rest of `runs` needs none."""
