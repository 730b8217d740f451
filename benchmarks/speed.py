"""Prints each speed target beside what this machine does. Run it on an otherwise idle machine.

python benchmarks/speed.py [default] [large] [threads] [million] [memory] [start] [peers] [scaling]
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

import cases
from yardstick import LARGE, SMALL

WORLDS = ("strangeworld", "fishtank", "gravitoids")
REPEATS = 7


@cache
def apart(case: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(case, *arguments).result()


def row(label: str, measured: str, target: str = "", is_met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[is_met]
    print(f"{label:<44}{measured:<44}{target:<16}{verdict}", flush=True)


def rate_row(label: str, figures: dict[str, Any], target: float | None = None) -> None:
    measured = (
        f"{figures['rate/Y']:.2f} Y ({figures['rate'] / 1e6:.2f} M/s; Y = {figures['Y'] / 1e6:.2f} M/s)"
    )
    row(label, measured, *((f"{target:g} Y", figures["rate/Y"] >= target) if target else ()))
    phases = ", ".join(f"{name} {share:.0%}" for name, share in figures["phases"].items() if share >= 0.005)
    print(
        f"    {figures['individuals']:,} individuals, peak {figures['megabytes']:.0f} MB; {phases}",
        flush=True,
    )


def default() -> None:
    rate_row("strangeworld, evolved, recording", apart(cases.default_size, "strangeworld", REPEATS), 1.5)
    rate_row("fishtank, evolved, recording", apart(cases.default_size, "fishtank", REPEATS), 1.2)
    rate_row("gravitoids, 30 generations, recording", apart(cases.generations, "gravitoids", REPEATS), 5)
    for label, case, target in (("large", LARGE, 3), ("small", SMALL, None)):
        figures = cases.flock(case, REPEATS)
        rate_row(f"flock, {label} case", figures, target)
        print("    mean final polarisation {:.3f}; in C {:.3f}".format(*figures["polarisation"]))


def large() -> None:
    for name in WORLDS[:2]:
        figures = apart(cases.large, name, 100_000, REPEATS)
        rate_row(f"{name} at 100,000", figures)
        share = figures["rate/Y"] / apart(cases.default_size, name, REPEATS)["rate/Y"]
        row("  share of its default rate", f"{share:.2f}", "0.7", share >= 0.7)


def threads() -> None:
    for name in WORLDS[:2]:
        figures = apart(cases.two_threads, name, 100_000, 3 * REPEATS)
        gain, is_same = figures["gain"], figures["is_same"]
        measured = f"{gain:.2f} times one, {'the same' if is_same else 'ANOTHER'} digest"
        row(f"{name} at 100,000, two threads", measured, "1.6 times", gain >= 1.6 and is_same)
        phases = (
            f"{name} {share:.0%} × {gain:.2f}"
            for name, (share, gain) in figures["phases"].items()
            if share >= 0.005
        )
        print("    share of one thread's tick × gain: " + ", ".join(phases))
        row("  two separate runs at once", f"{figures['ceiling']:.2f} times one")


def million() -> None:
    figures = apart(cases.large, "strangeworld", 1_000_000, 3)
    rate_row("strangeworld at 1,000,000", figures)
    ticks = figures["two"] / figures["individuals"]
    row("  two threads", f"{ticks:.1f} ticks a second", "1", ticks >= 1)
    row(
        "  peak memory, checkpoints included",
        f"{figures['megabytes']:.0f} MB",
        "2500 MB",
        figures["megabytes"] < 2500,
    )


def memory() -> None:
    for name, ticks in zip(WORLDS, (4000, 20_000, 400_000), strict=True):
        apart(cases.memory, name, ticks // 2)  # Compiling takes memory too.
        short, long = apart(cases.memory, name, ticks), apart(cases.memory, name, 10 * ticks)
        measured = f"{short:.0f} MB, then {long:.0f} MB: {long / short - 1:+.1%}"
        row(f"{name}, {ticks:,} ticks and ten times", measured, "within 10%", long < 1.1 * short)


def _seconds(*arguments: str, cache_folder: str | None = None) -> float:
    environment = os.environ | ({"EVOLARIUM_CACHE": cache_folder} if cache_folder else {})
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        command = [sys.executable, "-m", "evolarium", *arguments]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - began


def start() -> None:
    """Whole commands, from the interpreter's start to its exit."""
    seconds = statistics.median(_seconds("--help") for _ in range(REPEATS))
    row("--help", f"{seconds:.2f} s", "0.4 s", seconds <= 0.4)
    for name in WORLDS:
        with tempfile.TemporaryDirectory() as folder:
            cold, *warm = (
                _seconds("run", name, "--ticks=1", "--seed=1", cache_folder=folder) for _ in range(4)
            )
        row(f"run {name} --ticks 1, cold cache", f"{cold:.1f} s", "15 s", cold <= 15)
        row("  warm cache", f"{statistics.median(warm):.2f} s", "2 s", statistics.median(warm) <= 2)


def peers() -> None:
    if figures := apart(cases.mesa, 3):
        row(
            f"Mesa {figures['version']}, its boids example",
            f"{figures['rate/Y']:.4f} Y ({figures['rate']:,.0f}/s)",
        )
    else:
        row("Mesa", "not installed")


def scaling() -> None:
    print("Nanoseconds for an individual's tick, on one thread: spread out / in 1/100 of the area")
    for name in ("flock", *WORLDS[:2]):
        for size in (1000, 10_000, 100_000, 1_000_000):
            figures = apart(cases.large, name, size, REPEATS if size == 100_000 else 3)
            row(f"{name} at {size:,}", f"{1e9 / figures['rate']:,.0f} / {1e9 / figures['crowded']:,.0f}")


if __name__ == "__main__":
    sections = {
        section.__name__: section
        for section in (default, large, threads, million, memory, start, peers, scaling)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="all of them by default")
    chosen = parser.parse_args().sections or list(sections)
    if strangers := set(chosen) - set(sections):
        parser.error(f"unknown section {strangers.pop()!r}; choose from {', '.join(sections)}")
    row("Case", "Measured", "Target")
    for section in chosen:
        sections[section]()
