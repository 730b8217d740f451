"""Compiles kernels. `interface.py` says what a back end provides, and `backend.py` picks one."""
