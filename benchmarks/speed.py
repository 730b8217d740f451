"""Prints each speed target beside what this machine does, and exits with 1 on a miss. Run it alone.

python benchmarks/speed.py [--repeats N] [SECTION ...]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import peers as frameworks
from commands import ROOT, Stretch, rate, release, run, sources, timed, working_tree
from yardstick import LARGE, SMALL, run_yardstick

from evolarium.worlds.origins import Origins

RELEASED_WORLDS = ("strangeworld", "fishtank", "gravitoids")
NO_WORSE = 0.95
missed: list[str] = []


def row(label: str, measured: str, target: str = "", is_met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[is_met]
    print(f"{label:<36}{measured:<64}{target:<12}{verdict}", flush=True)
    if is_met is False:
        missed.append(label)


def ratio_row(label: str, ratios: list[float], target: float, more: str = "", is_right: bool = True) -> None:
    measured = f"{median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f}){more}"
    row(
        label,
        measured if is_right else "ANOTHER DIGEST",
        f"{target:g}",
        is_right and median(ratios) >= target,
    )


def profile(stretch: Stretch) -> None:
    command = [sys.executable, Path(__file__).with_name("phases.py"), stretch.world, str(stretch.long)]
    print("    " + subprocess.check_output([*command, *stretch.settings], text=True), end="", flush=True)


def against_release(label: str, stretch: Stretch, repeats: int, released: Stretch | None = None) -> None:
    cases = (release(), released or stretch), (working_tree(), stretch)
    for case in cases:
        run(*case, min(stretch.short, 4000))  # It compiles.
    turns = [(rate(*cases[0]), rate(*cases[1]), run_yardstick()[0]) for _ in range(repeats)]
    old, new, _ = turns[-1]
    in_y = median(new.agent_steps / y for _, new, y in turns)
    more = f", {in_y:.2f} Y, {new.individuals:,.0f} individuals"
    ratios = [new.agent_steps / old.agent_steps for old, new, _ in turns]
    ratio_row(label, ratios, NO_WORSE, more, old.digest == new.digest)
    memory = f"{new.megabytes:.0f} MB; the release {old.megabytes:.0f} MB"
    row("  peak memory", memory, f"{NO_WORSE:g}", old.megabytes / new.megabytes >= NO_WORSE)


def default(repeats: int) -> None:
    for stretch in (
        Stretch("strangeworld", 4000, 54_000),
        Stretch("fishtank", 10_000, 45_000),
        Stretch("gravitoids", 15_000, 1_500_000),
    ):
        against_release(str(stretch.world), stretch, repeats)
        profile(stretch)
    released, today = (Stretch(root / "examples" / "flock.py", 100, 30_000) for root in (sources(), ROOT))
    against_release("examples/flock.py", today, repeats, released)


def origins(repeats: int) -> None:
    stretch = Stretch("origins", 40_000, 60_000)
    against_release("origins", stretch, repeats)
    profile(stretch)
    changes = [f"{key}={str(value).lower()}" for key, value in Origins.presets["sexual"].params.items()]
    sexual = Stretch("origins", 40_000, 60_000, changes)
    run(working_tree(), sexual, 1000)
    turns = [(rate(working_tree(), stretch), rate(working_tree(), sexual)) for _ in range(repeats)]
    ratio_row(
        "  preset sexual, over the default", [two.agent_steps / one.agent_steps for one, two in turns], 0.75
    )


def small(repeats: int) -> None:
    for world in RELEASED_WORLDS[:2]:
        stretch = Stretch(world, 4000, 154_000, ["scale=0.1"])
        against_release(f"{world} at scale 0.1", stretch, repeats)
        profile(stretch)


def large(repeats: int) -> None:
    for stretch in (
        Stretch("strangeworld", 20, 170, ["scale=150"]),
        Stretch("fishtank", 20, 220, ["scale=250"]),
        Stretch("strangeworld", 2, 22, ["scale=1500"]),
    ):
        against_release(f"{stretch.world} at {stretch.settings[0]}", stretch, min(repeats, 3))


def threads(repeats: int) -> None:
    for stretch in (
        Stretch("strangeworld", 500, 3500, ["scale=20"]),
        Stretch("fishtank", 500, 3500, ["scale=25"]),
    ):
        run(working_tree(), stretch, 100, threads=2)
        turns = [[rate(working_tree(), stretch, count) for count in (1, 2)] for _ in range(repeats)]
        gains, (one, two) = [two.agent_steps / one.agent_steps for one, two in turns], turns[-1]
        more = f", {one.individuals:,.0f} individuals"
        ratio_row(f"{stretch.world}, two threads", gains, 1.4, more, one.digest == two.digest)


def verify(repeats: int) -> None:
    lengths = ("--ticks=4000", "--ticks=20000", "--generations=30")
    for world, length in zip(RELEASED_WORLDS, lengths, strict=True):
        with tempfile.TemporaryDirectory() as folder:
            timed(release(), "run", world, length, "--seed=1000", "--out", folder)
            turns = [
                [timed(package, "verify", folder).seconds for package in (release(), working_tree())]
                for _ in range(1 + min(repeats, 3))
            ][1:]  # The first turn compiles.
        seconds = f", {median(new for _, new in turns):.1f} s"
        ratio_row(f"verify {world}", [old / new for old, new in turns], NO_WORSE, seconds)


def start(repeats: int) -> None:
    def cold_and_warm(package: Path, world: str) -> list[float]:
        with tempfile.TemporaryDirectory() as cache:
            arguments = "run", world, "--ticks=100", "--seed=1"
            return [timed(package, *arguments, EVOLARIUM_CACHE=cache).seconds for _ in range(2)]

    row("--help", f"{median(timed(working_tree(), '--help').seconds for _ in range(repeats)):.2f} s")
    for world in RELEASED_WORLDS:
        turns = [
            (cold_and_warm(release(), world), cold_and_warm(working_tree(), world))
            for _ in range(min(repeats, 3))
        ]
        cold, warm = (median(new[case] for _, new in turns) for case in range(2))
        ratios = [old[0] / new[0] for old, new in turns]
        ratio_row(f"cold start of {world}", ratios, NO_WORSE, f", {cold:.1f} s; warm, {warm:.1f} s")


def memory(_: int) -> None:
    for world, ticks in zip(RELEASED_WORLDS, (4000, 20_000, 400_000), strict=True):
        stretch = Stretch(world, ticks, 10 * ticks)
        _, short, long = (
            run(working_tree(), stretch, length).megabytes for length in (ticks, ticks, 10 * ticks)
        )
        measured = f"{short:.0f} MB at {ticks:,} ticks, {long:.0f} MB at ten times as many"
        row(f"memory of {world}", measured, "within 10%", long < 1.1 * short)


def peers(repeats: int) -> None:
    for label, case in (("large", LARGE), ("small", SMALL)):
        row(f"flocking, {label} case", frameworks.flock(case, repeats))
    row("Mesa's boids, large case", frameworks.mesa(min(repeats, 3)))


if __name__ == "__main__":
    every = (default, origins, small, large, threads, verify, start, memory, peers)
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="all of them by default")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if strangers := set(options.sections) - set(sections):
        parser.error(f"unknown section {strangers.pop()!r}; choose from {', '.join(sections)}")
    row("Case", "Speed over the release's, or over one thread's (range)", "Target")
    for section in options.sections or sections:
        sections[section](options.repeats)
    sys.exit(bool(missed))
