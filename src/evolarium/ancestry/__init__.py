"""Who descends from whom.

A `Pedigree` is a run's tables as they are stored: births and deaths, by id. A `Lineage` is one species' part
of them, joined into one table that kernels can walk. docs/ancestry.md describes both.
"""
