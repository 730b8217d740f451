"""A trace as its JSON document, and in sentences."""

import textwrap
from itertools import groupby
from typing import Any

from evolarium.arenas.assays import Assay
from evolarium.engine.model.genome import Operator
from evolarium.evidence import phrases
from evolarium.evidence.phrases import capitalised, counted, figure
from evolarium.evidence.results import Document, paragraph
from evolarium.tracing.choice import named_genes
from evolarium.tracing.effects import ARENAS, Effect, Step
from evolarium.tracing.search import MOST_PROPOSED
from evolarium.tracing.trace import Findings, Subject

_MOST_PRINTED, _MOST_CHANGES_PRINTED, _MOST_KINDS = 30, 6, 8
_SMALLEST_P = 0.0001


def document(subject: Subject, findings: Findings) -> Document:
    assay = subject.assay
    values = {
        "world": subject.arena.world_type.name,
        "seed": subject.seed,
        "tick": subject.tick,
        "species": subject.line.species,
        "id": subject.line.ancestors[-1].id,
        "assay": assay and assay.name,
        "unit": assay and assay.unit,
        "higher_is_better": assay and assay.higher_is_better,
        "reaches_founder": subject.line.cut_short is None,
        "summary": summary(subject),
        "conclusion": conclusion(subject, findings),
        "notes": notes(subject, findings),
        "ancestors": [ancestor(subject, place, score) for place, score in enumerate(findings.scores)],
        "steps": steps(subject, findings),
    }
    return Document(values, _text(subject, findings, values))


def ancestor(subject: Subject, place: int, score: float | None) -> dict[str, Any]:
    one = subject.line.ancestors[place]
    return {
        "id": one.id,
        "born": one.born,
        "kind": subject.kinds[place],
        "role": subject.roles[place] or None,
        "origin": None if one.operator is None else one.operator.name.lower(),
        "other_parent": one.other_parent,
        "genes": named_genes(subject.genome, one.genes),
        "genome": one.genes.tolist(),
        "changes": [change.text for change in one.changes],
        "score": score,
    }


def steps(subject: Subject, findings: Findings) -> list[dict[str, Any]]:
    return [
        {
            "id": step.proposal.ancestor.id,
            "born": step.proposal.ancestor.born,
            "change": step.proposal.change.text,
            "with": step.effect.score,
            "without": step.effect.other_score,
            "effect": step.effect.size,
            "interval": list(step.effect.interval),
            "p_adjusted": step.effect.p_adjusted,
            "verdict": _verdict(step.effect),
            "undone": step.undone.size,
            "undone_interval": list(step.undone.interval),
            "undone_p_adjusted": step.undone.p_adjusted,
            "undone_verdict": _verdict(step.undone),
            "sentence": _sentence(step, subject.line.ancestors[-1].id, len(findings.steps)),
        }
        for step in findings.steps
    ]


def _verdict(effect: Effect) -> str:
    return "mattered" if effect.is_shown else "not shown"


def summary(subject: Subject) -> str:
    first, last = subject.line.ancestors[0], subject.line.ancestors[-1]
    name = f"No. {last.id}, {subject.who}," if subject.who else f"No. {last.id}"
    start = _first_ancestor(subject)
    if first is last:
        return f"{name} has no ancestor on record." if subject.line.cut_short else f"{name} is {start}."
    births, changes = len(subject.line.ancestors) - 1, sum(len(one.changes) for one in subject.line.ancestors)
    text = (
        f"{name} was born at tick {last.born:,}. Its line goes back {counted(births, 'birth')} to no. "
        f"{first.id}, {start}, and has {counted(changes, 'change')} of genes."
    )
    kinds = [kind for kind, _ in groupby(filter(None, subject.kinds))]
    if len(kinds) > _MOST_KINDS:
        kinds[_MOST_KINDS // 2 : -_MOST_KINDS // 2] = ["…"]
    return f"{text} Its kinds: {' → '.join(kinds)}." if len(kinds) > 1 else text


def _first_ancestor(subject: Subject) -> str:
    first = subject.line.ancestors[0]
    if subject.line.cut_short:
        return f"born at tick {first.born:,}"
    if first.operator is None:
        return f"one without parents from tick {first.born:,}"
    if first.operator is Operator.IMPORT:
        return f"one with given genes from tick {first.born:,}"
    return f"a founder from tick {first.born:,}" if first.born else "a founder"


def conclusion(subject: Subject, findings: Findings) -> str:
    assay, tested = subject.assay, len(findings.steps)
    if assay is None:
        return f"There is no assay for {subject.line.species}, so nothing tells which changes mattered."
    if not findings.is_scored:
        return f"The assay {assay.name} did not give a number for every ancestor, so no change was tested."
    if not any(one.changes for one in subject.line.ancestors):
        return "No gene has changed in this line, so there is nothing to test."
    scored = sum(score is not None for score in findings.scores)
    searched = (
        f"A search that scored {scored:,} of the line's {len(findings.scores):,} members in {assay.name}"
    )
    if not tested:
        return f"{searched} found no birth that clearly moved the score. No change is shown to have mattered."
    mattered = sum(step.effect.is_shown for step in findings.steps)
    result = f"{mattered} mattered" if mattered else "none is shown to have mattered"
    return f"{searched} proposed {counted(tested, 'change')}. Tested in {ARENAS} new arenas, {result}."


def notes(subject: Subject, findings: Findings) -> list[str]:
    found, ancestors = [], subject.line.ancestors
    if subject.line.cut_short:
        found.append(
            f"The line cannot be followed back beyond no. {ancestors[0].id}. {subject.line.cut_short}"
        )
    if matings := sum(one.other_parent is not None for one in ancestors):
        found.append(
            f"{counted(matings, 'birth')} in this line had two parents. It follows the one from which the "
            "child has fewer changes, or else smaller ones. A change there is a mutation or a gene from "
            "the other parent."
        )
    if not subject.has_selection:
        found.append("Selection is off in this run, so these genes had no effect on anybody's life.")
    if subject.assay and subject.assay.note:
        found.append(subject.assay.note)
    if findings.is_scored and any(one.changes for one in ancestors):
        limit = f"At most {MOST_PROPOSED} changes are tested, and others"
        others = limit if len(findings.steps) == MOST_PROPOSED else "Changes that were not tested"
        found.append(
            f"{others} may have mattered too. That a change moved the score does not show that selection "
            "spread it: that is what a verdict tests."
        )
    return found


def _sentence(step: Step, last: int, tests: int) -> str:
    (one, change, _), effect, undone = step.proposal, step.effect, step.undone
    scale = max(abs(score) for part in (effect, undone) for score in (part.score, part.other_score))
    moved = f"so it {'raised' if effect.size > 0 else 'lowered'} the score"
    text = (
        f"No. {one.id} was born at tick {one.born:,} with this change: {change.text}. It scores "
        f"{figure(effect.score, scale)} with it and {figure(effect.other_score, scale)} without, "
        f"{moved if effect.is_shown else 'which shows no effect'} ({_support(effect, scale, tests)})."
    )
    if one.id == last:
        return text
    if not step.can_be_undone:
        return f"{text} After later changes, it cannot be undone in no. {last}."
    scores = f"takes the score from {figure(undone.other_score, scale)} to {figure(undone.score, scale)}"
    outcome = scores if undone.is_shown else "has no clear effect"
    return f"{text} Undoing it in no. {last} {outcome} ({_support(undone, scale, tests)})."


def _support(effect: Effect, scale: float, tests: int) -> str:
    size = f"{'-' if effect.size < 0 else '+'}{phrases.difference(effect.size, scale)}"
    if effect.is_constant:
        return f"{size if effect.size else 'no difference'} in each of {ARENAS} arenas"
    p = f"< {_SMALLEST_P}" if effect.p_adjusted < _SMALLEST_P else f"= {phrases.chance(effect.p_adjusted)}"
    corrected = f", corrected for {tests} tests" if tests > 1 else ""
    return f"{size}, 95% interval {phrases.interval(effect.interval, scale)}; p {p}{corrected}"


def assay_title(subject: Subject, findings: Findings, assay: Assay) -> str:
    world_type = subject.arena.world_type
    against = phrases.opponents(world_type, assay, findings.met, f"the {{}} of tick {subject.tick:,}")
    return phrases.assay_title(world_type, assay, against)


def _text(subject: Subject, findings: Findings, values: dict[str, Any]) -> str:
    blocks = [
        f"{values['world']}, seed {subject.seed}, tick {subject.tick:,}",
        paragraph(values["summary"]),
        _listed_ancestors(values["ancestors"], {step["id"] for step in values["steps"]}),
    ]
    if subject.assay:
        blocks.append(paragraph(assay_title(subject, findings, subject.assay)))
    blocks.append(paragraph(values["conclusion"]))
    blocks += [
        f"{capitalised(step['verdict'])}: {step['change']}\n{paragraph(step['sentence'], '  ')}"
        for step in values["steps"]
    ]
    return "\n\n".join(blocks + [paragraph(note) for note in values["notes"]])


def _listed_ancestors(ancestors: list[dict[str, Any]], tested: set[int]) -> str:
    """Of a long line: its ends, the first of each kind, and those whose changes were tested."""
    lines, left_out = [], 0
    for before, one in zip([None, *ancestors], ancestors, strict=False):
        is_notable = (
            not before or one is ancestors[-1] or one["kind"] != before["kind"] or one["id"] in tested
        )
        if len(ancestors) > _MOST_PRINTED and not is_notable:
            left_out += 1
            continue
        if left_out:
            lines.append(f"  … {left_out:,} more")
        lines.append(textwrap.fill(_ancestor_text(one), 100, initial_indent="  ", subsequent_indent="      "))
        left_out = 0
    return "\n".join(lines)


def _ancestor_text(one: dict[str, Any]) -> str:
    score = None if one["score"] is None else f"score about {figure(one['score'])}"
    facts = ", ".join(
        filter(None, [f"No. {one['id']}", f"tick {one['born']:,}", one["kind"], one["role"], score])
    )
    changes = one["changes"][:_MOST_CHANGES_PRINTED]
    if more := len(one["changes"]) - len(changes):
        changes.append(f"and {more:,} more")
    return f"{facts}: {'; '.join(changes)}" if changes else facts
