"""A brain whose wiring evolves: a list of links.

A genome has room for a fixed number of links. Its first gene counts those in use, and a source, a target and
a weight follow for each. Neurons are numbered: senses, then hidden neurons, then actions.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.model.gene_changes import GeneChange
from evolarium.engine.model.genome import Genome, check_probabilities
from evolarium.engine.random import normal, uniform, uniform_pair
from evolarium.genetics.link_changes import Wiring, wiring_changes, without_change
from evolarium.genetics.traits import check_shape
from evolarium.scene.panels import Circuit

MOST_HIDDEN = 62
"""Which are in use is kept in the bits of one number."""
_FIRST_LINKS_DRAW = 8
"""The draws before it decide on a new link and a split."""


class _Plan(NamedTuple):
    senses: int
    hidden: int
    actions: int
    limit: float
    rate: float
    step: float
    add: float
    lose: float
    split: float


class LinkGenes(Genome):
    """A brain of up to `links` links and `hidden` neurons between the named `senses` and `actions`.

    A founder has `start` random links from senses to actions. In a mutation each weight takes a normal `step`
    with probability `rate`, within ±`limit`, and each link is lost with probability `lose`. Then a link is
    added with probability `add`, and one is split by a new neuron with probability `split`.
    A child of two has the first parent's wiring, and either's weight where both have a link.
    """

    dtype = np.float32

    def __init__(
        self,
        senses: Sequence[str],
        actions: Sequence[str],
        *,
        hidden: int = 8,
        links: int = 32,
        start: int = 4,
        limit: float = 8.0,
        rate: float = 0.1,
        step: float = 0.4,
        add: float = 0.08,
        lose: float = 0.01,
        split: float = 0.02,
    ) -> None:
        check_probabilities(rate=rate, add=add, lose=lose, split=split)
        if any(isinstance(names, str | int) or not len(names) for names in (senses, actions)):
            raise TypeError('senses and actions are lists of one or more names, such as ["speed", "turn"].')
        if not (0 <= hidden <= MOST_HIDDEN and 0 <= start <= links and limit >= 1):
            raise ValueError(
                f"hidden is from 0 to {MOST_HIDDEN}, start from 0 to links, and limit 1 or more."
            )
        self.senses, self.actions, self.hidden = tuple(senses), tuple(actions), int(hidden)
        self.neurons = len(senses) + self.hidden + len(actions)
        self.length, self._start = 1 + 3 * int(links), int(start)
        rates = map(float, (limit, rate, step, add, lose, split))
        self._plan = _Plan(len(senses), self.hidden, len(actions), *rates)
        self.low, self.high = -float(limit), float(max(limit, links, self.neurons))
        self.mutation_kernel, self.crossover_kernel = (_mutate, *self._plan), (_share_weights,)

    def gene_ranges(self) -> tuple[Array, Array]:
        room, limit, sources = self.length // 3, self._plan.limit, len(self.senses) + self.hidden
        return np.array([0, *(0, 0, -limit) * room]), np.array(
            [room, *(sources - 1, self.neurons - 1, limit) * room]
        )

    def draw(self, key: int, ids: Array) -> Array:
        genomes = np.zeros((len(ids), self.length), self.dtype)
        _draw(genomes, key, ids, self._plan, self._start)
        return genomes

    def links(self, genome: Array) -> list[tuple[int, int, float]]:
        """The source, target and weight of each link of one genome."""
        used = genome[1 : 1 + 3 * _count(genome)].reshape(-1, 3).tolist()
        return [(int(source), int(target), weight) for source, target, weight in used]

    def changes(self, parent: Array, child: Array) -> list[GeneChange]:
        hidden = [f"hidden neuron {number + 1}" for number in range(self.hidden)]
        return wiring_changes(
            self._wiring(parent), self._wiring(child), [*self.senses, *hidden, *self.actions]
        )

    def undo(self, genes: Array, change: GeneChange) -> Array:
        wiring = without_change(self._wiring(genes), change, self._plan.limit)
        links = [(*ends, weight) for ends, weight in wiring.items()]
        if len(links) > self.length // 3:  # A link that was lost has no room to come back.
            return genes.copy()
        undone = np.zeros_like(genes)
        undone[0], undone[1 : 1 + 3 * len(links)] = len(links), np.ravel(links)
        return undone

    def _wiring(self, genome: Array) -> Wiring:
        """A gene file may have two links between the same neurons, which act as one."""
        wiring: Wiring = {}
        for source, target, weight in self.links(genome):
            wiring[source, target] = wiring.get((source, target), 0.0) + weight
        return wiring

    def think(self, genes: Array, senses: Any, memory: Array | None = None) -> Array:
        """Each row's actions, from -1 to 1, given its senses: (individuals, senses).

        All neurons are updated at once, so a signal takes a tick to pass a hidden one. Their values are kept
        in `memory`, a column of width `hidden`, which is changed in place. Without it they are silent.
        """
        senses, first_action = np.asarray(senses, np.float32), len(self.senses) + self.hidden
        check_shape(self, genes, len(genes))
        for name, given, width in (("senses", senses, len(self.senses)), ("memory", memory, self.hidden)):
            if given is not None and np.shape(given) != (len(genes), width):
                raise ValueError(f"{name} must have shape {(len(genes), width)}, not {np.shape(given)}.")
        hidden = np.zeros((len(genes), self.hidden), np.float32)
        if memory is not None:
            hidden[:] = memory
        sums = np.empty((len(genes), self.neurons), np.float32)
        _think(np.ascontiguousarray(genes, np.float32), np.hstack([senses, hidden]), sums)
        if memory is not None:
            memory[:] = sums[:, len(self.senses) : first_action]
        return sums[:, first_action:]

    def circuit(self, genome: Array, senses: Array, memory: Array, title: str = "Brain") -> Circuit:
        """One brain at work, for `World.inspect`."""
        actions = self.think(genome[None], senses[None], memory[None].copy())[0]
        activations = np.concatenate([senses, memory, actions]).clip(-1, 1)
        return Circuit(title, activations, self.links(genome), self.senses, self.actions)


@helper
def think_links(genes: Array, values: Array, results: Array) -> None:
    """One brain's thought, in a kernel. `values` holds its senses and then its hidden neurons.

    `results` gets a value from -1 to 1 for every neuron, by number: 0 for a sense.
    """
    for neuron in range(len(results)):
        results[neuron] = 0
    for link in range(_count(genes)):
        at = np.uint64(1 + 3 * link)
        source, target = np.uint64(np.int64(genes[at])), np.uint64(np.int64(genes[at + np.uint64(1)]))
        if source < np.uint64(len(values)) and target < np.uint64(len(results)):
            results[target] += genes[at + np.uint64(2)] * values[source]
    for neuron in range(len(results)):
        results[neuron] = min(max(results[neuron], np.float32(-1)), np.float32(1))


@kernel
def _think(genomes: Array, values: Array, results: Array) -> None:
    for row in range(len(genomes)):
        think_links(genomes[row], values[row], results[row])


@helper
def _count(genes: Array) -> int:
    return int(min(genes[0], len(genes) // 3)) if genes[0] > 0 else 0


@helper
def _put(genes: Array, link: int, source: float, target: float, weight: float) -> None:
    genes[1 + 3 * link], genes[2 + 3 * link], genes[3 + 3 * link] = source, target, weight


@helper
def _find(genes: Array, source: float, target: float) -> int:
    """The link between two neurons, or -1."""
    for link in range(_count(genes)):
        if genes[1 + 3 * link] == source and genes[2 + 3 * link] == target:
            return link
    return -1


@helper
def _connect(genes: Array, source: float, target: float, weight: float, limit: float) -> None:
    """Add a link, if it is new and there is room."""
    count = _count(genes)
    if count < len(genes) // 3 and _find(genes, source, target) < 0:
        _put(genes, count, source, target, min(max(weight, -limit), limit))
        genes[0] = count + 1


@helper
def _hidden_in_use(genes: Array, plan: _Plan) -> tuple[int, int]:
    """A bit for each, and how many there are."""
    bits = count = 0
    for at in range(3 * _count(genes)):
        neuron = genes[1 + at] - plan.senses
        if at % 3 < 2 and 0 <= neuron < plan.hidden and not bits >> int(neuron) & 1:
            bits, count = bits | 1 << int(neuron), count + 1
    return bits, count


@helper
def _nth_bit(bits: int, nth: int) -> int:
    for bit in range(MOST_HIDDEN):
        nth -= bits >> bit & 1
        if nth < 0:
            return bit
    return 0


@kernel
def _draw(genomes: Array, key: int, ids: Array, plan: _Plan, start: int) -> None:
    for row in range(len(ids)):
        genes, tries = genomes[row], 0
        while genes[0] < min(start, plan.senses * plan.actions):
            sense, action = uniform_pair(key, ids[row], 2 * tries)
            target = plan.senses + plan.hidden + int(action * plan.actions)
            _connect(
                genes, int(sense * plan.senses), target, normal(key, ids[row], 2 * tries + 1), plan.limit
            )
            tries += 1


@helper
def _mutate_links(genes: Array, key: int, identity: int, plan: _Plan) -> None:
    count, kept = _count(genes), 0
    for link in range(count):
        shift, loss = uniform_pair(key, identity, _FIRST_LINKS_DRAW + 2 * link)
        weight = np.float64(genes[3 + 3 * link])
        if shift < plan.rate:
            weight += plan.step * normal(key, identity, _FIRST_LINKS_DRAW + 2 * link + 1)
        if loss >= plan.lose:
            _put(
                genes,
                kept,
                genes[1 + 3 * link],
                genes[2 + 3 * link],
                min(max(weight, -plan.limit), plan.limit),
            )
            kept += 1
    for link in range(kept, count):
        _put(genes, link, 0, 0, 0)
    genes[0] = kept


@helper
def _add_link(genes: Array, key: int, identity: int, plan: _Plan) -> None:
    bits, used = _hidden_in_use(genes, plan)
    one, other = uniform_pair(key, identity, 1)
    source, target = int(one * (plan.senses + used)), int(other * (used + plan.actions))
    if source >= plan.senses:
        source = plan.senses + _nth_bit(bits, source - plan.senses)
    target = plan.senses + (_nth_bit(bits, target) if target < used else plan.hidden + target - used)
    _connect(genes, source, target, normal(key, identity, 2), plan.limit)


@helper
def _split_link(genes: Array, key: int, identity: int, plan: _Plan) -> None:
    (bits, used), count = _hidden_in_use(genes, plan), _count(genes)
    if used < plan.hidden and 0 < count < len(genes) // 3:
        link, neuron = int(uniform(key, identity, 3) * count), plan.senses + _nth_bit(~bits, 0)
        _put(genes, count, neuron, genes[2 + 3 * link], genes[3 + 3 * link])
        _put(genes, link, genes[1 + 3 * link], neuron, 1)
        genes[0] = count + 1


@helper
def _mutate_one(genes: Array, key: int, identity: int, plan: _Plan) -> None:
    _mutate_links(genes, key, identity, plan)
    add, split = uniform_pair(key, identity, 0)
    if add < plan.add:
        _add_link(genes, key, identity, plan)
    if split < plan.split:
        _split_link(genes, key, identity, plan)


@kernel
def _mutate(
    genomes: Array, key: int, ids: Array, senses: int, hidden: int, actions: int, limit: float, rate: float,
    step: float, add: float, lose: float, split: float,
) -> None:  # fmt: skip
    plan = _Plan(senses, hidden, actions, limit, rate, step, add, lose, split)
    for row in range(len(ids)):
        _mutate_one(genomes[row], key, ids[row], plan)


@kernel
def _share_weights(children: Array, second: Array, key: int, matings: Array) -> None:
    for row in range(len(matings)):
        child = children[row]
        for link in range(_count(child)):
            match = _find(second[row], child[1 + 3 * link], child[2 + 3 * link])
            if match >= 0 and uniform(key, matings[row], link) < 0.5:
                child[3 + 3 * link] = second[row, 3 + 3 * match]
