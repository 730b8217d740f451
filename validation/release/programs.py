"""The programs of a release's manual and of its `examples`, as shell scripts for an empty folder."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path


def programs(source: Path) -> Iterator[tuple[str, str]]:
    """Each with its name."""
    for page in [source / "README.md", *sorted((source / "docs").rglob("*.md"))]:
        blocks = re.findall(r"^```(sh|python)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
        shell = "".join(code for language, code in blocks if language == "sh")
        python = "".join(code for language, code in blocks if language == "python")
        if blocks:
            yield f"manual {page.name}", shell + _in_python(python)
    examples = shlex.quote(str(source / "examples"))
    yield (
        "example famine.toml",
        f"evolarium sweep {examples}/famine.toml --out a\nevolarium report a -o a.html",
    )
    yield "example train.py", f"python {examples}/train.py --iterations 8 --ticks 500"
    cells = json.loads((source / "examples/verdict.ipynb").read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    yield "example verdict.ipynb", _in_python(code)


def _in_python(code: str) -> str:
    return f"printf %s {shlex.quote(code)} > example.python\npython example.python\n"
