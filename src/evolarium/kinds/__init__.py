"""Kinds: an observer that finds them in a species, their record, and the tree of life."""
