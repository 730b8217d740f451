"""Origins: one kind of animal becomes a food web."""

from evolarium.worlds.origins.params import OriginsParams
from evolarium.worlds.origins.state import Animals, Land
from evolarium.worlds.origins.world import Origins

__all__ = ["Animals", "Land", "Origins", "OriginsParams"]
