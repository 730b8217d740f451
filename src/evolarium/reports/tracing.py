"""`trace`: a line of descent and the changes that mattered, as a document and as a page."""

from pathlib import Path

from evolarium.arenas.assays import Assay
from evolarium.errors import InputError
from evolarium.evidence.requests import choose_assays
from evolarium.evidence.results import Document
from evolarium.jobs.tasks import Progress
from evolarium.jobs.workers import Workers
from evolarium.reports.destinations import checked_destination
from evolarium.reports.page import render
from evolarium.runs.folder.reader import simulation_of
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import whole_number
from evolarium.storage.files import write_text
from evolarium.tracing.choice import Choice, typical_of_kind, typical_of_species
from evolarium.tracing.document import assay_title, document
from evolarium.tracing.picture import line_picture
from evolarium.tracing.trace import Findings, Subject, findings_of, subject_of

_PICTURE_WIDTH = 900


def trace(
    run: Simulation | str | Path,
    path: str | Path | None = None,
    *,
    id: int | str | None = None,
    kind: str | None = None,
    species: str | None = None,
    assay: str | Assay | None = None,
    workers: int | str | None = None,
    progress: Progress | None = None,
) -> Document:
    """Follow an individual's ancestors back to their founder, and test which of their changes mattered.

    The individual has this `id`, living or dead, or is typical of a `kind`, or else of a living `species`.
    With `path`, an offline HTML page is written too. The result is the JSON document of `evolarium trace`,
    and prints as its text.
    """
    if id is not None and kind is not None:
        raise InputError("Give an id or a kind, not both.")
    page = None if path is None else checked_destination(path, (".html", ".htm"), "A trace's page")
    simulation = simulation_of(run)
    subject = subject_of(simulation, _choice(simulation, id, kind, species, assay), assay)
    if species is not None and subject.line.species != species:
        raise InputError(f"No. {id} is of the species {subject.line.species}, not {species}.")
    with Workers(workers, joins_in=True) as pool:
        findings = findings_of(subject, pool, progress)
    result = document(subject, findings)
    if page:
        write_text(page, _page(subject, findings, result))
    return result


def _choice(
    simulation: Simulation,
    id: int | str | None,
    kind: str | None,
    species: str | None,
    assay: str | Assay | None,
) -> Choice:
    world = simulation.world
    if species is not None:
        world.members(species)  # An unknown one is refused first.
    elif assay is not None:
        species = choose_assays(type(world), assay)[0].species
    if id is not None:
        return Choice(whole_number("id", id, 0, 2**62))
    return typical_of_species(world, species) if kind is None else typical_of_kind(simulation, kind, species)


def _page(subject: Subject, findings: Findings, result: Document) -> str:
    return render(
        "trace.html",
        has_charts=False,
        trace=result,
        picture=line_picture(subject, findings, _PICTURE_WIDTH).svg,
        assay_title=subject.assay and assay_title(subject, findings, subject.assay),
        mattered={(step["id"], step["change"]) for step in result["steps"] if step["verdict"] == "mattered"},
    )
