"""A `Simulation` with its events and its history, in memory. `folder` keeps one on disk as it runs."""
