"""Animals put to a task: arenas, episodes, assays and claims, and what drives or probes an animal."""
