"""The tree of life and the portraits of kinds as SVG, to put in the viewer's page or in a report."""

import math
from collections.abc import Iterator
from html import escape

import numpy as np

from evolarium.kinds.classified import Classified
from evolarium.kinds.taxa import NONE
from evolarium.kinds.tree import Band, bands
from evolarium.scene.svg import points_text, reach_of, shape_svg, svg

_AXIS, _LINE, _LETTER = 18, 26, 7
"""In pixels: the height of the axis and of a label, and the width of a letter."""
_SHADED = 18
_WIDE = 560
"""From this width on, a label has room for a kind's role."""


def colour_of(members: Classified, taxon: int, safe: bool = False) -> str:
    return (safe and members.role_of(taxon).safe_colour) or members.taxa.hex_colour(taxon)


def portrait_svg(members: Classified, taxon: int, safe: bool = False) -> str:
    return svg(100, 100, 'aria-hidden="true"', _portrait(members, taxon, safe, 50, 50, 100))


def tree_svg(members: Classified, tick: int, width: int, height: int, safe: bool = False) -> str:
    """Each kind's band and label are groups with its id in `data-kind`."""
    taxa, margin = members.taxa, 215 if width >= _WIDE else 112
    across, down = width - margin, height - _AXIS
    drawn = bands(members, tick, across, down)
    parts = list(_axis(tick, across, down))
    parts += [_band(members, band, safe) for band in drawn]
    parts += [
        _name_inside(taxa.name(band.taxon), band) for band in drawn if taxa.last_tick[band.taxon] != NONE
    ]
    living = [band for band in drawn if taxa.last_tick[band.taxon] == NONE]
    parts += _labels(members, living, safe, across, height, width)
    return svg(
        width,
        height,
        'class="tree" role="group" aria-label="The tree of life" font-size="12"',
        "".join(parts),
    )


def _band(members: Classified, band: Band, safe: bool) -> str:
    """It shades from its parent's colour into its own, and from that into the colour of one that it joins."""
    taxa, taxon = members.taxa, band.taxon
    outline = points_text(zip([*band.x, *band.x[::-1]], [*band.top, *band.bottom[::-1]], strict=True))
    title = ", ".join(filter(None, (taxa.name(taxon), members.role_of(taxon).name)))
    source = taxon if taxa.parent[taxon] == NONE else int(taxa.parent[taxon])
    joined = taxon if taxa.merged_into[taxon] == NONE else int(taxa.merged_into[taxon])
    shading, shaded = f"shading-{members._number}-{taxon}", min(_SHADED / max(1, np.ptp(band.x)), 1 / 3)
    stops = [(0, source), (shaded, taxon), (1 - shaded, taxon), (1, joined)]
    colours = "".join(
        f'<stop offset="{at:.4f}" stop-color="{colour_of(members, of, safe)}"/>' for at, of in stops
    )
    return (
        f'<g data-kind="{taxon}"><title>{escape(title)}</title><linearGradient id="{shading}" '
        f'gradientUnits="userSpaceOnUse" x1="{band.x[0]:.1f}" x2="{band.x[-1]:.1f}">'
        f"{colours}</linearGradient>"
        f'<polygon points="{outline}" fill="url(#{shading})" stroke="url(#{shading})" stroke-width=".6"/></g>'
    )


def _axis(tick: int, across: float, down: float) -> Iterator[str]:
    least = max(1.0, tick * 90 / across)
    power = 10 ** math.floor(math.log10(least))
    for mark in range(0, tick + 1, next(step * power for step in (1, 2, 5, 10) if step * power >= least)):
        x = across * mark / max(tick, 1)
        yield f'<path d="M{x:.1f} 0V{down + 3}" stroke="currentColor" opacity=".1"/>'
        if x < across - 24:
            text, anchor = (f"{mark:,}", "middle") if mark else ("tick 0", "start")
            yield (
                f'<text x="{x:.1f}" y="{down + 14}" text-anchor="{anchor}" font-size="11" '
                f'fill="currentColor" opacity=".65">{text}</text>'
            )


def _name_inside(name: str, band: Band) -> str:
    """Where the band has most room for it, if it has any."""
    half = _LETTER * len(name) / 2
    best, place = 12.0, ""
    if band.x[-1] - band.x[0] > 2 * half:
        for x in np.linspace(band.x[0] + half, band.x[-1] - half, 9)[[4, 3, 5, 2, 6, 1, 7]]:
            under = np.linspace(x - half, x + half, 5)
            top = np.interp(under, band.x, band.top).max()
            bottom = np.interp(under, band.x, band.bottom).min()
            if bottom - top > best:
                best, place = 1.3 * (bottom - top), f'x="{x:.1f}" y="{(top + bottom) / 2 + 4:.1f}"'
    style = 'text-anchor="middle" font-size="11" fill="#10151c" opacity=".8" pointer-events="none"'
    return place and f"<text {place} {style}>{escape(name)}</text>"


def _labels(
    members: Classified, living: list[Band], safe: bool, across: float, height: int, width: int
) -> Iterator[str]:
    """The most numerous of the living, each as near to the end of its band as the others let it be."""
    taxa = members.taxa
    shown = sorted(living, key=lambda band: -taxa.count[band.taxon])[: height // 17]
    shown.sort(key=lambda band: band.top[-1] + band.bottom[-1])
    ends = np.array([(band.top[-1] + band.bottom[-1]) / 2 for band in shown])
    line = min(_LINE, height / max(1, len(shown)))
    steps = line * np.arange(len(shown))
    pushed_down = np.maximum.accumulate(ends - steps)
    pushed_up = np.minimum.accumulate((ends - steps)[::-1])[::-1]
    places = ((pushed_down + pushed_up) / 2).clip(line / 2, height - line * (len(shown) - 0.5)) + steps
    for band, end, y in zip(shown, ends, places, strict=True):
        taxon, colour = band.taxon, colour_of(members, band.taxon, safe)
        name, role = escape(taxa.name(taxon)), escape(members.role_of(taxon).name)
        yield (
            f'<g data-kind="{taxon}" class="label">'
            f'<rect x="{across + 12}" y="{y - line / 2:.1f}" width="{width - across - 12}" '
            f'height="{line:.1f}" rx="6" fill-opacity="0"/>'
            f'<path d="M{across} {end:.1f}C{across + 8} {end:.1f} {across + 6} {y:.1f} '
            f'{across + 14} {y:.1f}" fill="none" stroke="{colour}"/>'
            f"{_portrait(members, taxon, safe, across + 30, y, 30)}"
            f'<text x="{across + 48}" y="{y + 4:.1f}" fill="currentColor">{name}'
            + (f'<tspan dx="6" font-size="11" opacity=".65">{role}</tspan>' if width >= _WIDE else "")
            + "</text></g>"
        )


def _portrait(members: Classified, taxon: int, safe: bool, x: float, y: float, side: float) -> str:
    taxa = members.taxa
    shape = members.portrait(taxa.named(taxa.means[taxon]))
    return shape_svg(shape, colour_of(members, taxon, safe), x, y, 0.47 * side / reach_of(shape))
