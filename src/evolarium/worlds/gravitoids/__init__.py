"""Ships that evolve fear under gravity, after Michael Cook's Gravitoids."""

from evolarium.worlds.gravitoids.params import GravitoidsParams
from evolarium.worlds.gravitoids.state import Planets, Ships
from evolarium.worlds.gravitoids.world import Gravitoids

__all__ = ["Gravitoids", "GravitoidsParams", "Planets", "Ships"]
