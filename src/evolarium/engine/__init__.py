"""The World contract and the machinery under every world."""
