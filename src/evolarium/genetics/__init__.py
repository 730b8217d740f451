"""Genomes and their operators."""
