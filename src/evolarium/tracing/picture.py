"""A line as one SVG, for the viewer and for a page: a strip of portraits over the score and the genes.

Portraits are picked where the line changed most, and stand evenly. So the picture spends its width on
the births at which something happened, and time runs unevenly.
"""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.evidence.phrases import capitalised, figure
from evolarium.scene.svg import points_text, svg, text_svg
from evolarium.tracing.portraits import Portrait, portraits
from evolarium.tracing.trace import Findings, Subject

_COLUMN, _NARROW_COLUMN, _NARROW = 92, 66, 560
_MOST_PORTRAITS, _MOST_GENES, _MOST_POINTS = 16, 4, 600
_HALVINGS = 16
_LABELS, _SCORE_LANE, _GENE_LANE, _TITLE = 32, 70, 40, 17
"""Heights in pixels."""
_STAR, _SCORE, _GENE = "#ffc266", "#5fe3c3", "#8fb8ff"


class Picture(NamedTuple):
    svg: str
    x: list[float]
    """Where each ancestor stands in it."""
    strip_end: float
    """How far down the portraits and their labels reach."""


def line_picture(subject: Subject, findings: Findings | None, width: int, safe: bool = False) -> Picture:
    """Without `findings`, the score's lane is still empty."""
    ancestors = subject.line.ancestors
    count = int(np.clip(width // (_COLUMN if width >= _NARROW else _NARROW_COLUMN), 2, _MOST_PORTRAITS))
    shown = _most_unlike(subject.traits, count)
    column = width / len(shown)
    x = np.interp(np.arange(len(ancestors)), shown, column * (np.arange(len(shown)) + 0.5))
    side = min(column - 4, _COLUMN + 8)
    parts, top = list(_strip(subject, shown, x, side, safe)), side + _LABELS
    strip_end = top
    if subject.assay and (findings is None or findings.is_scored):
        parts += _score_lane(subject, findings, x, top, width)
        top += _SCORE_LANE + _TITLE
    for title, values, low, high in _gene_series(subject):
        parts += _gene_lane(title, values, (low, high), x, top, width)
        top += _GENE_LANE
    guides = "".join(f"M{x[place]:.1f} {strip_end:.0f}V{top:.0f}" for place in shown)
    parts.insert(0, f'<path d="{guides}" stroke="currentColor" opacity=".08"/>')
    attributes = (
        'class="line" role="img" aria-label="The ancestors, their score and their genes" font-size="12"'
    )
    return Picture(svg(width, round(top + 4), attributes, "".join(parts)), x.round(1).tolist(), strip_end)


def _most_unlike(traits: Array, count: int) -> list[int]:
    """Up to `count` places, from one end of a line to the other, each about as unlike the one before."""
    last = len(traits) - 1
    if last < count:
        return list(range(last + 1))
    # Time counts a little too, so that a line in which nothing changes is divided evenly.
    points = np.column_stack([traits, np.linspace(0, 2, len(traits))])

    def walk(stride: float) -> list[int]:
        places = [0]
        while places[-1] < last and len(places) <= count:
            offsets = points[places[-1] + 1 :] - points[places[-1]]
            is_far = (offsets * offsets).sum(axis=1) >= stride * stride
            places.append(places[-1] + 1 + int(is_far.argmax()) if is_far.any() else last)
        return places

    too_short, long_enough = 0.0, float(np.ptp(points, axis=0).sum())
    for _ in range(_HALVINGS):
        stride = (too_short + long_enough) / 2
        too_short, long_enough = (stride, long_enough) if len(walk(stride)) > count else (too_short, stride)
    return walk(long_enough)


def portraits_of(subject: Subject, places: Sequence[int]) -> list[Portrait]:
    genomes = np.array([subject.line.ancestors[place].genes for place in places])
    return portraits(subject.arena, subject.line.species, genomes)


def _strip(subject: Subject, shown: list[int], x: Array, side: float, safe: bool) -> Iterator[str]:
    drawn, ancestors = portraits_of(subject, shown), subject.line.ancestors
    largest = max(portrait.reach for portrait in drawn)
    for place, portrait in zip(shown, drawn, strict=True):
        role = subject.roles[place].rpartition(" ")[2] or f"no. {ancestors[place].id}"
        yield portrait.drawn(x[place], side / 2, side / 2, largest, safe)
        yield text_svg(x[place], side + 10, role, 'text-anchor="middle"')
        born = f"tick {ancestors[place].born:,}"
        yield text_svg(x[place], side + 24, born, 'text-anchor="middle" font-size="10.5" opacity=".65"')


def _curve(points: list[tuple[float, float]], colour: str, width: float) -> str:
    paint = f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"'
    return f'<polyline points="{points_text(points)}" {paint}/>'


def _heights(values: Array, ends: tuple[float, float], top: float, height: float) -> Array:
    low, high = ends
    return top + height * (1 - (values - low) / ((high - low) or 1))


def _score_lane(
    subject: Subject, findings: Findings | None, x: Array, top: float, width: int
) -> Iterator[str]:
    assert subject.assay
    yield f'<path d="M0 {top:.0f}H{width}" stroke="currentColor" opacity=".12"/>'
    title = f"{capitalised(subject.assay.name)} score"
    if findings is None:
        yield _title(title, "being tested…", top, _SCORE)
        return
    places = [place for place, score in enumerate(findings.scores) if score is not None]
    scores = np.array([findings.scores[place] for place in places], np.float64)
    ends, height = (min(0.0, scores.min()), max(0.0, scores.max())), _SCORE_LANE - 24
    points = list(zip(x[places], _heights(scores, ends, top + _TITLE + 12, height), strict=True))
    yield _title(title, f"about {_from_to(scores)}", top, _SCORE)
    yield _curve(points, _SCORE, 2)
    yield from (
        f'<circle cx="{across:.1f}" cy="{down:.1f}" r="2" fill="{_SCORE}"/>' for across, down in points
    )
    mattered = {step.proposal.ancestor.id for step in findings.steps if step.effect.is_shown}
    for place, (across, down) in zip(places, points, strict=True):
        if subject.line.ancestors[place].id in mattered:
            outline = (
                'text-anchor="middle" font-size="22" stroke="#10151f" stroke-width="3" paint-order="stroke"'
            )
            yield text_svg(across, down + 7, "★", f'class="star" data-place="{place}" {outline}', _STAR)


def _title(name: str, remark: str, top: float, colour: str = "currentColor") -> str:
    style = 'font-size="11" font-weight="400" fill="currentColor" opacity=".7"'
    after = f'<tspan dx="8" {style}>{escape(remark)}</tspan>'
    return f'<text x="2" y="{top + 14:.0f}" fill="{colour}" font-weight="600">{escape(name)}{after}</text>'


def _from_to(values: Array) -> str:
    scale = float(max(abs(values[0]), abs(values[-1])))
    return f"{figure(float(values[0]), scale)} → {figure(float(values[-1]), scale)}"


def _gene_series(subject: Subject) -> Iterator[tuple[str, Array, float, float]]:
    """The named genes that moved most for their range. With none named, how many genes have changed."""
    genome, genomes = subject.genome, np.array([one.genes for one in subject.line.ancestors], np.float64)
    if not genome.names:
        changed = (genomes != genomes[0]).sum(axis=1)
        yield "Genes unlike the first ancestor's", changed, 0, float(changed.max())
        return
    values = genomes[:, : len(genome.names)] * genome.unit
    low, high = (ends[: len(genome.names)] * genome.unit for ends in genome.gene_ranges())
    low, high = (
        np.where(np.isfinite(low), low, values.min(axis=0)),
        np.where(np.isfinite(high), high, values.max(axis=0)),
    )
    moved = abs(values[-1] - values[0]) / np.where(high > low, high - low, 1)
    for gene in np.argsort(-moved, kind="stable")[:_MOST_GENES].tolist():
        yield capitalised(genome.gene_name(gene)), values[:, gene], low[gene], high[gene]


def _gene_lane(
    title: str, values: Array, ends: tuple[float, float], x: Array, top: float, width: int
) -> Iterator[str]:
    places = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], _MOST_POINTS)).clip(max=len(x) - 1))
    bottom = top + _GENE_LANE - 1
    points = list(
        zip(x[places], _heights(values[places], ends, top + _TITLE, _GENE_LANE - _TITLE - 1), strict=True)
    )
    area = points_text([(x[0], bottom), *points, (x[-1], bottom)])
    yield f'<path d="M0 {top:.0f}H{width}" stroke="currentColor" opacity=".12"/>'
    yield f'<polygon points="{area}" fill="{_GENE}" opacity=".16"/>'
    yield _curve(points, _GENE, 1.2)
    yield _title(title, _from_to(values), top)
