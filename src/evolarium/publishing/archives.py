"""The files of a page's Python, as bytecode, in archives that `static/boot.js` unpacks."""

import base64
import contextlib
import gzip
import hashlib
import io
import json
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock

from evolarium.compiler.cache_folder import cache_folder
from evolarium.errors import InputError
from evolarium.publishing import runtime
from evolarium.publishing.node import STATIC, python_script, run_in_node
from evolarium.storage.files import writing
from evolarium.viewer.assets import plotly_script

Files = Mapping[str, bytes]

_STANDARD_LIBRARY = f"/lib/python{runtime.PYTHON_VERSION}"
SITE_PACKAGES = f"{_STANDARD_LIBRARY}/site-packages"
_AS_WRITTEN, _WITHOUT_DOCSTRINGS = 0, 2
"""Python's levels of optimisation."""
_MAKE_ARCHIVE = STATIC / "make_archive.py"
_STAND_IN_FOR_SOURCES = f"{SITE_PACKAGES}/evolarium/_sources.py"
_ONLY_DOCSTRINGS = "numpy/_core/_add_newdocs"

# Every byte is waited for, so these go: terminals, servers, debuggers, tests and rare encodings.
_UNUSED_STANDARD_MODULES = re.compile(
    r"(_pyrepl|xml|xmlrpc|unittest|http|wsgiref|sqlite3|dbm|multiprocessing|ctypes/macholib|email/mime"
    r"|concurrent/interpreters|site-packages)/"
    r"|(pdb|bdb|doctest|pydoc|_pyio|_pydatetime|pickletools|imaplib|mailbox|smtplib|poplib|ftplib|optparse"
    r"|plistlib|trace|tarfile|profile|cProfile|pstats|socketserver|modulefinder|compileall|pyclbr|tabnanny"
    r"|wave|_osx_support|_android_support|_aix_support|tracemalloc|logging/(config|handlers)"
    r"|urllib/(request|robotparser)|asyncio/(windows_\w+|proactor_events|tools|__main__))\.py"
    r"|encodings/(?!__init__|aliases|ascii|utf_|latin_1|cp437|cp1252|idna|punycode|\w*unicode_escape)"
)
_UNUSED_LIBRARY_FILES = re.compile(
    r"/tests/|_tests\.|\.dist-info/|numpy/(f2py|testing|typing/mypy|_pyinstaller|conftest|random/_examples)"
    r"|numpy/(linalg/lapack_lite|fft|polynomial|ma/(mrecords|testutils)|lib/recfunctions)|pydantic/(v1|mypy)"
)
_UNUSED_OWN_FILES = re.compile(
    r"evolarium/(cli|classroom|sweeps|reports|viewer/(http|hosting)|compiler/(numba_backend|wasm_compiler))/"
    r"|/static/|/templates/|/__pycache__/|/\."
)


def pack(files: Files) -> bytes:
    listing = json.dumps({path: len(contents) for path, contents in files.items()}).encode()
    return len(listing).to_bytes(4, "little") + listing + b"".join(files.values())


def unpack(archive: bytes) -> dict[str, bytes]:
    reader = io.BytesIO(archive)
    sizes = json.loads(reader.read(int.from_bytes(reader.read(4), "little")))
    return {path: reader.read(size) for path, size in sizes.items()}


def compress(contents: bytes) -> bytes:
    return gzip.compress(contents, mtime=0)


def runtime_parts() -> dict[str, bytes]:
    """The parts that are the same in every page, compressed."""
    pyodide = runtime.pyodide_files()
    pins = repr((runtime.PYODIDE, runtime.WHEELS)).encode()
    return {
        "worker": compress(python_script("worker.js", pyodide).encode()),
        "python": cached("python", pins, lambda: pyodide["pyodide.asm.wasm"]),
        "standard-library": cached("standard-library", pins, lambda: _standard_library(pyodide)),
        "libraries": cached("libraries", pins, _libraries),
    }


def _standard_library(pyodide: Files) -> bytes:
    with zipfile.ZipFile(io.BytesIO(pyodide["python_stdlib.zip"])) as archive:
        names = [name for name in archive.namelist() if not _UNUSED_STANDARD_MODULES.match(name)]
        sources = {
            f"{_STANDARD_LIBRARY}/{name}": archive.read(name) for name in names if name.endswith(".py")
        }
    # Pyodide reads its own docstrings as it starts.
    return _compiled(sources, lambda path: _AS_WRITTEN if "pyodide/" in path else _WITHOUT_DOCSTRINGS)


def _libraries() -> bytes:
    files = {
        f"{SITE_PACKAGES}/{name}": b"" if _ONLY_DOCSTRINGS in name else contents
        for pin in runtime.WHEELS
        for name, contents in runtime.wheel_files(pin)
        if name.endswith((".py", ".so")) and not _UNUSED_LIBRARY_FILES.search(name)
    }
    return _compiled(files, lambda path: _WITHOUT_DOCSTRINGS, in_zstd=True)


def package_part(packages: set[str]) -> bytes:
    """Evolarium, and the installed packages of other people's worlds, with their data."""
    files: dict[str, bytes] = {}
    for package in sorted(packages):
        files |= _package_files(package)
    # `plugins/fingerprint.py` tells versions of Evolarium apart by whatever sources it finds.
    sources = {path: contents for path, contents in files.items() if path.endswith(".py")}
    files[_STAND_IN_FOR_SOURCES] = b"# " + hashlib.sha256(pack(sources)).hexdigest().encode()

    def optimize(path: str) -> int | None:
        return None if path == _STAND_IN_FOR_SOURCES else _AS_WRITTEN

    return cached("evolarium", pack(files), lambda: _compiled(files, optimize, in_zstd=True))


def plotly_part() -> bytes:
    """An archive of that one script."""
    files = {f"/{plotly_script().name}": plotly_script().read_bytes()}
    return cached("plotly", pack(files), lambda: _compiled(files, lambda path: None, in_zstd=True))


def _package_files(package: str) -> dict[str, bytes]:
    home = Path(str(sys.modules[package].__file__))
    root = home.parent.parent if home.stem == "__init__" else home.parent
    files = {}
    for path in sorted(home.parent.rglob("*")) if home.stem == "__init__" else [home]:
        name = path.relative_to(root).as_posix()
        if path.suffix in (".so", ".pyd"):
            raise InputError(f"The package {package} cannot be published: {path.name} is machine code.")
        if path.is_file() and not _UNUSED_OWN_FILES.search(name):
            files[f"{SITE_PACKAGES}/{name}"] = path.read_bytes()
    return files


def _compiled(files: Files, optimize: Callable[[str], int | None], *, in_zstd: bool = False) -> bytes:
    """An archive with bytecode in the place of each source for which `optimize` gives a level.

    Zstandard saves a quarter over gzip, but a page can undo it only once its Python has started.
    """
    listed = [
        (path, base64.b64encode(contents).decode(), optimize(path) if path.endswith(".py") else None)
        for path, contents in files.items()
    ]
    job = json.dumps({"files": listed, "in_zstd": in_zstd}).encode()
    return base64.b64decode(run_in_node(_MAKE_ARCHIVE.read_text(encoding="utf-8"), {"job.json": job}))


def cached(name: str, inputs: bytes, make: Callable[[], bytes]) -> bytes:
    """A part, compressed. It is made again when its inputs or this module change, or if it is damaged.

    A process that needs what another is making waits for it.
    """
    scripts = (Path(__file__), _MAKE_ARCHIVE)
    recipe = b"".join(script.read_bytes() for script in scripts)
    path = cache_folder() / "parts" / f"{name}-{hashlib.sha256(recipe + inputs).hexdigest()[:24]}"
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):  # A cache may be read-only, or have no locks.
            held.enter_context(FileLock(path.with_suffix(".lock")))
        try:
            gzip.decompress(part := path.read_bytes())
        except (OSError, EOFError, zlib.error):
            with writing(path, durable=False) as file:
                file.write(part := compress(make()))
    return part
