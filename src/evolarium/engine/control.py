"""The one way to come between an animal's senses and its actions: hooks before and after it decides.

    perceive  ->  each `before`  ->  each `observe`  ->  decide  ->  each `after`  ->  the rules act

Knock-outs, scripts, policies, a person's keys and the export of tracks are all such hooks.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeAlias

from evolarium.arrays import Array
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.phases import Call, Calls, IntegerRef, Phase, call, phase
from evolarium.errors import InputError, shorten, unknown

Hook: TypeAlias = Callable[..., Any]
"""A function or a kernel that takes a species' population, or a phase that takes the world and then that."""


@dataclass(frozen=True, eq=False)
class Controller:
    members: Organisms
    _: KW_ONLY
    before: Hook | None = None
    observe: Hook | None = None
    """Reads the senses as the brains will get them, once every `before` has had its turn."""
    after: Hook | None = None
    around: str = "decide"
    turns: IntegerRef = field(default_factory=IntegerRef)
    """How often the species has decided since this was added."""

    def require_a_turn(self, world: Any) -> None:
        if not self.turns.value:
            raise InputError(
                f"The step of {world.name} does not call self.{self.around} for {self.members.name}, "
                "so its actions cannot be replaced."
            )


class Controllers:
    """Those of one world. The hooks of each run after those of the ones before it."""

    def __init__(self, world: Any) -> None:
        self._world = world
        self.own: list[Controller] = []
        """Added in `prepare`. They are part of the rules, so every copy, save and replay has them."""
        self.outside: list[Controller] = []
        self._wrappers: dict[str, Phase[...]] = {}
        self._is_preparing = self._is_recorded = False

    def add(self, controller: Controller, *, only_watches: bool = False) -> None:
        """One that `only_watches` changes no column, so a recorded world may have it."""
        for hook in (controller.before, controller.after):
            if hook is not None and not callable(hook):
                raise InputError(f"A hook must be a function, a kernel or a phase, not {shorten(hook)}.")
        if self._is_recorded and not (self._is_preparing or only_watches):
            raise _would_not_replay()
        if controller.around not in self._wrappers:
            self._wrap(controller.around)
        (self.own if self._is_preparing else self.outside).append(controller)
        self._world._planner.forget()

    def follow_replacement(self, rule: str) -> None:
        """Put the hooks around a rule that has just been replaced."""
        if rule in self._wrappers:
            self._wrap(rule)

    def keep_first(self, count: int) -> None:
        """Drop all later ones that came from outside."""
        if len(self.outside) > count:
            del self.outside[count:]
            self._world._planner.forget()

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """`prepare` runs after every change, and each time adds the world's own anew."""
        self.own, self._is_preparing = [], True
        try:
            yield
        finally:
            self._is_preparing = False

    def begin_record(self) -> None:
        """A run's record holds no controller, so from now on only the world's own may drive it."""
        if self.outside:
            raise _would_not_replay()
        self._is_recorded = True

    def _wrap(self, rule: str) -> None:
        usual = getattr(self._world, rule, None)
        if not callable(usual):
            raise InputError(f"{self._world.name} has no method {shorten(rule)} to put hooks around.")

        @phase
        def decide(world: Any, members: Organisms | None = None) -> Calls:
            """A rule that is given no species decides for all."""
            here = [one for one in self.own + self.outside if one.around == rule]
            if members is not None:
                here = [one for one in here if one.members is members]
            if self._wrappers[rule] is not decide:  # A replacement calls this one, and has the hooks itself.
                here = []
            yield from (call(sum, 1, add_to=one.turns) for one in here)
            yield from (self._call(one.before, one.members) for one in here if one.before)
            yield from (self._call(one.observe, one.members) for one in here if one.observe)
            yield call(usual) if members is None else call(usual, members)
            yield from (self._call(one.after, one.members) for one in here if one.after)

        self._wrappers[rule] = decide
        setattr(self._world, rule, decide.__get__(self._world))

    def _call(self, hook: Hook, members: Organisms) -> Call:
        return call(hook.__get__(self._world) if isinstance(hook, Phase) else hook, members)


def _would_not_replay() -> InputError:
    return InputError(
        "This world is being recorded, and its saves and replays would lack the controller. "
        "Add it in the `prepare` of a subclass, which makes it part of the rules."
    )


def blind(*senses: str) -> Hook:
    """A hook for `before`, by which these senses read 0."""

    @phase
    def zero_the_senses(world: Any, members: Organisms) -> Calls:
        for name in senses:
            if name not in members._columns:
                raise unknown(f"sense of {members.name}", name, members._columns)
            if not members._columns[name].scratch:
                raise InputError(
                    f"{name} of {members.name} is no scratch column, so blinding it would change the "
                    "animal itself. Write a hook of your own for that."
                )
            yield call(_zero, members._column_ref(name))

    return zero_the_senses


@kernel
def _zero(values: Array) -> None:
    values.fill(0)
