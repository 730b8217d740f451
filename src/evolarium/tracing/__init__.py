"""How did it evolve? One individual's line of descent, and which of its changes mattered."""
