"""Pyodide and a page's wheels: pinned, got through the publisher's own npm and pip, and cached."""

import hashlib
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from evolarium.compiler.cache_folder import cache_folder
from evolarium.errors import EvolariumError, missing_extra
from evolarium.storage.files import writing

PYTHON_VERSION = "3.14"
_PLATFORM = "pyemscripten_2026_0_wasm32"
_COMPILED, _PURE = f"cp314-cp314-{_PLATFORM}", "py3-none-any"
_TIMEOUT_SECONDS = 900
_OLDEST_NODE = 18
_INSTALL_NODE = (
    f"Install Node.js {_OLDEST_NODE} or newer from https://nodejs.org, open a new terminal, and try again."
)


class Pin(NamedTuple):
    name: str
    version: str
    tag: str
    sha256: str

    @property
    def filename(self) -> str:
        return f"{self.name}-{self.version}-{self.tag}.whl" if self.tag else f"{self.name}-{self.version}.tgz"

    @property
    def path(self) -> Path:
        return cache_folder() / "runtime" / self.filename


# fmt: off
PYODIDE = Pin("pyodide", "314.0.7", "", "66b7949e5a0cba2250b586d7e368bf12fb482800748d182c4618254b685ffaa0")
WHEELS = (
    Pin("numpy", "2.6.0", _COMPILED, "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"),
    Pin("pydantic_core", "2.50.5", _COMPILED,
        "b2910ec0fa5aeb9bef70156f2b79f4783978fdcfaa7b2f1b5d1814458d2e79a1"),
    Pin("pydantic", "2.14.4", _PURE, "653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc"),
    Pin("annotated_types", "0.8.0", _PURE,
        "f072f4d804ea359e4eaf198b1af7a8b0943881a87f31bb764f8bf219bb9419e0"),
    Pin("typing_extensions", "4.16.0", _PURE,
        "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8"),
    Pin("typing_inspection", "0.4.5", _PURE,
        "bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39"),
    Pin("beautifulsoup4", "4.15.0", _PURE,
        "d6f88de62e1d4e38ecb1077eb9724cd0eff29d2a08ca16a401e9b9e93f117cf9"),
    Pin("soupsieve", "4.1.6", _PURE, "85558f511c7d71e6695637939f3ff5997d54100abeca44df0d02903fe9368808"),
    Pin("cloudpickle", "3.1.3", _PURE, "1654f4f18e416447210a63c5c25a135d65a292156aa5fa519dfa4baf7726dddb"),
    Pin("lazy_loader", "0.6", _PURE, "77253be3391b06124a0e16105bd663b6c54470af1a9ca8e1cf026f38d58ed056"),
    Pin("tomlkit", "0.15.3", _PURE, "a83ce6de3b648e68dd9b50aabadad749ba823eb58b1d026f3c0a283c4767a9c1"),
)
# fmt: on


def program(name: str) -> str:
    """The path of `node` or `npm`."""
    if found := shutil.which(name):
        return found
    raise EvolariumError(
        f"Publishing needs {name}, which comes with Node.js and was not found. {_INSTALL_NODE}"
    )


def require_node() -> None:
    asked = subprocess.run([program("node"), "--version"], capture_output=True, text=True, errors="replace")
    if (found := re.match(r"v(\d+)", asked.stdout)) and int(found[1]) < _OLDEST_NODE:
        raise EvolariumError(f"Publishing cannot use Node.js {found[1]}. {_INSTALL_NODE}")


def fetch() -> None:
    """Make sure that the cache holds every pinned file. It needs the network only for those that it lacks."""
    if not _is_cached(PYODIDE):
        package = f"{PYODIDE.name}@{PYODIDE.version}"
        _download([PYODIDE], "npm", [program("npm"), "pack", package, "--ignore-scripts"])
    if wheels := [pin for pin in WHEELS if not _is_cached(pin)]:
        if not find_spec("pip"):
            raise missing_extra("Publishing", "publish")
        command = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--no-input"]
        command += ["--no-deps", "--only-binary=:all:", "--platform", _PLATFORM]
        command += ["--python-version", PYTHON_VERSION, *(f"{pin.name}=={pin.version}" for pin in wheels)]
        _download(wheels, "pip", command)


def _is_cached(pin: Pin) -> bool:
    return _has_hash(pin.path, pin)


def _has_hash(path: Path, pin: Pin) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == pin.sha256


def _download(pins: Sequence[Pin], tool: str, command: Sequence[str]) -> None:
    names = ", ".join(f"{pin.name} {pin.version}" for pin in pins)
    with tempfile.TemporaryDirectory() as folder:
        try:
            subprocess.run(
                command, cwd=folder, check=True, capture_output=True, encoding="utf-8", errors="replace",
                stdin=subprocess.DEVNULL, timeout=_TIMEOUT_SECONDS,
            )  # fmt: skip
        except (subprocess.SubprocessError, OSError) as error:
            said = getattr(error, "stderr", None)
            details = "\n".join(said.strip().splitlines()[-6:]) if isinstance(said, str) else str(error)
            raise EvolariumError(
                f"{tool} could not download {names}. Publishing needs the network once: connect, or point "
                f"{tool} at a mirror, and try again. Nothing has been written. {tool} said:\n{details}"
            ) from None
        for pin in pins:
            if not _has_hash(downloaded := Path(folder, pin.filename), pin):
                raise EvolariumError(
                    f"What {tool} gave for {pin.filename} is not the file that Evolarium was tested with, so "
                    f"it is not used. Check which registry or mirror {tool} is set to, and try again."
                )
            with writing(pin.path, durable=False) as file:
                file.write(downloaded.read_bytes())


def pyodide_files() -> dict[str, bytes]:
    with tarfile.open(PYODIDE.path) as archive:
        members = ((member.name, archive.extractfile(member)) for member in archive)
        return {name.removeprefix("package/"): file.read() for name, file in members if file}


def wheel_files(pin: Pin) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(pin.path) as wheel:
        for name in wheel.namelist():
            if not name.endswith("/"):
                yield name, wheel.read(name)


def licences() -> str:
    """Those of all that a page holds."""
    texts = [(Path(__file__).parent / "static" / "licences.txt").read_text(encoding="utf-8")]
    for pin in WHEELS:
        for name, contents in wheel_files(pin):
            if ".dist-info/" in name and ("/licenses/" in name or "LICENSE" in name):
                texts.append(f"{'=' * 80}\n{name}\n{'=' * 80}\n{contents.decode()}")
    return "\n".join(texts)
