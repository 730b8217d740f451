"""Prints the answer to each case as a line of JSON, from the version that `check.py` has put on the path."""

import argparse
import json
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

import new_runs
import stored_class
import stored_files
from common import Case, command

CONTENTS = Path("contents.json")
"""What the release has. It decides the cases, so that a preset that has gone since is noticed."""


def cases() -> Iterator[Case]:
    release = json.loads(CONTENTS.read_text())
    yield from new_runs.cases(release["presets"])
    yield from stored_files.cases(release["presets"])
    if release["has_classroom"]:  # The first release had none, and could not rerun a report.
        yield Case("stored report", stored_files.stored_report, stored_files.write_report)
        yield Case("stored class", stored_class.stored_class, stored_class.write_class)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("source", type=Path, help="The version's checkout.")
    parser.add_argument("words", nargs="*", help="Only the cases whose names hold one of these.")
    parser.add_argument("--write", action="store_true", help="First write the files that a case opens.")
    parser.add_argument("--starting", default="", help="Only the cases whose names start so.")
    given = parser.parse_args()
    if given.write:
        presets = {world["name"]: list(world["presets"]) for world in command("worlds")["worlds"]}
        has_classroom = (given.source / "src/evolarium/classroom").exists()
        CONTENTS.write_text(json.dumps({"presets": presets, "has_classroom": has_classroom}))
    sys.path.append(str(given.source / "tests"))
    for case in cases():
        if case.name.startswith(given.starting) and any(word in case.name for word in given.words or [""]):
            try:
                if given.write and case.write:
                    case.write()
                answer = case.answer()
            except Exception:
                answer = {"error": traceback.format_exc(-4)}
            print(json.dumps([case.name, answer]), flush=True)


if __name__ == "__main__":
    main()
