"""Runs that are made twice, as installed and in a published page. It imports nothing but Evolarium."""

import base64
import contextlib
import hashlib
import json
import random
import tempfile
from pathlib import Path

from evolarium.engine.model.params import parameters
from evolarium.errors import EvolariumError, InputError
from evolarium.evidence.cases import take_case
from evolarium.evidence.requests import choose_assays
from evolarium.evidence.sampling import arena_of, sample_of, score_and_meet
from evolarium.evidence.verify import verify_case
from evolarium.jobs.tasks import TaskRunner
from evolarium.plugins.registry import find_world
from evolarium.published import check_world
from evolarium.publishing.variations import choices_of, edges_of
from evolarium.runs.events import DropFood, Kill, Press, Release, Select
from evolarium.runs.simulation import Simulation
from evolarium.scene.controls import Action
from evolarium.settings.settings import make_settings
from evolarium.storage.archive import read_archive
from evolarium.tracing.choice import typical_of_species
from evolarium.tracing.document import document
from evolarium.tracing.trace import findings_of, subject_of
from evolarium.viewer.modes.challenge import Challenge
from evolarium.viewer.payloads.describe import challenges_of, describe_individual
from evolarium.viewer.payloads.responses import responses

ROUNDS = 4
"""A history has so many stretches of ticks, each followed by interventions."""
_LONGEST_GENERATION = 30_000


def _random_value(parameter, chance):
    if options := choices_of(parameter):
        return chance.choice(options)
    if chance.random() < 0.4:
        return chance.choice(edges_of(parameter))
    value = parameter.value * chance.uniform(0.5, 2)
    value = min(value, value if parameter.high is None else parameter.high)
    return parameter.kind(max(value, value if parameter.low is None else parameter.low))


def random_case(world, seed, ticks):
    """Any preset, every switch and choice drawn afresh, and a third of the numbers moved, some to an edge."""
    world_type, chance = find_world(world), random.Random(f"{world} {seed}")
    while True:
        params = {
            parameter.key: _random_value(parameter, chance)
            for parameter in parameters(world_type.params_type())
            if choices_of(parameter) or chance.random() < 1 / 3
        }
        params["scale"] = chance.choice([0.1, 0.3, 1])
        case = {"world": world, "seed": seed, "preset": chance.choice([None, *world_type.presets])}
        with contextlib.suppress(InputError):
            _start(case | {"params": params})
            return case | {"params": params, "ticks": ticks}


def _start(case):
    given = {key: case.get(key) for key in ("seed", "preset", "params")}
    return Simulation.start(make_settings(find_world(case["world"]), **given), threads=1)


def _interfere(simulation, chance):
    world = simulation.world
    events = [DropFood(x=chance.random(), y=chance.random())]
    for name, members in world.species.items():
        if members:
            row = chance.randrange(len(members))
            victim, genomes = int(members.id[row]), members.inherited([row]).tolist()
            events += [Select(id=victim), Release(species=name, genomes=genomes, count=3), Kill(id=victim)]
    events += [Press(key=key.key) for key in world.keys if isinstance(key, Action) and chance.random() < 0.3]
    for event in events:
        with contextlib.suppress(InputError):
            simulation.intervene(event)
    if live := [one for one in parameters(world.params) if one.live]:
        parameter = chance.choice(live)
        with contextlib.suppress(InputError):
            simulation.change({parameter.key: _random_value(parameter, chance)})


def _hash(values):
    return f"{values.dtype.str} {values.shape} {hashlib.sha256(values.tobytes()).hexdigest()[:16]}"


def _look(simulation):
    """All that the viewer does with arenas. Their pictures may round otherwise, so only scores are kept."""
    world, scores = simulation.world, {}
    for members in filter(None, world.species.values()):
        describe_individual(world, int(members.id[-1]))
        responses(world, int(members.id[-1]))
    for assay in world.assays:
        if len(genomes := sample_of(world, assay)[1]):
            scores[assay.name] = repr(score_and_meet(assay, genomes, arena_of(world))[0])
    for offer in challenges_of(world):
        with contextlib.suppress(InputError):
            Challenge(simulation, offer["species"], offer["assay"], None).step((0, 1))
    return scores


def history(case):
    """Digests on the way, every array of the saved run, and the assays' scores."""
    simulation, chance, found = _start(case), random.Random(case["seed"]), {"digests": []}
    try:
        for _ in range(ROUNDS):
            simulation.step(case["ticks"] // ROUNDS)
            _interfere(simulation, chance)
            found["digests"].append(simulation.step().digest())
        while simulation.generation == 0 and simulation.tick < _LONGEST_GENERATION:  # For its births.
            simulation.step(500)
        found["scores"] = _look(simulation)
    except EvolariumError as error:
        return found | {"error": str(error)}
    species = simulation.world.species.values()
    return found | {
        "births": sum(members.births for members in species),
        "deaths": sum(members.deaths for members in species),
        "events": len(simulation.events),
        "saved": {name: _hash(values) for name, values in simulation.to_archive().arrays.items()},
    }


def differences(one, other):
    """The keys at which two results of `history` differ."""
    one, other = (found | found.get("saved", {}) | {"saved": None} for found in (one, other))
    return sorted(key for key in one | other if one.get(key) != other.get(key))


def verdict(case):
    simulation = _start(case).step(case["ticks"])
    assays = choose_assays(type(simulation.world))
    return json.dumps(verify_case(take_case(simulation, assays), TaskRunner()))


def trace(case):
    simulation = _start(case).step(case["ticks"])
    subject = subject_of(simulation, typical_of_species(simulation.world, None))
    return json.dumps(document(subject, findings_of(subject, TaskRunner())))


def go_on(case, saved=None):
    """A stretch of a run, from its start or from a .evo file in base64. Gives the new file and the digest."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.evo")
        if saved:
            path.write_bytes(base64.b64decode(saved))
        simulation = Simulation.from_archive(read_archive(path)) if saved else _start(case)
        _interfere(simulation.step(case["ticks"]), random.Random(simulation.tick))
        simulation.save(path)
        return [base64.b64encode(path.read_bytes()).decode(), simulation.digest()]


def travels_unchanged(call_in_page, case):
    """Whether a run that goes from the page to the installed program and back is one that never left."""
    stayed = None
    for _ in range(3):
        stayed, expected = go_on(case, stayed)
    travelled, _ = go_on(case, call_in_page(go_on, case)[0])
    return call_in_page(go_on, case, travelled)[1] == expected


def notice(world):
    return check_world(find_world(world))
