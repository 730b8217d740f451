"""A running simulation and its folder."""
