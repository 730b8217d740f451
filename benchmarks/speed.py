"""Prints each speed target beside what this machine does, and exits with 1 on a miss. Run it alone.

python benchmarks/speed.py [--repeats N] [SECTION ...]

Two threads are a known miss at about 10,000 individuals. docs/performance.md says what stays on one.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import peers as frameworks
from commands import ROOT, Stretch, Timed, rate, release, run, sources, timed, working_tree
from yardstick import LARGE, SMALL, run_yardstick

from evolarium.plugins.registry import world_names
from evolarium.worlds.origins import Origins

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
        measured if is_right else "ANOTHER RESULT",
        f"{target:g}",
        is_right and median(ratios) >= target,
    )


def profile(stretch: Stretch) -> None:
    command = [sys.executable, Path(__file__).with_name("phases.py"), stretch.world, str(stretch.long)]
    print("    " + subprocess.check_output([*command, *stretch.settings], text=True), end="", flush=True)


def against_release(
    label: str, stretch: Stretch, repeats: int, target: float = NO_WORSE, released: Stretch | None = None
) -> None:
    cases = (release(), released or stretch), (working_tree(), stretch)
    for case in cases:
        run(*case, min(stretch.short, 4000))  # It compiles.
    turns = [(rate(*cases[0]), rate(*cases[1]), run_yardstick()[0]) for _ in range(repeats)]
    old, new, _ = turns[-1]
    in_y = median(new.agent_steps / y for _, new, y in turns)
    more = f", {in_y:.2f} Y, {new.individuals:,.0f} individuals"
    ratios = [new.agent_steps / old.agent_steps for old, new, _ in turns]
    ratio_row(label, ratios, target, more, old.digest == new.digest)
    memory = f"{new.megabytes:.0f} MB; the release {old.megabytes:.0f} MB"
    row("  peak memory", memory, f"{NO_WORSE:g}", old.megabytes / new.megabytes >= NO_WORSE)


def default(repeats: int) -> None:
    for stretch, target in (
        (Stretch("strangeworld", 4000, 54_000), 1.15),
        (Stretch("fishtank", 10_000, 45_000), NO_WORSE),
        (Stretch("gravitoids", 15_000, 1_500_000), NO_WORSE),
    ):
        against_release(str(stretch.world), stretch, repeats, target)
        profile(stretch)
    released, today = (Stretch(root / "examples" / "flock.py", 100, 30_000) for root in (sources(), ROOT))
    against_release("examples/flock.py", today, repeats, released=released)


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
    for world, target in (("strangeworld", 1.2), ("fishtank", NO_WORSE)):
        stretch = Stretch(world, 4000, 154_000, ["scale=0.1"])
        against_release(f"{world} at scale 0.1", stretch, repeats, target)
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
        Stretch("strangeworld", 20, 220, ["scale=180"]),
        Stretch("fishtank", 20, 220, ["scale=180"]),
    ):
        run(working_tree(), stretch, 10, threads=2)
        turns = [[rate(working_tree(), stretch, count) for count in (1, 2)] for _ in range(repeats)]
        gains, (one, two) = [two.agent_steps / one.agent_steps for one, two in turns], turns[-1]
        more = f", {one.individuals:,.0f} individuals"
        ratio_row(f"{stretch.world}, two threads", gains, 1.4, more, one.digest == two.digest)


def verdicts_of(verified: Timed) -> list[tuple[str, str, str]]:
    return [(test["species"], test["assay"], test["verdict"]) for test in verified.printed["tests"]]


def verify(repeats: int) -> None:
    for world, length, target in (
        ("strangeworld", "--ticks=4000", 1.25),
        ("fishtank", "--ticks=20000", 3),
        ("gravitoids", "--generations=30", 1.25),
        ("origins", "--ticks=20000", 1.5),
    ):
        with tempfile.TemporaryDirectory() as folder:
            timed(release(), "run", world, length, "--seed=1000", "--out", folder)
            turns = [
                [timed(package, "verify", folder, "--json") for package in (release(), working_tree())]
                for _ in range(1 + min(repeats, 3))
            ][1:]  # The first turn compiles.
        ratios = [old.seconds / new.seconds for old, new in turns]
        seconds = f", {median(new.seconds for _, new in turns):.1f} s"
        is_same = all(verdicts_of(old) == verdicts_of(new) for old, new in turns)
        ratio_row(f"verify {world}", ratios, target, seconds, is_same)


def start(repeats: int) -> None:
    def cold_and_warm(package: Path, world: str) -> list[Timed]:
        with tempfile.TemporaryDirectory() as cache:
            arguments = "run", world, "--ticks=100", "--seed=1", "--json"
            return [timed(package, *arguments, EVOLARIUM_CACHE=cache) for _ in range(2)]

    row("--help", f"{median(timed(working_tree(), '--help').seconds for _ in range(repeats)):.2f} s")
    for world in world_names():
        turns = [
            (cold_and_warm(release(), world), cold_and_warm(working_tree(), world))
            for _ in range(min(repeats, 3))
        ]
        for case, (label, target) in enumerate((("cold", 2), ("warm", 1.4))):
            pairs = [(old[case], new[case]) for old, new in turns]
            ratios = [old.seconds / new.seconds for old, new in pairs]
            seconds = f", {median(new.seconds for _, new in pairs):.1f} s"
            is_same = all(old.printed["digest"] == new.printed["digest"] for old, new in pairs)
            ratio_row(f"{label} start of {world}", ratios, target, seconds, is_same)


def memory(_: int) -> None:
    for world, ticks in (("strangeworld", 4000), ("fishtank", 20_000), ("gravitoids", 400_000)):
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
