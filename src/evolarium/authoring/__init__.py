"""For a world's author: the starter world, and the contract checker."""
