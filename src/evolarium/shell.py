"""What differs from shell to shell: how a command is quoted, and whether `~` is expanded."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path


def command_line(*words: object) -> str:
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w+=:./-]+", word):
        return word
    if not re.search(r'["$`!%\\]', word):  # Then sh, cmd and PowerShell all read double quotes alike.
        return f'"{word}"'
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # A leading space has it quoted, which keeps & and > from the shell.
    return '"' + subprocess.list2cmdline([" " + word])[2:]


def expand_home(path: str | Path) -> Path:
    """A `~` that names nobody's home is left as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
