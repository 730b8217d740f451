"""The board's two tables as CSV."""

from collections.abc import Mapping
from typing import Any

from evolarium.classroom.experiment import Experiment
from evolarium.classroom.gathering import Row, Table
from evolarium.classroom.run_summary import RunSummary
from evolarium.storage.csv_files import csv_bytes


def experiment_csv(
    experiment: Experiment, nicknames: Mapping[int, str], comparison: Mapping[str, Any] | None
) -> bytes:
    """A row for each run that was dealt. A score that was compared also comes as the common arena gave it."""
    names = [treatment.name for treatment in experiment.treatments]
    is_score = comparison and comparison.get("is_score")
    common = {
        (one[side], pair["seed"]): {f"{one['measure']}_in_common_arena": pair[side]}
        for one in (comparison["comparisons"] if comparison and is_score else ())
        for pair in one["by_seed"]
        for side in "ab"
    }
    rows = [
        {
            "pupil": nicknames.get(assignment.pupil or 0, ""),
            "treatment": names[assignment.treatment],
            "seed": assignment.seed,
            "status": experiment.status_of(assignment),
            "interfered": "yes" if assignment.interventions else "no",
            "digest": assignment.digest,
            **(assignment.measures or {}),
            **(
                common.get((names[assignment.treatment], assignment.seed), {}) if assignment.is_pooled else {}
            ),
        }
        for assignment in (*experiment.assignments, *experiment.set_aside)
    ]
    return csv_bytes(rows, ("pupil", "treatment", "seed", "status", "interfered", "digest"))


def gathered_csv(table: Table, nicknames: Mapping[int, str]) -> bytes:
    """A row for each run. The chosen measure comes first of the results, and the other measures last."""
    rows = [
        {"pupil": nicknames.get(row.pupil, ""), "run": row.name, "status": _status(row)}
        | (_results(row.summary) if row.summary else {})
        for row in table.rows
    ]
    first = ["pupil", "run", "status", "seed", "preset", "changed", "interfered", "tick"]
    return csv_bytes(rows, [*first, table.measure] if table.measure else first)


def _status(row: Row) -> str:
    if row.summary is None:
        return "failed" if row.failure else "not read"
    return "too short" if row.summary.is_short else "done"


def _results(summary: RunSummary) -> dict[str, Any]:
    changed = (
        f"{one.key} = {one.value}" + (f" from tick {one.since}" if one.since else "")
        for one in summary.settings
    )
    cells: dict[str, Any] = {
        "seed": summary.seed,
        "preset": summary.preset,
        "changed": ", ".join(changed),
        "interfered": "yes" if summary.interventions else "no",
        "tick": summary.tick,
    }
    if summary.generation is not None:
        cells["generation"] = summary.generation
    for test in summary.verdict.tests if summary.verdict else ():
        figures = test.model_dump(include={"verdict", "change", "p_adjusted", "evolved", "founders"})
        cells |= {f"{test.species}_{test.assay}_{name}": value for name, value in figures.items()}
    if summary.verdict and summary.verdict.notes:
        cells["verdict_notes"] = " ".join(summary.verdict.notes)
    if summary.trees:
        cells["living_kinds"] = len(summary.kinds)
        cells["kind_names"] = ", ".join(
            f"{kind.name} ({f'{kind.role}, ' if kind.role else ''}{kind.count})" for kind in summary.kinds
        )
    return cells | summary.measures | {"digest": summary.digest}
