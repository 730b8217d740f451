"""Whether the compiler is at work just now, for whoever has to explain a wait."""

from typing import Any, Literal

from numba.core import event

from evolarium.compiler.kernels import compile_clock


class _Compilations(event.Listener):  # type: ignore[misc]
    """Numba sends these only for what the cache does not hold."""

    under_way = 0

    def on_start(self, _: Any) -> None:
        self.under_way += 1

    def on_end(self, _: Any) -> None:
        self.under_way -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)


def compiler_activity() -> Literal["compiling", "loading"] | None:
    return "compiling" if _compilations.under_way > 0 else "loading" if compile_clock.busy else None
