"""Lays out the tree of life: time runs to the right, and each kind is a band as wide as its numbers.

A lane is a kind and those that succeeded it. The lanes alive at each tick are stacked in an order in which
no two cross, a new one curves out of its parent, and one that merges curves into the other.
"""

from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.kinds.classified import Classified
from evolarium.kinds.taxa import NONE, Origin, Taxa

_STEPS = 260
_CURVE_STEPS = 14
"""Over so many steps a branch leaves its parent, and the room of a dead one closes."""
_BLUR = np.array([1, 3, 5, 6, 5, 3, 1]) / 24
_THINNEST, _WIDEST_GAP = 2.0, 12.0


class Band(NamedTuple):
    """One kind's outline, in pixels from the top left."""

    taxon: int
    x: Array
    top: Array
    bottom: Array


def bands(members: Classified, tick: int, width: float, height: float) -> list[Band]:
    """In the order of drawing: a branch comes before the one that it grows out from under."""
    taxa, span = members.taxa, max(tick, 1)
    ticks, lane_of = np.linspace(0, span, _STEPS), _lanes(taxa)
    ends = np.where(taxa.last_tick == NONE, span, taxa.last_tick)
    order = _order(members, lane_of)
    numbers, out, back, room = np.zeros((4, len(order), _STEPS))
    for place, lane in enumerate(order):
        chain = np.flatnonzero(lane_of == lane)
        first, last = int(taxa.first_tick[lane]), int(ends[chain[-1]])
        numbers[place] = _numbers(taxa, chain, ticks, first, last)
        curve = _CURVE_STEPS * span / _STEPS
        leaving = np.clip(last - first, curve / 2, curve)  # A short life has to come out sooner.
        out[place] = _eased((ticks - first) / leaving) if first else 1
        if taxa.merged_into[chain[-1]] != NONE:
            joining = min(curve, (last - first) / 2)
            back[place] = _eased(1 + (ticks - last) / max(joining, 1))
        room[place] = out[place] * (1 - back[place]) * _eased(1 - (ticks - last) / curve)
    crowd = max(1.0, room.sum(axis=0).max(initial=0))
    gap = min(_WIDEST_GAP, 0.35 * height / crowd)
    per_member = max(0.0, height - (gap + _THINNEST) * crowd) / max(1.0, numbers.sum(axis=0).max(initial=0))
    places = {lane: place for place, lane in enumerate(order)}
    for lane in sorted(order, reverse=True):  # Until a branch is out, its parent's band has its members too.
        if (parent := taxa.parent[lane]) != NONE:
            numbers[places[lane_of[parent]]] += numbers[places[lane]] * (1 - out[places[lane]])
    thickness = _THINNEST + per_member * numbers
    slots = room * (gap + thickness)
    middles = slots.cumsum(axis=0) - slots / 2 + (height - slots.sum(axis=0)) / 2

    def bend(own: int, other: int, apart: Array) -> None:
        """Where it is not `apart`, a lane lies inside the nearer edge of the other."""
        edge = middles[other] + np.sign(own - other) * (thickness[other] - thickness[own]).clip(0) / 2
        middles[own] = edge + (middles[own] - edge) * apart

    for lane in sorted(order):
        if (parent := taxa.parent[lane]) != NONE:
            bend(places[lane], places[lane_of[parent]], out[places[lane]])
    merged = np.flatnonzero(taxa.merged_into != NONE).tolist()
    for taxon in sorted(merged, key=lambda taxon: (-taxa.last_tick[taxon], -taxa.peak[taxon])):
        own = places[lane_of[taxon]]
        bend(own, places[lane_of[taxa.merged_into[taxon]]], 1 - back[own])
    found = []
    for taxon in sorted(range(len(taxa)), key=lambda taxon: (-lane_of[taxon], taxon)):
        first, last, place = taxa.first_tick[taxon], ends[taxon], places[lane_of[taxon]]
        at = np.concatenate([[first], ticks[(ticks > first) & (ticks < last)], [last]])
        middle, half = np.interp(at, ticks, middles[place]), np.interp(at, ticks, thickness[place]) / 2
        found.append(Band(taxon, at * width / span, middle - half, middle + half))
    return found


def _eased(share: Array) -> Array:
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)  # type: ignore[no-any-return]


def _lanes(taxa: Taxa) -> Array:
    """For each kind, the first kind of its lane."""
    lanes = np.arange(len(taxa))
    for taxon in np.flatnonzero(taxa.origin == Origin.SUCCEEDED):
        lanes[taxon] = lanes[taxa.parent[taxon]]
    return lanes


def _order(members: Classified, lane_of: Array) -> list[int]:
    """From the top. A branch goes next to its parent, and above it if it has more of what sets it apart."""
    taxa, order = members.taxa, list[int]()
    traits = members.traits_of(taxa.first_means.T).T if len(taxa) else taxa.first_means
    for lane in np.unique(lane_of).tolist():
        if (parent := taxa.parent[lane]) == NONE:
            order.append(lane)
        else:
            change = traits[lane] - traits[parent]
            order.insert(order.index(lane_of[parent]) + int(change[abs(change).argmax()] < 0), lane)
    return order


def _numbers(taxa: Taxa, chain: Array, ticks: Array, first: int, last: int) -> Array:
    """A lane's numbers at each of `ticks`, smoothed. They are 0 once it has ended."""
    dates, _, counts = taxa.history[np.isin(taxa.history[:, 1], chain)].T
    now = taxa.count[chain[-1]]
    if not len(dates) and not now:  # It came and went between two dates.
        dates, counts = np.array([first]), taxa.peak[chain[:1]]
    if taxa.merged_into[chain[-1]] != NONE:  # It ends as wide as it was.
        now = counts[-1]
    # A branch rises from the last date before it, just as its parent falls.
    before = taxa.history[taxa.history[:, 0] < first, 0][-1:]
    numbers = np.interp(ticks, [*before, *dates, last], [*np.zeros(len(before)), *counts, now])
    return np.convolve(np.pad(numbers, len(_BLUR) // 2, "edge"), _BLUR, "valid")
