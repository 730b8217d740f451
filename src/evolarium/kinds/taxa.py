"""The record of the kinds that a species has had. A kind's id is its row."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from evolarium.arrays import Array
from evolarium.errors import InputError

NONE = -1
"""The parent of a founding kind, the last tick of a living one, and the kind of one not yet counted."""
MOST_DATES = 400
"""Numbers are kept for at most so many censuses, evenly spread over the run."""

_STEMS = (
    "Al Bel Cor Dor El Fen Gal Hel Is Jun Kel Lum Mir Nor Or Pel Quil Ros Sel Tam Ul Vel Wyn Xan Yar Zeph "
    "Brun Cal Drav Flor Grim"
)
_MIDDLES = "ar en it ov ul an es id om yr el"
_ENDINGS = "a us ia is on ax um"
_WHOLE = ("parent", "origin", "first_tick", "last_tick", "count", "peak", "colour", "name_number", "streak")
_ALWAYS_SAVED = (*_WHOLE, "first_means", "means", "history", "spacing")
_OF_MERGERS = {"mixing": 0, "merged_into": NONE}
"""Each with the value that it always has where there is one parent. It is saved only once it has another."""


class Origin(IntEnum):
    """How a kind began. The numbers are stored."""

    FOUNDED = 0
    SPLIT = 1
    SUCCEEDED = 2


class Taxa:
    """Columns with a row for each kind, and `history`, with the tick, kind and number of each count."""

    parent: Array
    origin: Array
    first_tick: Array
    last_tick: Array
    count: Array
    peak: Array
    colour: Array
    name_number: Array
    streak: Array
    """For how many censuses running it has looked like two kinds."""
    mixing: Array
    """For how many it has interbred with a larger one."""
    merged_into: Array

    def __init__(self, measures: tuple[str, ...]) -> None:
        self.measures = measures
        for name in (*_WHOLE, *_OF_MERGERS):
            setattr(self, name, np.empty(0, np.int64))
        self.first_means, self.means = np.empty((2, 0, len(measures)))
        """Of each of `measures`: when it began, and when it was last counted in numbers."""
        self.history = np.empty((0, 3), np.int64)
        self.spacing = np.zeros((), np.int64)
        """The ticks between the dates in `history`, or 0 while it has every census."""

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def living(self) -> Array:
        return np.flatnonzero(self.last_tick == NONE)

    def name(self, taxon: int) -> str:
        """The three lists have lengths with no common factor, so a name comes again only after all others."""
        parts = [words.split() for words in (_STEMS, _MIDDLES, _ENDINGS)]
        name = "".join(words[int(self.name_number[taxon]) % len(words)] for words in parts)
        rounds = taxon // (len(parts[0]) * len(parts[1]) * len(parts[2]))
        return f"{name} {rounds + 1}" if rounds else name

    def hex_colour(self, taxon: int) -> str:
        return f"#{int(self.colour[taxon]):06x}"

    def named(self, means: Array) -> dict[str, float]:
        return dict(zip(self.measures, means.tolist(), strict=True))

    def add(self, means: Array, **values: int) -> int:
        for name, value in (dict.fromkeys(_WHOLE, 0) | _OF_MERGERS | values).items():
            setattr(self, name, np.append(getattr(self, name), value))
        self.first_means, self.means = (np.vstack([old, means]) for old in (self.first_means, self.means))
        return len(self) - 1

    def note_counts(self, tick: int, every: int) -> None:
        spacing, living = max(every, int(self.spacing)), self.living
        if tick > MOST_DATES * spacing:
            spacing = self.spacing[()] = 2 * spacing
            self.history = self.history[self.history[:, 0] % spacing == 0]
        if tick % spacing == 0:
            rows = np.column_stack([np.full(len(living), tick), living, self.count[living]])
            self.history = np.concatenate([self.history, rows])

    def state(self) -> dict[str, Array]:
        in_use = [name for name, usual in _OF_MERGERS.items() if (getattr(self, name) != usual).any()]
        return {name: getattr(self, name) for name in (*_ALWAYS_SAVED, *in_use)}

    def restore(self, state: Mapping[str, Array]) -> None:
        unmerged = {name: np.full(state["parent"].shape, usual) for name, usual in _OF_MERGERS.items()}
        state = {**unmerged, **state}
        for name in (*_ALWAYS_SAVED, *_OF_MERGERS):
            empty = getattr(self, name)
            rows = state[name].shape[:1] if name == "history" else state["parent"].shape[: empty.ndim]
            if state[name].shape != (*rows, *empty.shape[1:]):
                raise InputError(f"The record of kinds has a {name} of shape {state[name].shape}.")
            setattr(self, name, state[name].astype(empty.dtype))
        is_tree = ((self.parent >= NONE) & (self.parent < np.arange(len(self)))).all()
        named = np.concatenate([self.history[:, 1], self.merged_into[self.merged_into != NONE]])
        if not (is_tree and np.isin(named, np.arange(len(self))).all()):
            raise InputError("The record of kinds names a kind that it does not have.")
