"""Finds the parts of a sweep that will have, or have had, no effect on its runs."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from evolarium.errors import shorten
from evolarium.settings.notices import unused_genes
from evolarium.sweeps.plan import SweepPlan
from evolarium.sweeps.results import Results

_MOST_SETTINGS = 50


def tell_of_unused_genes(plan: SweepPlan) -> None:
    sentences: dict[str, None] = {}
    for run in islice(plan.grid.fair_order(), min(plan.grid.settings, _MOST_SETTINGS)):
        if files := plan.case_of(run).gene_files:
            with contextlib.suppress(Exception):  # That run's own failure, which its row will tell.
                sentences |= dict.fromkeys(unused_genes(replace(plan.settings(run), gene_files=files)))
    for sentence in sentences:
        logging.getLogger("evolarium").warning(sentence)


def unreached_changes(results: Results) -> Iterator[str]:
    """A sentence for each scheduled change that came too late for some runs.

    That cannot be known beforehand where runs stop early, or where their length is in generations.
    """
    if not results.ok.any():
        return
    cases = results.description.get("cases") or [{}]
    ends_by_case = np.where(results.ok, results.measures["tick"], np.nan).reshape(len(cases), -1)
    for case, ends in zip(cases, ends_by_case, strict=True):
        schedule = case.get("schedule", results.description["schedule"])
        runs = f"runs of the case {shorten(case['name'])}" if case else "runs"
        for tick in dict.fromkeys(change["tick"] for change in schedule):
            if early := np.count_nonzero(ends <= tick):
                yield (
                    f"{early:,} of the {np.isfinite(ends).sum():,} {runs} ended before the change scheduled "
                    f"for tick {tick:,} could have any effect."
                )
