import pytest

from evolarium.engine.model import birth_log, organisms, population
from evolarium.engine.space import grid


@pytest.fixture(autouse=True)
def little_room(monkeypatch):
    """Buffers start small and grow slowly, so that the small worlds of these tests often outgrow them."""
    monkeypatch.setattr(population, "FIRST_BYTES", 0)
    monkeypatch.setattr(population, "_AMPLE_BYTES", 0)
    monkeypatch.setattr(organisms, "FIRST_BYTES", 0)
    monkeypatch.setattr(birth_log, "_AMPLE_ROWS", 0)
    monkeypatch.setattr(grid, "_FIRST_ROOM", 0)
