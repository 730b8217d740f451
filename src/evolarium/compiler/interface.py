"""What the rest of the package asks of a back end, and the layouts in memory that both sides rely on."""

import hashlib
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Final, NamedTuple, Protocol, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

WIDTH: Final = 16
"""How many lanes there are."""
MOST_RESULTS: Final = 8
"""Words of room for what a kernel returns."""
LENGTH_SLOT: Final = 0
"""The slot of a record's table that holds the address of its length, which several records may share."""
ADDRESS_ATTRIBUTE: Final = "_record_address"
TYPE_ATTRIBUTE: Final = "_numba_type_"
"""Where Numba's dispatcher looks for the type of an object that it does not know."""


class Entry(NamedTuple):
    """A compiled kernel, as `intrinsics.invoke` takes it."""

    adapter: int
    address: int
    counts: int
    """How many whole numbers it returns, or 0 if it returns anything else."""


class Wanted(NamedTuple):
    """What `Backend.entry_of` is going to be asked."""

    kernel: Any
    argument_types: tuple[Hashable, ...]
    takes_rows: bool


class ArrayField(NamedTuple):
    """The type of a contiguous array in a record."""

    dtype: str
    dimensions: int
    is_writeable: bool


class RecordLayout(NamedTuple):
    """Each field of a record: its name, its type and its slots in the table. A number's type is a dtype."""

    label: str
    fields: "tuple[tuple[str, str | ArrayField | RecordLayout, tuple[int, ...]], ...]"

    @property
    def name(self) -> str:
        return f"{self.label}_{hashlib.sha256(repr(self.fields).encode()).hexdigest()[:12]}"


class Backend(Protocol):
    """A module that makes kernels callable."""

    IS_ENABLED: bool
    """False where kernels run as plain Python, for a debugger."""

    def numba_version(self) -> str:
        """The version that compiles the kernels, or compiled them."""

    def kernel(self, function: Function) -> Function:
        """The compiled form of a function. It keeps the plain one as `py_func`."""

    def helper(self, function: Function) -> Function:
        """Let kernels call a function."""

    def is_helper(self, function: Callable[..., Any]) -> bool: ...

    def intrinsic(self, function: Function) -> Function:
        """Give a function of `lanes.py` or `intrinsics.py` the meaning that its name has in kernels."""

    def record_type(self, layout: RecordLayout) -> Hashable: ...

    def type_of(self, value: Any) -> Hashable:
        """The type for which a kernel is compiled when it is given `value`."""

    def entry_of(self, kernel: Any, argument_types: tuple[Hashable, ...], takes_rows: bool) -> Entry:
        """A kernel for arguments of these types, which follow `start` and `stop` if it `takes_rows`.

        A number or a record is read from one address. A contiguous array is read from one for its data, and
        one for each of its extents.
        """

    def compile_ahead(self, wanted: Iterable[Wanted]) -> None:
        """Have another process begin on these, if enough have yet to be compiled. It does not wait."""

    def compile_all(self, wanted: Iterable[Wanted]) -> None:
        """Compile those that no other process has begun on, so that none waits while there is work to do."""
