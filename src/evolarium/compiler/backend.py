"""Picks the back end: Numba where it is installed, and otherwise kernels that were compiled beforehand."""

from importlib.util import find_spec

from evolarium.compiler.interface import Backend

backend: Backend
if find_spec("numba"):
    from evolarium.compiler import numba_backend

    backend = numba_backend
else:
    from evolarium.compiler import wasm_backend

    backend = wasm_backend
