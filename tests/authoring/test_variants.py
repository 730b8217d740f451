"""What a subclass may override, and how a world knows that one has."""

import re
import textwrap
from pathlib import Path

import pytest
from support.controlled import WORLDS, Garden

import evolarium
from evolarium import kit
from evolarium.authoring.checker import check_world
from evolarium.authoring.declarations import advice
from evolarium.engine.model.population import declared
from evolarium.engine.variants import is_final
from evolarium.errors import InputError
from evolarium.settings.settings import make_settings
from evolarium.worlds.gravitoids import Gravitoids
from evolarium.worlds.strangeworld import StrangeWorld

ROOT = Path(__file__).parents[2]
each_built_in = pytest.mark.parametrize("world", WORLDS[:-1], ids=lambda world: world.name)


class OwnBirths(Garden):
    def breed(self, *arguments, **columns):
        return super().breed(*arguments, **columns)


class OwnBurial(StrangeWorld):
    def bury(self, animals):
        pass


class OwnTrials(Gravitoids):
    def end_trial(self):
        pass


@pytest.mark.parametrize(
    ("world", "name"), [(OwnBirths, "breed"), (OwnBurial, "bury"), (OwnTrials, "end_trial")]
)
def test_check_names_an_override_that_is_not_offered(world, name):
    first = next(check_world(make_settings(world, seed=1), 10))
    assert (
        first.status == "failed" and f"{world.__name__} overrides `{name}`, which is final" in first.problem
    )


def test_such_a_world_runs_only_if_no_phase_can_skip_the_override():
    assert OwnBirths(kit.Params(), 1).start().run(200).snails.births
    with pytest.raises(InputError, match="overrides `bury`"):
        OwnBurial(OwnBurial.params_type(), 1)
    with pytest.raises(InputError, match="`breed` is the engine's own"):
        Garden(kit.Params(), 1).replace(breed=print)


def test_check_finds_a_controller_that_never_has_a_turn():
    class Unthinking(Garden):
        def prepare(self):
            super().prepare()
            self.control("snail", after=print)

        def step(self):
            self.perceive()

    _, runs, *_ = check_world(make_settings(Unthinking, seed=1), 10)
    assert "does not call self.decide for snail" in runs.problem


def test_check_tells_of_a_rule_that_overrides_nothing(tmp_path):
    source = """
        from evolarium.worlds.gravitoids import Gravitoids

        class Windy(Gravitoids):
            name = "windy"

            def fly(self, ticks):
                pass

            def move(self):
                self.blow()

            def blow(self):
                pass
    """
    (tmp_path / "windy.py").write_text(textwrap.dedent(source))
    (note,) = advice(type(evolarium.make(tmp_path / "windy.py", seed=1).world))
    assert note.startswith("`fly` overrides nothing")


def test_a_variant_is_one_with_other_rules_of_those_names():
    class Numb:
        def sense(self):
            pass

    class Mixed(Numb, StrangeWorld):
        pass

    usual = StrangeWorld(StrangeWorld.params_type(), 1)
    assert kit.is_variant(Mixed, "eat", "sense") and not kit.is_variant(Mixed, "eat", "settle")
    assert not kit.is_variant(usual, "sense") and kit.is_variant(usual.replace(sense=print), "sense")
    assert kit.is_replaced(usual, "sense", StrangeWorld) and not kit.is_replaced(usual, "eat", StrangeWorld)


@each_built_in
def test_every_rule_is_either_offered_by_its_page_or_final(world):
    page = (ROOT / "docs" / "worlds" / f"{world.name}.md").read_text(encoding="utf-8")
    offered = set(re.findall(r"`(\w+)`", page.split("## Changing a rule")[1].split("\n## ")[0]))
    for name, method in declared(world, object).items():
        is_rule = callable(method) and not isinstance(method, type) and not name.startswith("_")
        if is_rule and not hasattr(kit.World, name):
            assert (name in offered) != is_final(method), name


@each_built_in
def test_every_world_has_the_same_files_and_a_plain_reference(world):
    names = "world rules params presets state scene arenas scripts assays claims milestones".split()  # noqa: SIM905
    assert {path.stem for path in (ROOT / "src/evolarium/worlds" / world.name).glob("*.py")} >= set(names)
    page = (ROOT / "docs" / "worlds" / f"{world.name}.md").read_text(encoding="utf-8")
    assert f"(../../tests/worlds/{world.name}/reference.py)" in page
