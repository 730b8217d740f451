"""A tick of phases gives what the same rules give in plain Python, however it is carried out."""

import numpy as np
import pytest
from support.toy import Dots, Toy, ToyParams

from evolarium import kit
from evolarium.engine import threads
from evolarium.engine.state import digest
from evolarium.engine.tick.planner import Planner
from evolarium.errors import InputError


class Bugs(kit.Organisms):
    energy = kit.Column(default=3)
    awake = kit.Column(bool, True)
    memory = kit.Column(np.int16, width=3)
    dead = kit.Column(bool, scratch=True)
    due = kit.Column(np.int64, scratch=True)


@kit.kernel
def live_on(start, stop, bugs, key):
    for row in range(start, stop):
        bugs.energy[row] += bugs.genes[row, 0] + kit.uniform(key, bugs.id[row], 0) - 0.5
        bugs.dead[row] = bugs.energy[row] < 2 or kit.uniform(key, bugs.id[row], 1) < len(bugs) / 4000


@kit.kernel
def list_due(bugs):
    count = 0
    for row in range(len(bugs)):
        if bugs.energy[row] > 5:
            bugs.energy[row], bugs.due[count] = 3, row
            count += 1
    return count, count // 4 * 2


class Plain(Toy):
    bugs = kit.Species("bug", Bugs, lambda params: kit.RealGenes(params.genes, nudge=params.nudge))
    litters = kit.State(0)

    def populate(self):
        self.found(self.bugs, 40)

    def step(self):
        self.parallel(live_on, len(self.bugs), self.bugs, self.random.key("luck"))
        self.remove(self.bugs, self.bugs.dead)
        due, paired = list_due(self.bugs)
        self.litters += due
        self.mate(self.bugs, self.bugs.due[:paired:2], self.bugs.due[1:paired:2], twins=True)
        self.breed(self.bugs, self.bugs.due[:due].repeat(2))
        self.add(self.dots, self.random.round("dots", 2.5))


class Phased(Plain):
    @kit.phase
    def step(self):
        yield self.survive
        yield self.multiply
        yield self.live.add(self.dots, self.live.round("dots", 2.5))

    @kit.phase
    def survive(self):
        yield kit.call(live_on, self.bugs, self.live.key("luck"), rows=self.bugs)
        yield self.live.remove(self.bugs, "dead")

    @kit.phase
    def multiply(self):
        due = kit.call(list_due, self.bugs, add_to=self.live.litters)
        yield due
        yield self.live.mate(self.bugs, "due", due[1], twins=True)
        yield self.live.breed(self.bugs, "due", due[0], litter=2)


class PartlyPython(Phased):
    def multiply(self):
        super().multiply()


class Uncompiled(Phased):
    """As `evolarium check` runs a world."""

    def prepare(self):
        super().prepare()
        self._planner.is_compiled = False


def history(world):
    logs = world.birth_log.rows.tolist(), world.death_log.rows.tolist()
    return digest(world), world.agent_steps, logs


def started(kind, changes=None, **options):
    return kind(ToyParams().changed(changes or {}), 7, **options).start()


@pytest.mark.parametrize("kind", [Phased, PartlyPython, Uncompiled])
@pytest.mark.parametrize("changes", [{}, {"selection": False}])
def test_births_deaths_and_growing_buffers_match_plain_python(kind, changes):
    plain, phased = started(Plain, changes).run(80), started(kind, changes).run(80)
    assert plain.bugs.births > 2000 and plain.bugs.deaths > 1100
    assert history(phased) == history(plain)


def test_threads_and_single_ticks_change_nothing(monkeypatch):
    monkeypatch.setattr(threads, "MIN_ROWS_PER_THREAD", 1)
    single = started(Phased)
    for _ in range(80):
        single.advance(1)
    assert history(started(Phased, threads=3).run(80)) == history(single) == history(started(Plain).run(80))


def test_most_ticks_need_no_python(monkeypatch):
    world, calls, usual = started(Phased).run(80), [], Planner._call
    monkeypatch.setattr(Planner, "_call", lambda self, call: calls.append(usual(self, call)))
    world.run(300)
    assert 0 < len(calls) < 20


def test_a_rules_change_of_parameters_waits_for_the_end_of_the_step():
    class Changing(Phased):
        def survive(self):
            super().survive()
            if self.tick == 20:
                self.change({"nudge": 0})

    between_ticks = started(Plain).run(20)
    between_ticks.change({"nudge": 0})
    changed = history(started(Changing).run(40))
    assert changed == history(between_ticks.run(20)) != history(started(Plain).run(40))


def test_one_phase_is_replaced_in_one_world_and_the_rest_stay():
    barren, usual = started(Phased).run(3).replace(multiply=lambda world: None), started(Phased)
    births = barren.bugs.births
    assert barren.run(30).bugs.births == births < usual.run(30).bugs.births
    assert barren.bugs.deaths > 0
    with pytest.raises(InputError, match="multiply"):
        usual.replace(multiplie=print)


class Suitors(Bugs):
    luck = kit.Column(np.float64, scratch=True)


@kit.kernel
def court(bugs, dots):
    """Some want no dot, and some one that is not there."""
    for row in range(len(bugs)):
        bugs.due[row] = int(bugs.luck[row] * (len(dots) + 2)) - 1
        bugs.energy[row] += bugs.luck[row]
        bugs.memory[row, 1] += 1


class PlainContests(Toy):
    """Each winner has two young. A dot has `x` places."""

    bugs = kit.Species("bug", Suitors, kit.RealGenes(2))

    def populate(self):
        self.found(self.bugs, 40)
        self.add(self.dots, 60, x=np.arange(60) % 3)

    def step(self):
        bugs = self.bugs
        bugs.luck = self.random.uniform("luck", bugs.id)
        court(bugs, self.dots)
        places = np.append(self.dots.x, 0)[bugs.due]
        bugs.awake = kit.winners(self.random, "dots", bugs.id, bugs.due, places)
        parents = np.flatnonzero(bugs.awake).repeat(2)
        self.breed(bugs, parents, energy=bugs.energy[parents], memory=bugs.memory[parents])
        self.add(self.dots, 1)


class PhasedContests(PlainContests):
    @kit.phase
    def step(self):
        yield self.live.uniform("luck", self.bugs, into="luck")
        yield kit.call(court, self.bugs, self.dots)
        yield self.live.contest("dots", self.bugs, "due", self.dots, "x", won="awake")
        yield self.live.breed(self.bugs, "awake", litter=2, copy=("energy", "memory"))
        yield self.live.add(self.dots, 1)


@pytest.mark.parametrize("is_compiled", [True, False])
def test_draws_contests_and_marked_parents_match_plain_python(is_compiled):
    plain, phased = started(PlainContests).run(15), started(PhasedContests)
    phased._planner.is_compiled = is_compiled
    assert plain.bugs.births > 1100 and plain.bugs.awake[: -2 * 60].sum() == 60
    assert history(phased.run(15)) == history(plain)


@kit.kernel
def refuse_at(tick, last):
    if tick == last:
        raise ValueError("That is enough.")


@kit.kernel
def list_a_stranger(bugs):
    bugs.due[0] = len(bugs)
    return 1


def test_a_kernels_own_error_reaches_the_caller_at_its_tick():
    world = started(Phased)
    world.replace(multiply=kit.phase(lambda world: [kit.call(refuse_at, world.live.tick, 9)]))
    with pytest.raises(ValueError, match="That is enough"):
        world.run(50)
    assert world.tick == 9


@pytest.mark.parametrize(
    ("calls", "error", "words"),
    [
        (lambda w: [w.live.breed(w.bugs, "due", kit.call(list_a_stranger, w.bugs))], IndexError, "has rows"),
        (lambda w: [w.live.remove(w.bugs, "energy")], TypeError, "must be a column of bool"),
        (lambda w: [w.live.breed(w.bugs, "due")], TypeError, "must be a column of bool"),
        (lambda w: [w.live.breed(w.bugs, "dead", copy=["born"])], TypeError, "their own born"),
        (lambda w: [w.live.uniform("a", w.bugs, into="energy")], TypeError, "column of float64"),
        (lambda w: [w.live.contest("a", w.bugs, "energy", w.dots, "x", won="dead")], TypeError, "integer"),
        (lambda w: [w.live.remove(w.bugs, "deed")], InputError, "dead"),
        (lambda w: [w.survive] if w.live.tick else [], TypeError, "no value until the tick runs"),
        (lambda w: [kit.call(refuse_at, 1, 2, add_to=w.live.litters)], TypeError, "no whole number"),
        (lambda w: [kit.call(list_due, w.bugs, add_to=w.litters)], TypeError, "self.live"),
    ],
)
def test_a_mistake_in_a_phase_is_named(calls, error, words):
    with pytest.raises(error, match=words):
        started(Phased).replace(multiply=kit.phase(calls)).run(1)


@kit.kernel
def doze(bugs, key):
    for row in range(len(bugs)):
        if bugs.awake[row]:
            bugs.energy[row] += bugs.genes[row, 1]
            bugs.memory[row, 2] += 1
            bugs.awake[row] = kit.uniform(key, bugs.id[row], 0) > 0.03
    return len(bugs)


class Dozing(Plain):
    @kit.phase
    def step(self):
        yield kit.call(doze, self.bugs, self.live.key("sleep"), add_to=self.live.litters)


class Skipping(Dozing):
    @kit.phase
    def step(self):
        yield super().step
        yield self.live.set_aside(self.bugs, unless="awake")


def test_rows_that_are_set_aside_are_skipped_and_come_back_in_their_places():
    every, skipping = started(Dozing).run(60), started(Skipping).run(60)
    assert 0 < every.bugs.awake.sum() < 20
    assert skipping.litters < 0.7 * every.litters
    skipping.litters = every.litters
    assert digest(skipping) == digest(every)


def test_a_reused_world_is_the_same_one_back_in_its_first_state():
    make = kit.reused(lambda seed: Phased(ToyParams(), seed).start())
    first = make(7).run(60)
    ended = digest(first), first.birth_log.rows.tolist()
    assert make(7) is first is not make(8)
    assert digest(first) == digest(started(Plain))
    assert (digest(first.run(60)), first.birth_log.rows.tolist()) == ended


class Crumbs(Dots):
    gone = kit.Column(bool, scratch=True)


@pytest.mark.parametrize(("keep_order", "left"), [(True, [0, 2, 3, 5]), (False, [0, 5, 2, 3])])
def test_things_can_keep_their_order(keep_order, left):
    class Table(Toy):
        dots = kit.Things(Crumbs)

        @kit.phase
        def step(self):
            yield self.live.remove(self.dots, "gone", keep_order=keep_order)

    world = Table(ToyParams(), 0)
    world.add(world.dots, 6, x=np.arange(6), gone=[0, 1, 0, 0, 1, 0])
    assert world.run(1).dots.x.tolist() == left
