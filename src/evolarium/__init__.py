"""An evolution laboratory: watch behaviour evolve, then prove that it did.

The names in `__all__` here and in `evolarium.kit` are the public API. They are listed in `__init__.pyi`,
and imported on first use, so that `evolarium --help` need not wait for Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.1.0"
