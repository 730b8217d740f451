"""The public functions that no one package below can supply."""
