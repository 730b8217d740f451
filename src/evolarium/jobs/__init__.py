"""The one way to do many things at once: local processes or Dask."""
