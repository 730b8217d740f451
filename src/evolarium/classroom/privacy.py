"""Takes the laptop's folders, and advice for its terminal, out of whatever a pupil is told."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from evolarium.plugins.registry import plugin_of, usable_worlds

_FOLDERS = re.compile(r"""(?<![^\s"'(])(?:[A-Za-z]:)?[\\/](?:[^\\/\s"']+[\\/])+""")
"""Of any other absolute path. It cannot tell a space in a folder's name from the path's end."""
_COMMAND = re.compile(r"`evolarium\b|\bevolarium [a-z]+ |(?<![^\s`(])--[a-z]{2}")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z`-])")


def without_commands(text: str) -> str:
    """A pupil has no terminal, so sentences that name a command or an option are left out."""
    if not _COMMAND.search(text):
        return text
    kept = [sentence for sentence in _SENTENCE_END.split(text) if not _COMMAND.search(sentence)]
    return " ".join(kept) or "Please ask your teacher."


class PathHider:
    def __init__(self, own: Iterable[Path]) -> None:
        plugins = filter(None, map(plugin_of, usable_worlds()))
        folders = {*own, *(Path(plugin.filename).parent for plugin in plugins), Path(__file__).parents[2]}
        folders |= {Path.cwd(), Path.home(), *map(Path, (sys.prefix, sys.base_prefix, tempfile.gettempdir()))}
        texts = {str(form) for folder in folders for form in (folder, folder.resolve()) if form.name}
        choices = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
        self._known = re.compile(f"(?<![\\w.-])(?:{choices}){re.escape(os.sep)}")

    def in_document(self, text: str) -> str:
        """For a page with scripts in it, where much looks like a path that is none."""
        return self._known.sub("", text)

    def in_message(self, text: str) -> str:
        return _FOLDERS.sub("", self.in_document(text))
