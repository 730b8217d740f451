import numpy as np
import pytest

from evolarium import kit
from evolarium.engine.state import capture, restore


class Land(kit.Patches):
    grass = kit.Column(default=1)


class Field(kit.World[kit.Params]):
    land = kit.Things(Land)
    space = kit.Space(30, 20, wrap=True)

    def prepare(self):
        self.land.cover(self.space, size=10)


def test_each_cell_lies_under_its_centre_and_is_saved():
    field, copy = Field(kit.Params(), 1), Field(kit.Params(), 1)
    assert field.land.at(*field.land.centres()).tolist() == field.land.id.tolist() == list(range(6))
    field.land.grass[field.land.at([25], [5])] = 7
    restore(copy, capture(field))
    copy.prepare()
    assert copy.land.grid(copy.land.grass).tolist() == [[1, 1, 7], [1, 1, 1]]


@pytest.mark.parametrize(("wrap", "cells"), [(True, [0, 2, 2, 1, 0, 0]), (False, [2, 0, 0, 2, 0, 2])])
def test_there_is_a_cell_under_any_point(wrap, cells):
    field = Field(kit.Params(), 1)
    field.land.cover(kit.Space(30, 20, wrap=wrap), size=10)
    assert field.land.at([30, -1e-30, -5, 45, np.nan, np.inf], np.zeros(6)).tolist() == cells


def test_cells_cannot_come_or_go():
    field = Field(kit.Params(), 1)
    for change in (lambda: field.remove(field.land, [0]), lambda: field.add(field.land, 1)):
        with pytest.raises(TypeError, match="a row for each cell"):
            change()
    with pytest.raises(ValueError, match="cannot change"):
        field.land.cover(field.space, size=5)
    with pytest.raises(ValueError, match="one length"):
        field.land.at([1, 2], [1])
    assert len(field.land) == 6


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("size", [*range(1, 101), 0.1, 0.3, 0.7, 1 / 3, 2.2])
def test_a_point_on_a_border_is_in_the_cell_that_starts_there(size, wrap):
    land = Land("land", kit.Params())
    land.cover(kit.Space(10 * size, size, wrap=wrap), size)
    borders, top = (np.arange(10) * size).astype(np.float32), np.zeros(10)
    assert land.at(borders, top).tolist() == list(range(10))
    if isinstance(size, int):
        assert land.at(np.nextafter(borders[1:], np.float32(0)), top[1:]).tolist() == list(range(9))
    assert land.at(-borders, top).tolist() == ([0, *range(9, 0, -1)] if wrap else [0] * 10)
