"""The report on one run."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.pedigree import Pedigree
from evolarium.ancestry.shares import MOST_LIVES, founder_shares
from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.engine.model.organisms import NOBODY
from evolarium.engine.random import Random
from evolarium.engine.world import World, species_of
from evolarium.evidence import verdict_text
from evolarium.evidence.cases import Case, take_case
from evolarium.evidence.measuring import measure, pieces
from evolarium.evidence.phrases import capitalised, counted, plural_of
from evolarium.evidence.results import TestResult
from evolarium.evidence.sampling import arena_of, founder_genomes, sample_of
from evolarium.evidence.verify import verify_case
from evolarium.jobs.tasks import Progress, TaskRunner
from evolarium.reports import charts, heredity, page
from evolarium.reports.distributions import spread_sections
from evolarium.reports.kinds import kinds_sections
from evolarium.reports.recipe import recipe
from evolarium.reports.trails import draw_trails
from evolarium.runs.simulation import Simulation
from evolarium.runs.story import milestones_of

_FEWEST_SHOWN = 12
_MOST_GENE_CHARTS = 12


class _Paths(NamedTuple):
    title: str
    pictures: Sequence[tuple[str, str]]
    """Each with its caption, the founders' first."""


def run_page(
    simulation: Simulation,
    workers: TaskRunner,
    progress: Progress | None = None,
    since: int = 0,
    file_name: str = "report.html",
) -> str:
    world, world_type = simulation.world, type(simulation.world)
    case = take_case(simulation, world_type.assays, since=since)
    pedigree = simulation.pedigree(most_lives=MOST_LIVES)
    headlines = replace(case, samples=[one for one in case.samples if one.assay and one.assay.headline])
    others = replace(case, samples=[one for one in case.samples if one.assay and not one.assay.headline])
    evidence = verify_case(headlines, workers, progress)
    lineages = [lineage for name in world.species if len(lineage := Lineage.of(pedigree, world_type, name))]
    # Lines that lead to the living stay on record for longer than the rest.
    leaves = {name: _tree_leaves(members.id) for name, members in world.species.items() if len(members)}
    ancestry = simulation.pedigree(ancestors_of=np.concatenate([np.empty(0, np.int64), *leaves.values()]))
    ancestors = {name: Lineage.of(ancestry, world_type, name) for name in leaves}
    stats = simulation.statistics()
    gene_lines = {
        lineage.species: list(charts.gene_plots(world_type, lineage.species, genes, stats))
        for lineage in lineages
        if stats and 0 < len(genes := lineage.epoch_genomes[-1].names) <= _MOST_GENE_CHARTS
    }
    founders = _first_members(case.circumstances.start_tick)
    oldest_ancestors = _first_members(ancestry.start_tick)
    family_plots = []
    for lineage in lineages:
        family_plots.append(_shares_plot(world, pedigree, lineage.species))
        if lineage.species in leaves:
            family_plots += _tree_plots(world, ancestors[lineage.species], leaves[lineage.species])
    return page.render(
        "run.html",
        world=world,
        simulation=simulation,
        plurals={name: declared.plural for name, declared in species_of(world_type).items()},
        founders=founders,
        oldest_charted=_first_members(pedigree.start_tick),
        oldest_ancestors=oldest_ancestors,
        picture=_data_url(simulation.render(1000)),
        tests=[(test, _test_plots(test, founders)) for test in evidence["tests"]],
        milestones=milestones_of(simulation),
        notes=evidence["notes"],
        kinds=list(kinds_sections(world)),
        other_plots=list(_other_plots(others, workers, founders)),
        paths=[found for lineage in ancestors.values() for found in _paths(world, lineage, oldest_ancestors)],
        history_plots=list(charts.history_plots(world, stats)) if len(stats.get("tick", ())) else [],
        gene_lines=gene_lines,
        gene_bands=[
            heredity.gene_plot(simulation, lineage)
            for lineage in lineages
            if stats and lineage.epoch_genomes[-1].length and lineage.species not in gene_lines
        ],
        distributions=list(spread_sections(simulation)),
        family_plots=family_plots,
        genomes_a_moment=heredity.GENOMES_A_MOMENT,
        recipe=recipe(simulation, file_name),
    )


def _first_members(start_tick: int) -> str:
    return f"ancestors at tick {start_tick:,}" if start_tick else "founders"


def _test_plots(test: TestResult, founders: str) -> list[charts.Plot]:
    if not test["by_run"]:
        return []
    beside = charts.yardstick_plot("In the test's own arena", test["unit"], test, founders)
    height = max(240, beside.height)
    return [plot._replace(height=height) for plot in (charts.chance_plot(test), beside)]


def _other_plots(case: Case, workers: TaskRunner, founders: str) -> Iterator[tuple[charts.Plot, str]]:
    """Each with its caption."""
    untested = [piece for piece in pieces(case) if piece.part == "scores"]
    world_type, measured = case.arena.world_type, measure(case, untested, workers)
    for assay, scores in zip(case.assays, measured.assays, strict=True):
        if not scores.sample.flaw:
            title = f"{capitalised(plural_of(world_type, assay.species))}, {assay.name}"
            met = verdict_text.who_they_met(world_type, assay, [scores])
            scored = verdict_text.who_was_scored(world_type, assay, [scores])
            caption = f"Scored at tick {case.circumstances.tick:,}: {scored}"
            caption += f", against {met}." if met else "."
            yield charts.yardstick_plot(title, assay.unit, vars(scores), founders), caption


def _paths(world: World[Any], lineage: Lineage, founders: str) -> Iterator[_Paths]:
    """In the arena of the species' first assay, or in the world itself with no births."""
    species, declared = lineage.species, species_of(type(world))[lineage.species]
    arena = arena_of(world)
    own = [assay for assay in world.assays if assay.species == species]
    assay = min(own, key=lambda assay: not assay.headline, default=None)
    today = _todays_genomes(world, species, assay)

    def stage(genomes: Array) -> World[Any]:
        return assay.show(genomes, arena) if assay and assay.show else arena.stage({species: genomes})  # type: ignore[no-any-return]

    stages = [
        partial(stage, genomes) for genomes in (founder_genomes(lineage, world.seed, len(today)), today)
    ]
    now = f"tick {world.tick:,}" if world.default_generations is None else f"generation {world.generation:,}"
    names = capitalised(founders), f"At {now}"
    if drawn := draw_trails(stages, species, declared.colour):
        spans = [counted(trails.ticks, "tick") for trails in drawn]
        captions = [f"{name}: paths over {span}." for name, span in zip(names, spans, strict=True)]
        yield _Paths(
            capitalised(declared.plural) + (f", in the {assay.name} arena" if assay and assay.show else ""),
            [(_data_url(trails.picture), caption) for trails, caption in zip(drawn, captions, strict=True)],
        )


def _todays_genomes(world: World[Any], species: str, assay: Assay | None) -> Array:
    """The assay's sample, made up to enough for a picture with others that were born in the run."""
    members = world.members(species)
    ids, sample = sample_of(world, assay) if assay else (members.id[:0], members.inherited([]))
    order = Random(world.seed).order("paths", members.id)
    order = order[~np.isin(members.id[order], ids)]
    order = order[np.argsort(members.parent[order] == NOBODY, kind="stable")]
    return np.concatenate([sample, members.inherited(order[: max(0, _FEWEST_SHOWN - len(sample))])])


def _shares_plot(world: World[Any], pedigree: Pedigree, species: str) -> tuple[charts.Plot, str]:
    """With its caption."""
    shares = founder_shares(pedigree, type(world), species, world.tick)
    first = _first_members(pedigree.start_tick)
    caption = f"{capitalised(first)} whose line goes on: {shares.surviving:,} of {shares.total:,}."
    if shares.surviving:
        caption += f" The largest share today is {shares.shares[0, -1]:.0%}."
    title = f"{capitalised(plural_of(type(world), species))}: shares of the {first}"
    return heredity.shares_plot(title, shares), caption


def _tree_leaves(living: Array) -> Array:
    return living[Random(0).order("family tree", living)[: heredity.TREE_LEAVES]]


def _tree_plots(world: World[Any], ancestors: Lineage, leaves: Array) -> Iterator[tuple[charts.Plot, str]]:
    """One with its caption, or none where individuals have two parents."""
    if (ancestors.other_parent == NOBODY).all():
        declared = species_of(type(world))[ancestors.species]
        title = f"{capitalised(declared.plural)}: family tree"
        caption = f"The lines that lead to {len(leaves)} of the living, picked at random."
        yield heredity.tree_plot(title, ancestors, leaves, world.tick, declared.colour), caption


def _data_url(picture: Image) -> str:
    file = io.BytesIO()
    picture.save(file, "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
