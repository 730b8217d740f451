"""What a world is made of: parameters, populations, genomes, and the log of births."""
