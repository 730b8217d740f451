"""The routes of Ancestors, Design one, and the distributions in Charts."""

from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from evolarium.arrays import Array
from evolarium.engine.model.genome import checked_genomes
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.typed_values import read_number
from evolarium.errors import InputError, unknown
from evolarium.evidence.sampling import make_arena
from evolarium.runs.distributions import Distributions
from evolarium.runs.events import MAX_RELEASE, Release
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import whole_number
from evolarium.tracing.choice import typical_of_species
from evolarium.tracing.picture import line_picture
from evolarium.viewer.payloads import descent
from evolarium.viewer.payloads.marks import in_words
from evolarium.viewer.playback import analyses
from evolarium.viewer.playback.session import Session
from evolarium.viewer.playback.tracings import Scoring
from evolarium.viewer.protocol.messages import not_valid
from evolarium.viewer.protocol.requests import Request, Response, Route, json_response, while_open

_MAX_DESIGN_BYTES = 8 * 2**20
_COUNTING_SECONDS = 0.04
"""For distributions, between two turns. The page asks again until they are whole."""
_DISTRIBUTIONS = WeakKeyDictionary[Simulation, dict[str, Distributions]]()


def _id(text: str) -> int:
    return whole_number("The id", text, 0, 2**62)


def _width(request: Request) -> int:
    return whole_number("width", request.query.get("width", ""), 200, 8000)


def _is_safe(request: Request) -> bool:
    return request.query.get("safe") == "true"


async def _ancestors(request: Request) -> Response:
    """Of an id, or else of a typical member of a kind or a species at the moment on show."""
    query = request.query
    identity = _id(query["id"]) if "id" in query else None
    taxon = whole_number("kind", query["kind"], 0, 2**31) if "kind" in query else None
    if identity is not None and await request.ask(lambda session: identity in session.tracings):
        subject = await request.ask(lambda session: session.tracings.subject(identity))
    else:
        question = partial(analyses.ancestors, identity, query.get("species"), taxon)
        found = await request.read(question, of_present=identity is not None)
        subject = await request.ask(lambda session: session.tracings.add(found))
    describe = partial(descent.describe_ancestors, subject, _is_safe(request))
    return json_response(await request.in_background(describe))


async def _scoring(request: Request) -> Scoring:
    identity, assay = _id(request.path["id"]), request.query.get("assay")
    return await request.ask(
        lambda session: session.tracings.scoring(identity, assay, request.room.background)
    )


async def _findings(request: Request) -> Response:
    scoring = await _scoring(request)
    findings = scoring.findings and descent.describe_findings(scoring.subject, scoring.findings)
    return json_response({"progress": scoring.progress, "failure": scoring.failure, "findings": findings})


async def _picture(request: Request) -> Response:
    width, scoring = _width(request), await _scoring(request)
    draw = partial(line_picture, scoring.subject, scoring.findings, width, _is_safe(request))
    return json_response((await request.in_background(draw))._asdict())


async def _ancestor(request: Request) -> Response:
    identity, query = _id(request.path["id"]), request.query
    subject = await request.ask(lambda session: session.tracings.subject(identity))
    place = whole_number("place", query.get("place", ""), 0, len(subject.line.ancestors) - 1)
    reach = read_number("reach", query.get("reach", "0")) or 0
    describe = partial(descent.describe_ancestor, subject, place, reach, _is_safe(request))
    return json_response(await request.in_background(describe))


async def _specimen(request: Request) -> Response:
    """Anyone, living or dead. By default, a typical one."""
    wanted = _id(request.query["id"]) if "id" in request.query else None

    def describe(session: Session) -> dict[str, Any]:
        present = session.run.simulation
        identity = typical_of_species(session.shown.world, None).id if wanted is None else wanted
        species, [genes] = present.past_genomes().look_up([identity])
        return descent.describe_specimen(present.world.members(species), identity, genes)

    return json_response(await request.ask(describe))


class _Design(BaseModel):
    """A genome, and other values for some of its named genes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    species: str
    genome: list[float]
    genes: dict[str, float] = {}

    def genomes(self, members: Organisms) -> Array:
        """The original, and the design."""
        genome = members.genome
        if strangers := self.genes.keys() - set(genome.names):
            raise unknown(f"gene of {members.name}", min(strangers), genome.names)
        original = checked_genomes(genome, [self.genome], members.name)
        lows, highs = (
            dict(zip(genome.names, ends * genome.unit, strict=False)) for ends in genome.gene_ranges()
        )
        values = {name: min(max(value, lows[name]), highs[name]) for name, value in self.genes.items()}
        return np.concatenate([original, genome.with_genes(original, values)])


async def _design(request: Request) -> _Design:
    try:
        return _Design.model_validate_json(await request.body.read_whole("A design", _MAX_DESIGN_BYTES))
    except ValidationError as error:
        raise not_valid("design", error) from None


async def _preview(request: Request) -> Response:
    design, world = await _design(request), await request.ask(lambda session: session.run.simulation.world)
    original, designed = design.genomes(world.members(design.species))
    arena = make_arena(type(world), world.params, {})
    describe = partial(descent.describe_design, arena, design.species, original, designed, _is_safe(request))
    return json_response(await request.in_background(describe))


async def _release(request: Request) -> Response:
    """Into the present, whatever moment is on show."""
    count = whole_number("The number to release", request.query.get("count", "1"), 1, MAX_RELEASE)
    design, room = await _design(request), request.room

    def release(session: Session) -> None:
        world = session.run.simulation.world
        room.require_not_held()
        room.require_space(for_run=False)
        genomes = design.genomes(world.members(design.species))[1:].tolist()
        event = Release(species=design.species, genomes=genomes, count=count)
        if session.past:
            session.return_to_present()
        session.intervene(event)
        room.tabs.notify(f"{in_words(event, world)} at tick {world.tick:,}.")

    await request.ask(release)
    return Response(b"Released.")


async def _descendants(request: Request) -> Response:
    def has_releases(session: Session) -> bool:
        return any(isinstance(event, Release) for event in session.shown.events)

    return json_response(await request.read(analyses.descendants) if await request.ask(has_releases) else [])


async def _distribution(request: Request) -> Response:
    species, width = request.query.get("species", ""), _width(request)

    def describe(session: Session) -> dict[str, Any]:
        shown, past = session.shown, session.shown.past_genomes()
        if not shown.world.members(species).genome.names:
            raise InputError(f"No gene of {species} has a name, and only named genes have distributions.")
        known = _DISTRIBUTIONS.setdefault(shown, {})
        if species not in known:
            known[species] = Distributions(past, species)
        is_whole = known[species].catch_up(past, _COUNTING_SECONDS)
        gene = request.query.get("gene")
        return (
            descent.describe_distribution(known[species].genes(shown.world), gene, width) if is_whole else {}
        )

    return json_response(await request.ask(describe))


ROUTES = [
    Route("GET", "/api/ancestors", _ancestors),
    Route("GET", "/api/ancestors/{id}/findings", while_open(_findings)),
    Route("GET", "/api/ancestors/{id}/picture", while_open(_picture)),
    Route("GET", "/api/ancestors/{id}/member", while_open(_ancestor)),
    Route("GET", "/api/designs/specimen", _specimen),
    Route("POST", "/api/designs/preview", _preview),
    Route("POST", "/api/designs/release", _release),
    Route("GET", "/api/designs/descendants", while_open(_descendants)),
    Route("GET", "/api/distribution", while_open(_distribution)),
]
