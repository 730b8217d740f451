"""Animals put to a task: assays, episodes, controllers and probes."""
