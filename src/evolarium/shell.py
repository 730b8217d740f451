"""Commands for people to paste into whichever shell they have."""

import re
import shlex
import subprocess
import sys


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
