"""Work as bytes, with all of a user's world that a worker needs to do it."""

import io
import pickle
import sys
import threading
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import version
from types import FunctionType
from typing import Any, Generic

import cloudpickle

from evolarium.compiler.kernels import helper, is_helper, is_kernel, kernel
from evolarium.errors import EvolariumError
from evolarium.jobs.tasks import Result, Task
from evolarium.plugins import registry
from evolarium.plugins.user_errors import describe

_VERSION = version("evolarium")
_one_at_a_time = threading.Lock()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the plug-ins and worlds that it meets, and keeps a script's kernels kernels."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._loose_worlds = registry.loose_worlds()
        self.loose_modules = {world.__module__ for world in self._loose_worlds} & sys.modules.keys()
        self.plugins: dict[registry.Plugin, None] = {}
        self.worlds: list[Any] = []

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, type | FunctionType) and not is_kernel(value):
            return NotImplemented
        home = value.__module__
        if plugin := registry.plugin_of(value):
            self.plugins[plugin] = None
        if value in self._loose_worlds:
            self.worlds.append(value)
        if is_kernel(value):
            if home == "__main__" or home in self.loose_modules or "<locals>" in value.__qualname__:
                return kernel, (_twin(value.py_func),)
            return value.__qualname__
        reduced = super().reducer_override(value)
        if reduced is not NotImplemented and isinstance(value, FunctionType) and is_helper(value):
            return helper, (_twin(value),)
        return reduced


def _twin(function: FunctionType) -> FunctionType:
    """The function without what its decorator noted about it."""
    twin = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    twin.__qualname__ = function.__qualname__
    return twin


class Packed(Generic[Task, Result]):
    """A function that is packed only once, however many jobs it is given for."""

    def __init__(self, function: Callable[[Task], Result]) -> None:
        self._function, self.parcel = function, pack(function)

    def __call__(self, task: Task) -> Result:
        return self._function(task)


def pack(value: Any) -> bytes:
    """`value` with the text of the plug-ins it refers to. Classes of a script or notebook go whole."""
    if isinstance(value, Packed):
        return value.parcel
    contents = io.BytesIO()
    packer = _Packer(contents)
    with _one_at_a_time:
        unlisted = packer.loose_modules - cloudpickle.list_registry_pickle_by_value()
        for name in unlisted:
            cloudpickle.register_pickle_by_value(sys.modules[name])
        try:
            packer.dump(value)
            packer.dump(packer.worlds.copy())
        except (pickle.PicklingError, TypeError) as error:
            raise EvolariumError(
                f"The world cannot be sent to a worker: {error}. "
                "Keep it in a file of its own, and name that file."
            ) from None
        finally:
            for name in unlisted:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
    return pickle.dumps((_VERSION, list(packer.plugins), contents.getvalue()))


def unpack(parcel: bytes) -> Any:
    """The counterpart of `pack`. The worlds in the parcel are known by name afterwards."""
    packed_by, plugins, contents = pickle.loads(parcel)
    if packed_by != _VERSION:
        raise EvolariumError(
            f"A worker has Evolarium {_VERSION}, not {packed_by}. Install the same everywhere."
        )
    with _one_at_a_time:
        for plugin in plugins:
            registry.load_plugin(plugin)
        reader = pickle.Unpickler(io.BytesIO(contents))
        value = reader.load()
        for world_type in reader.load():
            registry.register(world_type)
    return value


_unpack_shared: Callable[[bytes], Callable[[Any], Any]] = lru_cache(maxsize=1)(unpack)


def perform(function: bytes, task: bytes) -> bytes:
    """What a worker does. The answer is a value and an error, one of which is None.

    With an empty task it only loads the function.
    """
    work = _unpack_shared(function)
    if not task:
        return pickle.dumps((None, None))
    argument = unpack(task)
    try:
        return cloudpickle.dumps((work(argument), None))  # type: ignore[no-any-return]
    except (Exception, SystemExit) as error:
        return pickle.dumps((None, describe(error)))
