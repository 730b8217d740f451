"""Genomes from the table that `export … genes` writes, also once a spreadsheet has saved it again."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from evolarium.engine.model.genome import Genome
from evolarium.engine.model.params import Params
from evolarium.engine.model.typed_values import read_number
from evolarium.engine.world import species_of
from evolarium.errors import InputError, about, shorten, unknown
from evolarium.plugins.registry import WorldType


def gene_columns(genome: Genome) -> list[str]:
    """Their values are the stored genes times the genome's unit."""
    return [f"gene_{label}" for label in genome.gene_labels()]


def parse_gene_table(text: str, world_type: WorldType, params: Params) -> dict[str, list[list[float]]]:
    """By species. Columns may come in any order, and those that are not genes do not count."""
    # A title may stand above the headings, and may begin with "Gene" too.
    found = re.search(r'^(?:.*[,;\t][ "]*gene[_ ]|[ "]*gene_).*', text, re.IGNORECASE | re.MULTILINE)
    if not found:
        raise InputError(
            "It is not a gene file, and has no gene_ columns. "
            "`evolarium export RUN genes -o FILE.csv` writes such a table."
        )
    delimiter, above = _delimiter(found[0]), text.count("\n", 0, found.start())
    try:
        lines = list(
            csv.reader(io.StringIO(text[found.start() :]), delimiter=delimiter, skipinitialspace=True)
        )
    except csv.Error as error:
        raise InputError(f"It is not a table that can be read: {error}.") from None
    heading = [_plain(name) for name in lines[0]]
    if twice := [name for name, count in Counter(heading).items() if name and count > 1]:
        raise InputError(f"It has the column {shorten(twice[0])} twice.")
    genomes = {name: species.genome(params) for name, species in species_of(world_type).items()}
    columns = {name: [_plain(label) for label in gene_columns(genome)] for name, genome in genomes.items()}
    pools: dict[str, list[list[float]]] = {}
    for number, line in enumerate(lines[1:], above + 2):
        cells = [cell.strip() for cell in line]
        if any(cells[len(heading) :]):
            raise InputError(
                f"Row {number} has more cells than there are columns. Write decimals with a point."
            )
        if any(cells):
            row = dict(zip(heading, cells, strict=False))
            with about(f"Row {number}"):
                species = _species(row.get("species"), list(genomes), world_type.name)
            pools.setdefault(species, []).append(
                _genome(f"Row {number}", row, columns[species], genomes[species])
            )
    if not pools:
        raise InputError("It has no rows.")
    return pools


def _delimiter(heading: str) -> str:
    try:
        return csv.Sniffer().sniff(heading[:1000], delimiters=",;\t").delimiter
    except csv.Error:  # There is one column.
        return ","


def _plain(heading: str) -> str:
    return "_".join(heading.lower().split())


def _species(given: str | None, known: Sequence[str], world: str) -> str:
    if given == "":
        raise InputError("It names no species. Fill that in, or delete the row if it is not a genome.")
    if given is None and len(known) != 1:
        raise InputError(f"It needs a column named species, with one of: {', '.join(known)}.")
    for name in known:
        if given is None or name.lower() == given.lower():
            return name
    raise unknown(f"species of {world}", str(given), known)


def _genome(place: str, row: Mapping[str, str], columns: Sequence[str], genome: Genome) -> list[float]:
    if spare := sorted(
        {name for name, cell in row.items() if cell and name.startswith("gene_")} - {*columns}
    ):
        raise InputError(f"{place} has {shorten(spare[0])}, which its species has not with these settings.")
    genes = np.array([np.nan])
    with contextlib.suppress(KeyError, ValueError):  # Large brains make millions of cells, nearly all plain.
        genes = np.array([float(row[name]) for name in columns])
    if not np.isfinite(genes).all():
        genes = np.array([_gene(place, name, row.get(name, "")) for name in columns], np.float64)
    stored = genes / genome.unit
    if np.issubdtype(genome.dtype, np.integer):
        stored = stored.round()
    low, high = genome.gene_ranges()
    rounding = 1e-6 * np.maximum(abs(low), abs(high))
    for gene in np.flatnonzero((stored < low - rounding) | (stored > high + rounding)).tolist():
        raise InputError(
            f"{place} has {shorten(row[columns[gene]])} in {columns[gene]}, which goes from "
            f"{low[gene] * genome.unit:g} to {high[gene] * genome.unit:g}."
        )
    return stored.clip(genome.low, genome.high).tolist()  # type: ignore[no-any-return]


def _gene(place: str, column: str, cell: str) -> float:
    # A spreadsheet writes no thousands separator here, so a comma is a decimal mark.
    number = read_number(f"{place}, {column}", cell.removeprefix("'").replace(",", "."))
    if number is None:
        raise InputError(
            f"{place} has {shorten(cell) if cell else 'nothing'} in {column}, where a number belongs."
        )
    return number
