"""What a person can do to a running world. Each is logged with its tick, so that a replay is exact."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from evolarium.engine.model.genome import checked_genomes
from evolarium.engine.model.organisms import NOBODY, Organisms
from evolarium.engine.model.params import Value
from evolarium.engine.random import Random
from evolarium.engine.world import World, default_switches
from evolarium.errors import InputError, unknown
from evolarium.limits import MAX_SEED, MAX_TICK
from evolarium.scene.controls import Action

MAX_RELEASE = 10_000


class _Event(BaseModel):
    """`apply` raises `InputError` before it changes anything, or not at all."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    tick: int = Field(default=0, ge=0, le=MAX_TICK)
    """Set by the simulation. The event comes after this tick and before the next."""


def _living(world: World[Any], identity: int) -> tuple[Organisms, int]:
    if (found := world.find(identity)) is None:
        raise InputError(f"Individual {identity} is not alive.")
    return found


def _check_place(world: World[Any], x: float, y: float) -> None:
    scene = world.scene(default_switches(type(world)))
    if not (0 <= x < scene.width and 0 <= y < scene.height):
        raise InputError(f"({x:g}, {y:g}) is outside the world, which is {scene.width:g} × {scene.height:g}.")


class Select(_Event):
    kind: Literal["select"] = "select"
    id: int | None = Field(ge=0, lt=2**63)
    """None releases the selection."""

    def apply(self, world: World[Any]) -> None:
        if self.id is not None:
            _living(world, self.id)
        world.selected = NOBODY if self.id is None else self.id


class Press(_Event):
    kind: Literal["press"] = "press"
    key: str

    def apply(self, world: World[Any]) -> None:
        actions = [key.key for key in world.keys if isinstance(key, Action)]
        if self.key not in actions:
            raise unknown("action", self.key, actions)
        world.act(self.key)


class Kill(_Event):
    kind: Literal["kill"] = "kill"
    id: int = Field(ge=0, lt=2**63)

    def apply(self, world: World[Any]) -> None:
        victim = _living(world, self.id)
        if world.selected == self.id:
            world.selected = NOBODY
        world.kill(*victim)


class DropFood(_Event):
    kind: Literal["drop_food"] = "drop_food"
    x: float
    y: float

    def apply(self, world: World[Any]) -> None:
        _check_place(world, self.x, self.y)
        world.drop_food(self.x, self.y)


class Release(_Event):
    kind: Literal["release"] = "release"
    species: str
    genomes: list[list[int | float]] = Field(max_length=MAX_RELEASE)
    count: int = Field(ge=1, le=MAX_RELEASE)

    def apply(self, world: World[Any]) -> None:
        members = world.members(self.species)
        if len(members) + self.count > members.limit:
            raise InputError(f"There can be no more than {members.limit:,} of {self.species}.")
        genomes = checked_genomes(members.genome, self.genomes, self.species)
        world.release(members, members.genome.reconciled(genomes, self.species), self.count)


class Change(_Event):
    kind: Literal["change"] = "change"
    params: dict[str, Value]

    def apply(self, world: World[Any]) -> None:
        world.change(self.params)


class Reseed(_Event):
    """From here on, chance follows another seed: a fork that replays the tape of life."""

    kind: Literal["reseed"] = "reseed"
    seed: int = Field(ge=0, le=MAX_SEED)
    first_id: int | None = Field(default=None, ge=0, lt=2**63)
    """The first whose genes draw by this seed. Without it, mutations go on as under the seed before."""

    def apply(self, world: World[Any]) -> None:
        world.random = Random(self.seed, lambda: world.tick)
        if self.first_id is not None:
            world._reseed_genes(self.seed)


Event = Select | Press | Kill | DropFood | Release | Change | Reseed
_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])


def parse_event(plain: object) -> Event:
    try:
        return _EVENT.validate_python(plain)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))[:80]
        raise InputError(f"Not a valid event: {place}: {problem['msg'][:200]}.") from None
