"""What workers make of a copy of a run: the verdict, ancestors, shares of the genes, the CSV, the report."""

from functools import partial
from typing import Any

from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.shares import MOST_LIVES, founder_shares, share_of_group
from evolarium.errors import InputError
from evolarium.evidence.cases import Case, take_case
from evolarium.evidence.requests import choose_assays, no_assay
from evolarium.evidence.verify import verify_case
from evolarium.kinds.accounts import require_classified
from evolarium.runs.events import Release
from evolarium.storage.csv_files import csv_bytes
from evolarium.tracing.choice import Choice, typical_of_species, typical_of_taxon
from evolarium.tracing.trace import Subject, subject_of
from evolarium.viewer.interfaces import Progress, TaskRunner
from evolarium.viewer.payloads.charts import with_rates
from evolarium.viewer.payloads.frames import CROWD, plain
from evolarium.viewer.playback.readers import Copy

_MOST_RELEASES = 8


def verdict(since: int, copy: Copy, workers: TaskRunner, progress: Progress) -> dict[str, Any]:
    _, case = next(workers.results(partial(case_of, since), [copy]))
    result = verify_case(case, workers, progress)
    return {"tests": plain(result["tests"]), "notes": result["notes"]}


def case_of(since: int, copy: Copy) -> Case:
    if not (assays := choose_assays(copy.world_type)):
        raise no_assay(copy.world_type)
    return take_case(copy.simulation(), assays, since=since)


def shares(copy: Copy) -> list[dict[str, Any]]:
    simulation = copy.simulation()
    pedigree = simulation.pedigree(most_lives=MOST_LIVES)
    answers = {
        species: founder_shares(pedigree, copy.world_type, species, simulation.tick)
        for species in simulation.world.species
    }
    return [
        {"species": species, **plain(answer._replace(shares=answer.shares.round(3))._asdict())}
        for species, answer in answers.items()
    ]


def ancestors(identity: int | None, species: str | None, taxon: int | None, copy: Copy) -> Subject:
    """Of an individual, or else of a typical member of a kind or a species."""
    simulation = copy.simulation()
    if identity is not None:
        return subject_of(simulation, Choice(identity))
    if taxon is None:
        return subject_of(simulation, typical_of_species(simulation.world, species))
    members = require_classified(simulation.world, species)[0]
    if taxon >= len(members.taxa):
        raise InputError("That kind has not arisen yet.")
    return subject_of(simulation, typical_of_taxon(simulation, members, taxon))


def descendants(copy: Copy) -> list[dict[str, Any]]:
    """How the latest releases have fared."""
    simulation = copy.simulation()
    pedigree = simulation.pedigree(most_lives=MOST_LIVES)
    releases = [event for event in simulation.events if isinstance(event, Release)]
    lineages = {
        name: Lineage.of(pedigree, copy.world_type, name) for name in {one.species for one in releases}
    }
    # A world may release some of its own in a tick. A person's come after those, in the order of the log.
    waiting = {
        (name, int(lineage.tick[rows[0]])): rows
        for name, lineage in lineages.items()
        for rows in lineage.given_together()
    }
    answers = []
    for release in reversed(releases[-_MOST_RELEASES:]):
        if (rows := waiting.get(key := (release.species, release.tick))) is not None:
            waiting[key], own = rows[: -release.count], rows[-release.count :]
            ticks, shares, living = share_of_group(lineages[release.species], own, simulation.tick)
            facts = {"species": release.species, "tick": release.tick, "count": release.count}
            found = {
                "ticks": ticks,
                "shares": shares.round(5),
                "alive": len(living),
                "members": living[-CROWD:],
            }
            answers.append(plain(facts | found))
    return answers[::-1]


def statistics_csv(copy: Copy) -> bytes:
    """The columns of `export stats`, and then the rates that the charts show."""
    simulation = copy.simulation()
    columns = with_rates(simulation, simulation.statistics())
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    return csv_bytes((dict(zip(columns, row, strict=True)) for row in rows), first=list(columns))


def report_html(copy: Copy) -> str:
    from evolarium.reports.run_page import run_page

    return run_page(copy.simulation(), TaskRunner(), None)
