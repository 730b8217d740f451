"""What workers make of a copy of a run: the verdict, founders' shares, the CSV and the report."""

from functools import partial
from typing import Any

from evolarium.ancestry.shares import MOST_LIVES, founder_shares
from evolarium.evidence.cases import Case, take_case
from evolarium.evidence.requests import choose_assays, no_assay
from evolarium.evidence.verify import verify_case
from evolarium.storage.csv_files import csv_bytes
from evolarium.viewer.interfaces import Progress, TaskRunner
from evolarium.viewer.payloads.charts import with_rates
from evolarium.viewer.payloads.frames import plain
from evolarium.viewer.playback.readers import Copy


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


def statistics_csv(copy: Copy) -> bytes:
    """The columns of `export stats`, and then the rates that the charts show."""
    simulation = copy.simulation()
    columns = with_rates(simulation, simulation.statistics())
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    return csv_bytes((dict(zip(columns, row, strict=True)) for row in rows), first=list(columns))


def report_html(copy: Copy) -> str:
    from evolarium.reports.run_page import run_page

    return run_page(copy.simulation(), TaskRunner(), None)
