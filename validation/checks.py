"""The command line that the worlds' long checks share."""

import sys
from collections.abc import Callable, Mapping


def run_checks(checks: Mapping[str, Callable[[], bool]], usage: str | None, *usual: str) -> int:
    """Those named on the command line, or else the `usual` ones, or all. Gives the exit status."""
    names = sys.argv[1:] or list(usual or checks)
    if not set(names) <= set(checks):
        print(usage, file=sys.stderr)
        return 2
    missed = [name for name in names if not checks[name]()]
    print(f"\nMissed: {', '.join(missed)}." if missed else "\nMet.")
    return 1 if missed else 0
