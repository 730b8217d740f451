"""`export tracks`: a stretch of a run replayed, with a row for each individual and tick."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from evolarium.arrays import Array
from evolarium.engine.control import Controller
from evolarium.engine.model.population import Population
from evolarium.engine.world import World, species_of
from evolarium.errors import InputError
from evolarium.limits import MAX_TICK
from evolarium.runs import replay
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import population_named
from evolarium.settings.settings import Length, whole_number

_ROWS_AT_ONCE = 50_000


def tracks(
    simulation: Simulation, species: str | None, start: int | str | None, ticks: int | str | None
) -> pa.RecordBatchReader:
    """A row holds the state at its tick, and what the individual sensed and did on the way to the next."""
    span = _span(simulation.tick, start, ticks)
    names = list(simulation.world.species) if species is None else [species]
    if not names:
        raise InputError(
            f"{simulation.world.name} has no species. Name one of its populations as the species."
        )
    past = replay.state_at(simulation, span.start)
    populations = [population_named(past.world, name) for name in names]
    decisions = _Decisions(past.world, populations)
    layouts = [decisions.added_to(_state(population, 0), population).schema for population in populations]
    schema = pa.unify_schemas(layouts, promote_options="permissive")

    def batches() -> Iterator[pa.RecordBatch]:
        tables, rows = [schema.empty_table()], 0
        for tick in span:
            states = [_state(population, tick) for population in populations]
            if tick == span[-1]:
                replay.confirm(past)
            decisions.forget()
            past.run_to(Length(ticks=tick + 1))
            tables += map(decisions.added_to, states, populations)
            rows += sum(map(len, states))
            if rows >= _ROWS_AT_ONCE or tick == span[-1]:
                yield from (
                    pa.concat_tables(tables, promote_options="permissive").combine_chunks().to_batches()
                )
                tables, rows = tables[:1], 0

    return pa.RecordBatchReader.from_batches(schema, batches())


def _span(last: int, start: int | str | None, ticks: int | str | None) -> range:
    first = 0 if start is None else whole_number("The first tick", start, 0, MAX_TICK)
    if first > last:
        raise InputError(f"The run ends at tick {last:,}, so it has no tracks from tick {first:,}.")
    if ticks is None:
        raise InputError("Say how many ticks of tracks to write, as in --from 0 --ticks 100.")
    count, left = whole_number("ticks", ticks, 1, MAX_TICK), last + 1 - first
    if count > left:
        raise InputError(
            f"The run ends at tick {last:,}, so from tick {first:,} it has {left:,} ticks, not {count:,}."
        )
    return range(first, first + count)


def _flat(columns: Mapping[str, Array], rows: Array) -> dict[str, Array]:
    """Copies of these rows. A column with several values a row becomes `name_0`, `name_1` and so on."""
    flat = {}
    for name, values in columns.items():
        if values.ndim == 1:
            flat[name] = values[rows]
        else:
            flat |= {f"{name}_{place}": values[rows, place] for place in range(values.shape[1])}
    return flat


def _state(population: Population, tick: int) -> pa.Table:
    own = _flat(Population._state(population), np.argsort(population.id))
    first = {"tick": np.full(len(population), tick), "species": pa.repeat(population.name, len(population))}
    return pa.table(first | {f"own_{name}" if name in first else name: own[name] for name in own})


class _Decisions:
    """Notes the senses that go into each decision, and the actions that come out."""

    def __init__(self, world: World[Any], populations: Iterable[Population]) -> None:
        declared = species_of(type(world))
        self._watched = {
            population.name: (
                [name for name in species.senses(world.params) if "." not in name],
                list(species.actions(world.params)),
            )
            for population in populations
            if (species := declared.get(population.name))
        }
        self._noted: dict[str, tuple[Array, dict[str, Array]]] = {}
        for name, (senses, actions) in self._watched.items():
            if senses or actions:
                controller = Controller(
                    world.species[name], observe=self._note_senses, after=self._note_actions
                )
                world._controllers.add(controller, only_watches=True)

    def forget(self) -> None:
        self._noted.clear()

    def _note_senses(self, population: Population) -> None:
        rows = np.argsort(population.id)
        self._noted[population.name] = population.id[rows], self._read(population, "sense", rows)

    def _note_actions(self, population: Population) -> None:
        _, noted = self._noted[population.name]
        noted.update(self._read(population, "action", np.argsort(population.id)))

    def _read(self, population: Population, role: str, rows: Array) -> dict[str, Array]:
        senses, actions = self._watched.get(population.name, ([], []))
        names = actions if role == "action" else senses
        return _flat({f"{role}_{name}": getattr(population, name) for name in names}, rows)

    def added_to(self, state: pa.Table, population: Population) -> pa.Table:
        """Those that died before they could decide have no values."""
        nobody = np.empty(0, np.int64)
        ids, noted = self._noted.get(population.name) or (
            nobody,
            self._read(population, "sense", nobody) | self._read(population, "action", nobody),
        )
        wanted = state["id"].to_numpy()
        rows = pa.array(np.searchsorted(ids, wanted), mask=~np.isin(wanted, ids))
        for name, values in noted.items():
            state = state.append_column(name, pa.array(values).take(rows))
        return state
