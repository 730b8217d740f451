"""Runs in Pyodide, whose Python may not be the publisher's. Gives each source's bytecode, by its path."""

import base64
import importlib.util
import json
import marshal
from pathlib import Path

UNCHECKED_HEADER = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def compile_all() -> str:
    compiled = {}
    for path, (source, optimize) in json.loads(Path("/work/sources.json").read_bytes()).items():
        code = compile(base64.b64decode(source), path, "exec", dont_inherit=True, optimize=optimize)
        compiled[path] = base64.b64encode(UNCHECKED_HEADER + marshal.dumps(code)).decode()
    return json.dumps(compiled)


compile_all()
