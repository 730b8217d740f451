import pytest
from support.ponds import write_pond
from support.runs import workplace  # noqa: F401

from evolarium.plugins.code_changes import was_edited
from evolarium.plugins.fingerprint import fingerprint
from evolarium.plugins.registry import find_world
from evolarium.settings.config import world_of_file

TOP = """
COSTS = {"swimming": (1.25, np.array([2.25]))}
UNUSED = 9.25

@kit.helper
def doubled(value):
    return 3.25 * value

@kit.kernel
def tire(energy):
    energy[0] -= doubled(4.25)

class Tide:
    def height(self, times=5.25):
        return times * self.base

tide = Tide()
tide.base = 6.25
"""
BODY = """
rate = 7.25

@kit.phase
def rest(self):
    yield tire(self.swimmers.energy, 8.25)

def swim(self):
    return COSTS, tide.height()
"""


def of(top, body):
    return fingerprint(world_of_file(write_pond(body, top)))


def seems_edited(saved_code, top, body):
    return was_edited({"code": saved_code}, world_of_file(write_pond(body, top)))


@pytest.mark.parametrize("number", range(1, 10))
def test_whatever_the_rules_reach_counts_and_nothing_else(number):
    edited = (text.replace(f"{number}.25", f"{number}.5") for text in (TOP, BODY))
    assert seems_edited(of(TOP, BODY), *edited) == (number != 9)


def test_there_is_no_telling_for_a_built_in_world_or_another_python():
    assert fingerprint(find_world("fishtank")) is None
    assert not seems_edited("evolarium-0.1.0 cpython-399 0123456789abcdef", TOP, BODY)


def test_an_object_that_cannot_be_looked_at_stops_no_world():
    assert of(TOP + "Tide.__getattr__ = lambda self, name: 1 / 0", BODY) is None
