"""What belongs beside the verdicts: what was done to the runs, and what their test cannot see."""

from collections.abc import Iterator, Sequence

from evolarium.evidence.cases import Circumstances, Flaw, SampleFacts
from evolarium.evidence.measuring import Measured
from evolarium.evidence.phrases import counted, listed, plural_of
from evolarium.evidence.results import GeneResult, TestResult
from evolarium.plugins.registry import WorldType

_TAKEN_OVER = 0.9
"""One founder's share of the genes scored."""
_MOST_NAMED = 5
_INTERVENTIONS = {
    "select": "hand-picked individual",
    "press": "key press",
    "kill": "kill",
    "drop_food": "drop of food",
    "release": "release",
    "change": "change of parameters",
}


def notes(
    world_type: WorldType, runs: Sequence[Measured], tests: Sequence[TestResult], genes: Sequence[GeneResult]
) -> list[str]:
    told = [note for run in runs for note in _on_run(world_type, run, len(runs))]
    told += _on_differences([run.circumstances for run in runs])
    told += _on_stops([run.circumstances for run in runs])
    samples: dict[str, list[SampleFacts]] = {}
    for in_each_run in zip(*([*run.assays, *run.genes] for run in runs), strict=True):
        samples.setdefault(in_each_run[0].sample.species, [scores.sample for scores in in_each_run])
    results: list[TestResult | GeneResult] = [*tests, *genes]
    undecided = {one["species"] for one in results if one["verdict"] == "not shown" and not one["reason"]}
    for species, own in samples.items():
        plural = plural_of(world_type, species)
        if rescues := sum(run.circumstances.rescues[species] for run in runs):
            told.append(f"The {plural} needed {counted(rescues, 'rescue')} to keep going.")
        told += _on_samples(plural, own)
        if species in undecided:
            told += _on_takeover(plural, own, any(run.circumstances.start_tick for run in runs))
    return list(dict.fromkeys(told))


def _on_run(world_type: WorldType, measured: Measured, runs: int) -> Iterator[str]:
    run = measured.circumstances
    name = "this run" if runs == 1 else f"the run with seed {run.seed}"
    if run.interventions:
        interventions = [
            counted(count, _INTERVENTIONS.get(event, event)) for event, count in run.interventions.items()
        ]
        yield (
            f"A person interfered with {name} ({listed(interventions)}), so some of what was selected may be "
            "their doing."
        )
    if run.rule_changes:
        yield (
            f"The world's code or rules changed at tick {listed([f'{tick:,}' for tick in run.rule_changes])} "
            f"of {name}. The genes are scored, and chance inheritance is made, under today's rules alone."
        )
    if not run.params["selection"]:
        yield (
            "Selection was switched off, so this is the control: “selected” should come up "
            "at most 1 time in 20."
        )
    if run.has_real_start:
        why = "Older births are no longer on record, so the" if run.is_trimmed else "The"
        is_linked = any(one.sample.has_linked_genes for one in [*measured.assays, *measured.genes])
        yield (
            f"{why} verdict covers ticks {run.start_tick:,} to {run.tick:,}, starting from the real genes of "
            f"that time. So p is about the mutations{'' if is_linked else ' and crossovers'} since then: it "
            "cannot see one line that was already there beating another."
        )
    elif run.imported:
        plurals = [plural_of(world_type, species) for species in run.imported]
        yield (
            f"The first {listed(plurals)} came from gene files. Chance starts from the same genomes, "
            "shuffled among the founders."
        )


def _on_differences(runs: Sequence[Circumstances]) -> Iterator[str]:
    if len({run.first_seed for run in runs}) < len(runs):
        yield (
            "These runs share a past. So the verdict and its interval hold for other replays from there, "
            "and say nothing of runs with another beginning."
        )
    keys = [key for run in runs[:1] for key in run.params if len({one.params[key] for one in runs}) > 1]
    if keys:
        named = keys if len(keys) <= _MOST_NAMED else [*keys[:_MOST_NAMED], "more"]
        yield (
            f"These runs differ in {listed(named)}. Each is scored under its own settings, and the verdict "
            "is on all of them together, not on each."
        )


def _on_stops(runs: Sequence[Circumstances]) -> Iterator[str]:
    stopped = [run for run in runs if run.stopped_at is not None]
    if len(runs) == len(stopped) == 1:
        yield (
            f"A rule stopped this run at tick {runs[0].stopped_at:,}, perhaps at a lucky moment. So the "
            f"verdict and all its figures are of a copy that ran on to tick {runs[0].tick:,}."
        )
    elif stopped:
        yield (
            f"A rule stopped {len(stopped)} of {len(runs)} runs, perhaps at lucky moments. So the verdict "
            "and all its figures are of copies that ran on to their full length."
        )


def _on_samples(plural: str, runs: Sequence[SampleFacts]) -> Iterator[str]:
    extinct, absent = (sum(run.flaw is flaw for run in runs) for flaw in (Flaw.EXTINCT, Flaw.ABSENT))
    if 0 < extinct < len(runs):
        yield (
            f"The {plural} died out in {extinct} of {len(runs)} runs. "
            "Those runs count too, with their last members."
        )
    if 0 < absent < len(runs):
        yield f"There were never any {plural} in {absent} of {len(runs)} runs, which are left out."
    if any(run.has_linked_genes for run in runs):
        yield (
            f"Some genes of the {plural} are linked, so chance keeps the real crossovers. Otherwise an idle "
            "gene would seem selected for travelling with a useful one."
        )
    if any(run.has_newcomers for run in runs):
        yield (
            f"Some {plural} were released among others. Chance shuffles genomes only among those that came "
            "together, so the verdict cannot see one such group beating another: `evolarium assay` can "
            "compare their gene files."
        )


def _on_takeover(plural: str, runs: Sequence[SampleFacts], is_later_span: bool) -> Iterator[str]:
    taken = sum(run.largest_share >= _TAKEN_OVER for run in runs)
    if 2 * taken > len(runs) and not is_later_span:
        where = "" if len(runs) == 1 else f" in {taken} of {len(runs)} runs"
        yield (
            f"The {plural} that were scored descend from one founder{where}, wholly or nearly. A whole try "
            "then rests on one line's luck, and with few genes the test gets weaker as a run goes on. "
            "Test more runs, not longer ones."
        )
