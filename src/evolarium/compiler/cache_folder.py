"""Where compiled kernels, and the parts of published pages, are kept between processes."""

import os
from pathlib import Path

import platformdirs

from evolarium.shell import expand_home


def cache_folder() -> Path:
    chosen = os.environ.get("EVOLARIUM_CACHE")
    return expand_home(chosen) if chosen else platformdirs.user_cache_path("evolarium", appauthor=False)
