"""Runs a page's Python in Node.js, which comes with npm: to make bytecode, and to try what is published."""

import json
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evolarium.errors import EvolariumError
from evolarium.publishing import runtime

STATIC = Path(__file__).with_name("static")


def python_script(host: str, pyodide: Mapping[str, bytes]) -> str:
    """The script `host`, Pyodide's two modules and `boot.js`, as one classic script.

    A page on a disk can start a Worker from no other sort.
    """
    loader, glue = (pyodide[name].decode() for name in ("pyodide.mjs", "pyodide.asm.mjs"))
    loader = loader.partition("export{dt as loadPyodide")[0] + "return dt;"
    glue = glue.replace("export default", "return").replace("import.meta.url", '"file:///C:/pyodide/"')
    first, boot = ((STATIC / name).read_text(encoding="utf-8") for name in (host, "boot.js"))
    return (
        f'"use strict";\n{first}\nconst loadPyodide = (() => {{{loader}}})();\n'
        f"const createPyodideModule = (() => {{{glue}}})();\n{boot}"
    )


def run_in_node(code: str, given: Mapping[str, bytes], parts: Mapping[str, bytes] | None = None) -> Any:
    """Run Python code in the page that `parts` make up, or else in plain Pyodide.

    It finds the files of `given` in the folder /work. Its last expression is JSON, which is returned.
    """
    pyodide = runtime.pyodide_files()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {name: pyodide[name] for name in ("pyodide.asm.wasm", "python_stdlib.zip")}
        files |= {"main.mjs": python_script("node.js", pyodide).encode(), "code.py": code.encode()}
        files |= {f"work/{name}": contents for name, contents in given.items()}
        files |= {f"parts/{name}": contents for name, contents in (parts or {}).items()}
        for path, contents in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(contents)
        ended = subprocess.run(
            [runtime.program("node"), "main.mjs"], cwd=folder, capture_output=True, encoding="utf-8",
            errors="replace", stdin=subprocess.DEVNULL,
        )  # fmt: skip
        if ended.returncode:
            details = "\n".join(line[:300] for line in ended.stderr.strip().splitlines()[-25:])
            raise EvolariumError(f"The page's Python failed in Node.js:\n{details}")
        return json.loads((folder / "result.json").read_bytes())
