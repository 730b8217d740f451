"""StrangeWorld: predators and prey with neural brains, after Chaplin's program of that name."""

from evolarium.worlds.strangeworld.params import StrangeParams
from evolarium.worlds.strangeworld.state import Animals
from evolarium.worlds.strangeworld.world import StrangeWorld

__all__ = ["Animals", "StrangeParams", "StrangeWorld"]
