"""Runs in Pyodide, whose Python may not be the publisher's. Packs files as `archives.pack` does.

Sources become bytecode. The result is the archive in base64.
"""

import base64
import importlib.util
import json
import marshal
from importlib import import_module
from pathlib import Path

UNCHECKED_HEADER = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def make_archive() -> str:
    job, files = json.loads(Path("/work/job.json").read_bytes()), {}
    for path, text, optimize in job["files"]:
        contents = base64.b64decode(text)
        if optimize is None:
            files[path] = contents
        else:
            code = compile(contents, path, "exec", dont_inherit=True, optimize=optimize)
            files[path + "c"] = UNCHECKED_HEADER + marshal.dumps(code)
    listing = json.dumps({path: len(contents) for path, contents in files.items()}).encode()
    archive = len(listing).to_bytes(4, "little") + listing + b"".join(files.values())
    if job["in_zstd"]:
        archive = import_module("compression.zstd").compress(archive, 19)
    return json.dumps(base64.b64encode(archive).decode())


make_archive()
