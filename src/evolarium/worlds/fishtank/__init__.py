"""A food chain of neon tetras, angelfish and sharks, in which schooling evolves."""

from evolarium.worlds.fishtank.params import TankParams
from evolarium.worlds.fishtank.shoals import Shoal
from evolarium.worlds.fishtank.state import Fish
from evolarium.worlds.fishtank.world import FishTank

__all__ = ["Fish", "FishTank", "Shoal", "TankParams"]
