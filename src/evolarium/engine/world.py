"""The World contract. A world that meets it gets checkpoints, the viewer, evidence, sweeps and export."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, final, get_args, overload

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.control import Controller, Controllers, Hook
from evolarium.engine.lifecycle import Lifecycle, genes_key
from evolarium.engine.model.genome import Genome, NoGenes, checked_genomes
from evolarium.engine.model.milestones import Milestone
from evolarium.engine.model.organisms import NOBODY, Organisms
from evolarium.engine.model.params import Params, Preset, read_changes
from evolarium.engine.model.population import Population, declared
from evolarium.engine.model.returns import check_returns, wrong_return
from evolarium.engine.phases import BoundPhase, Phase, call, phase
from evolarium.engine.random import make_key
from evolarium.engine.tick.live import Live
from evolarium.engine.tick.planner import Planner
from evolarium.engine.variants import forbidden_overrides, is_final
from evolarium.errors import InputError, unknown
from evolarium.scene.controls import Action, Chart, Steering, Switch
from evolarium.scene.layers import Scene
from evolarium.scene.panels import Panel

if TYPE_CHECKING:  # A world only lists these, and the engine never calls one.
    from evolarium.arenas.assays import Assay
    from evolarium.arenas.claims import Claim

Ranges = Mapping[str, tuple[float, float]]
Held = TypeVar("Held")
Rows = TypeVar("Rows", bound=Population)
Members = TypeVar("Members", bound=Organisms)
Settings = TypeVar("Settings", bound=Params)


class _Declaration(Generic[Held]):
    """A class attribute that each world replaces with a value of its own."""

    @overload
    def __get__(self, world: None, owner: type) -> Self: ...
    @overload
    def __get__(self, world: object, owner: type) -> Held: ...
    def __get__(self, world: object, owner: type) -> Any:
        return self


class State(_Declaration[Held]):
    """Declares a number, a boolean or a NumPy array that is saved and digested with the world."""

    def __init__(self, default: Held) -> None:
        self.default = default


class Things(_Declaration[Rows]):
    """Declares a population with no genes, such as food.

    Where a species senses it whole, `most` is a function from the parameters to its greatest length.
    """

    def __init__(self, columns: type[Rows], *, most: Callable[[Any], int] | None = None) -> None:
        self.columns, self.most = columns, most


class Species(_Declaration[Members]):
    """Declares a species. `genome` is a genome, a function from the parameters to one, or None for no genes.

    `senses` and `actions` name the columns that an individual decides from and those that it decides, each
    with its lowest and highest value, and may be functions of the parameters too.
    A sense such as "planets.x" is a whole column of another population.
    `World.perceive` fills in the senses, and `World.decide` the actions. `steering` gives a person keys.
    """

    def __init__(
        self,
        name: str,
        columns: type[Members],
        genome: Genome | Callable[[Any], Genome] | None = None,
        *,
        colour: str = "#4c9be8",
        plural: str | None = None,
        senses: Ranges | Callable[[Any], Ranges] | None = None,
        actions: Ranges | Callable[[Any], Ranges] | None = None,
        steering: Steering | None = None,
    ) -> None:
        self.steering = steering
        self.name, self.columns, self.colour, self.plural = name, columns, colour, plural or name + "s"
        self._genome = NoGenes() if genome is None else genome
        self._senses, self._actions = senses or {}, actions or {}

    def genome(self, params: Params) -> Genome:
        if isinstance(self._genome, Genome):
            return self._genome
        genome = self._genome(params)
        if not isinstance(genome, Genome):
            raise wrong_return(self._genome, genome, "a genome, such as kit.RealGenes(4)")
        return genome

    def senses(self, params: Params) -> Ranges:
        return _ranges(self._senses, params)

    def actions(self, params: Params) -> Ranges:
        return _ranges(self._actions, params)


def _ranges(given: Ranges | Callable[[Any], Ranges], params: Params) -> Ranges:
    if not callable(given):
        return given
    ranges = given(params)
    if not isinstance(ranges, Mapping):
        raise wrong_return(given, ranges, 'each column with its range, such as {"turn": (-1, 1)}')
    return ranges


class World(Lifecycle, Generic[Settings]):
    """A world is its rules. Subclass `World[YourParams]`, and write `populate`, `step` and `scene`.

    All that lasts from one tick to the next is declared: `Species`, `Things` or `State`. Whatever else
    a world keeps must follow from the parameters, and is made in `prepare`.
    """

    name: ClassVar[str]
    title: ClassVar[str] = ""
    description: ClassVar[str] = ""
    """Two sentences on what to watch for."""
    rules_version: ClassVar[int] = 1
    """Rises whenever the same seed starts to give another world."""
    presets: ClassVar[Mapping[str, Preset]] = {}
    default_ticks: ClassVar[int] = 2000
    default_generations: ClassVar[int | None] = None
    """Set by a generational world, which also counts finished generations in `generation`."""
    sample_every: ClassVar[int] = 20
    """Ticks between rows of statistics. A generational world has a row for each generation instead."""
    assays: ClassVar[Sequence["Assay"]] = ()
    claims: ClassVar[Sequence["Claim"]] = ()
    keys: ClassVar[Sequence[Switch | Action]] = ()
    """The viewer adds `p` (pause) and `r` (drawing) in every world."""
    charts: ClassVar[Sequence[Chart]] = ()
    """Charts of `measure`. The viewer adds populations, births, deaths, rescues and named genes' means."""
    milestones: ClassVar[Sequence[Milestone]] = ()
    """What the viewer and the report tell of, once a run's statistics show it."""
    measure_meanings: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """The meaning and the unit of each column of `measure`. In a name, "<species>" stands for each one."""
    counts_own_steps: ClassVar[bool] = False
    """Whether its rules add to `agent_steps`. Otherwise each individual counts once a tick."""
    selection_matters: ClassVar[bool] = False
    """Whether its ticks depend on `selected`. Only then does a click count as an intervention."""
    params_type: ClassVar[type[Params]] = Params

    tick = State(0)
    next_id = State(0)
    generation = State(0)
    selected = State(NOBODY)
    """The id of the individual that a person has selected, or -1."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for base in vars(cls).get("__orig_bases__", ()):
            for argument in get_args(base):
                if isinstance(argument, type) and issubclass(argument, Params):
                    cls.params_type = argument

    def __init__(self, params: Settings, seed: int, *, threads: int = 1, sterile: bool = False) -> None:
        """An empty world, ready for `start`, a checkpoint, or a scene built by hand."""
        breaches = list(forbidden_overrides(type(self)))
        if breaches and declared(type(self), Phase):  # Phases would skip the override, and say nothing.
            raise InputError(" ".join(breaches))
        super().__init__(seed, sterile, threads)
        self.params = params
        self.agent_steps = 0
        self._planner, self._controllers = Planner(self), Controllers(self)
        self._revision = 0
        """Rises whenever its rules or parameters are changed."""
        self.populations: dict[str, Population] = {}
        """Every population, by attribute."""
        self.species: dict[str, Organisms] = {}
        for attribute, state in declared(type(self), State).items():
            setattr(self, attribute, copy(state.default))
        for attribute, things in declared(type(self), Things).items():
            self.populations[attribute] = things.columns(attribute, params)
        own_genes_key = make_key(seed, 0, "own genes")
        for number, (attribute, species) in enumerate(declared(type(self), Species).items()):
            members = species.columns(species.name, params, species.genome(params), number, own_genes_key)
            self.populations[attribute] = self.species[species.name] = members
        vars(self).update(self.populations)
        check_returns(self)
        with self._controllers.preparing():
            self.prepare()

    # What a world writes.

    def prepare(self) -> None:
        """Make what follows from the parameters, such as grids. Runs first, and after every change."""

    def populate(self) -> None:
        """Add the founders and all else that is there at tick 0."""
        raise NotImplementedError(f"{type(self).__name__} needs a populate method.")

    def step(self) -> None:
        """Apply the rules once. `tick` has already risen. Declared as a `kit.phase`, it runs compiled."""
        raise NotImplementedError(f"{type(self).__name__} needs a step method.")

    def scene(self, switches: Mapping[str, bool]) -> Scene:
        """What there is to see, given each `Switch` by its key. Looking must change nothing."""
        raise NotImplementedError(f"{type(self).__name__} needs a scene method.")

    def perceive(self) -> None:
        """Fill in every species' declared senses for the world as it stands. It changes no saved state."""

    def decide(self, members: Any) -> None:
        """Set a species' declared actions from its senses. `control` puts hooks before and after it."""

    def limit_actions(self, members: Any, actions: Array) -> Array:
        """Hold an outside controller's actions, a row each, to what a brain could ask for.

        They are clipped to their declared ranges afterwards, which is all that most worlds need.
        """
        return actions

    def sensed(self, members: Any, senses: Mapping[str, Array]) -> Scene | None:
        """A picture of one individual's senses and of nothing else. Without one, the viewer shows bars."""
        return None

    def measure(self) -> Mapping[str, float]:
        """The world's own statistics, always under the same names. NaN stands for no value."""
        return {}

    def finished(self) -> bool:
        """Whether a run should stop short of its length. Asked at each row of statistics."""
        return False

    def inspect(self, members: Any, row: int) -> Sequence[Panel]:
        """Panels that show one individual's mind at work, beside its age, family and genes."""
        return ()

    def specimens(self, members: Any) -> Array:
        """The genomes to write to a species' gene file; by default, one at random."""
        if len(members):
            return members.inherited(self.random.order("specimen", members.id)[:1])  # type: ignore[no-any-return]
        return members.gene_pool().genomes[:1]  # type: ignore[no-any-return]

    def act(self, key: str) -> None:
        """Carry out the `Action` with this key."""

    def kill(self, members: Any, row: int) -> None:
        """A person kills one individual."""
        self.remove(members, [row])

    def drop_food(self, x: float, y: float) -> None:
        """A person drops food. The viewer offers the tool in worlds that override this."""
        raise InputError(f"{self.name} has no food to drop.")

    def advance(self, limit: int) -> None:
        """Move on by at least one tick and at most `limit`, never past the end of a generation.

        A `step` that is a phase makes many ticks in one call. An override must give the state of stepping
        singly, and gets one tick from `super().advance`.
        """
        if isinstance(self.step, BoundPhase):
            is_overridden = type(self).advance is not World.advance
            self._planner.run(_tick, (), 1 if is_overridden else limit)
            return
        self.tick += 1
        if not self.counts_own_steps:
            for members in self.species.values():
                self.agent_steps += members._count.value
        self.step()
        self._take_censuses()

    def _take_censuses(self) -> None:
        for members in self.species.values():
            if members.census_every and self.tick % members.census_every == 0:
                members.census(self.tick)

    @classmethod
    def migrate(cls, state: dict[str, Array], rules_version: int) -> None:
        """Bring an older checkpoint's arrays up to date, in place. New state takes its default unasked."""

    # What a world is given. The engine leans on those that are final.

    @final
    def start(self, genes: Mapping[str, Array] | None = None) -> Self:
        """Populate the world. Founders of a species in `genes` carry those genomes in turn."""
        self._founder_genes = {
            name: checked_genomes(self.members(name).genome, genomes, name)
            for name, genomes in (genes or {}).items()
        }
        if isinstance(self.step, BoundPhase):
            self._planner.compile_ahead(_tick)
        self.populate()
        self._founder_genes = {}
        self._take_censuses()
        return self

    @final
    def run(self, ticks: int) -> Self:
        """Advance by `ticks`, with no statistics: for arenas, experiments and tests."""
        end = self.tick + ticks
        expected = [one for one in self._controllers.outside if ticks > 0 and one.members]
        while self.tick < end:
            self.advance(end - self.tick)
        for controller in expected:
            if controller.members:
                controller.require_a_turn(self)
        return self

    @final
    def change(self, changes: Mapping[str, Any]) -> None:
        """Change live parameters, by dotted key. If that fails, nothing has changed.

        In a `step` that is a phase, the change waits for the end of that step.
        """
        self._planner.between_plans(partial(self._change, changes))

    def _change(self, changes: Mapping[str, Any]) -> None:
        before = self.params
        after = before.changed(read_changes(before, changes, live=True))
        try:
            self._adopt(after)
        except InputError:
            self._adopt(before)
            raise

    @cached_property
    def live(self) -> Live:
        """For phases: the state, random keys, births and deaths, as they will be when the tick runs."""
        return Live(self)

    def scaled(self, count: int) -> int:
        """A count at this world's `scale`. What is there at scale 1 does not vanish at any scale."""
        return max(round(count * self.params.scale), min(count, 1))

    def control(
        self, species: str, *, before: Hook | None = None, after: Hook | None = None, around: str = "decide"
    ) -> Self:
        """Call hooks with a species' population each time that it decides, to change or note its columns.

        `before` finds the senses filled in, and `after` the actions. Kernels and phases stay compiled.
        `around` names the rule that decides. Call it in `prepare`, and it holds in saves and replays too.
        """
        self._controllers.add(Controller(self.members(species), before=before, after=after, around=around))
        return self

    def replace(self, **methods: Callable[..., Any]) -> Self:
        """Replace phases or other methods in this world alone, and keep the rest of its rules.

        Each is a function, or a `kit.phase`, that takes the world first.
        """
        for name, method in methods.items():
            if not callable(getattr(self, name, None)):
                raise unknown(f"phase of {self.name}", name, declared(type(self), Phase))
            if is_final(getattr(World, name, None)):
                raise InputError(f"`{name}` is the engine's own, and cannot be replaced. Replace a phase.")
            setattr(self, name, method.__get__(self) if isinstance(method, Phase) else partial(method, self))
            self._controllers.follow_replacement(name)
        self._revision += 1
        self._planner.forget()
        return self

    @final
    def members(self, species: str) -> Organisms:
        if species not in self.species:
            raise unknown(f"species of {self.name}", str(species), self.species)
        return self.species[species]

    @final
    def find(self, identity: int) -> tuple[Organisms, int] | None:
        """The species and row of a living individual."""
        for members in self.species.values():
            if (row := members.row_of(identity)) is not None:
                return members, row
        return None

    def _reseed_genes(self, seed: int) -> None:
        """From here on, new genomes draw by another seed."""
        self._genes_seed, self._genes_key = seed, genes_key(seed)
        self._planner.forget()

    def _adopt(self, params: Settings) -> None:
        self.params = params
        self._revision += 1
        self._planner.forget()
        for name, species in species_of(type(self)).items():
            members, genome = self.species[name], species.genome(params)
            if (genome.length, genome.dtype) != (members.genome.length, members.genome.dtype):
                raise InputError(f"The shape of the {name} genome cannot change in mid-run.")
            members.genome = genome
        with self._controllers.preparing():
            self.prepare()


@phase
def _tick(world: World[Any]) -> Iterator[Any]:
    live = Live(world)
    yield live.sum(1, add_to=live.tick)
    if not world.counts_own_steps:
        yield live.sum(*world.species.values(), add_to=live.agent_steps)
    yield call(world.step)
    intervals = [members.census_every for members in world.species.values() if members.census_every]
    if intervals:
        yield call(world._take_censuses, unless=call(_remainder, live.tick, math.gcd(*intervals)))


@kernel
def _remainder(tick: int, interval: int) -> int:
    return tick % interval


def species_of(world_type: type[World[Any]]) -> dict[str, Species[Any]]:
    """A world's species by name, in the order in which the birth log numbers them."""
    return {species.name: species for species in declared(world_type, Species).values()}


def title_of(world_type: type[World[Any]]) -> str:
    return world_type.title or world_type.name


def default_switches(world_type: type[World[Any]]) -> dict[str, bool]:
    return {key.key: key.default for key in world_type.keys if isinstance(key, Switch)}
