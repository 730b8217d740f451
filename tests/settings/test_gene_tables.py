from pathlib import Path

import numpy as np
import pytest
from support.runs import start

import evolarium
from evolarium import InputError

CLEAN = "id,species,generation,gene_boldness,gene_size\n4,vole,1,0.125,0.5\n9,vole,2,1,0\n"


def read(text):
    Path("genes.csv").write_text(text, "utf-8")
    return start(genes=["genes.csv"]).settings.genes["vole"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Gene pool of 7B,,\n\n" + CLEAN.replace("gene_", "Gene "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").upper() + "\t\t\n\n",
        'Gene_Size, gene_boldness, score,\n"0,5", .125, 3,\n0, 1e0, 2,',
    ],
)
def test_a_table_is_read_as_a_spreadsheet_saves_it(text):
    assert read(text) == [[0.125, 0.5], [1, 0]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.5", "", "Row 2 has nothing in gene_size"),
        ("0.5", "0,5", "Row 2 has more cells"),
        ("0.5", "#N/A", "where a number belongs"),
        ("0.5", "7", "between|range|from"),
        ("gene_size", "gene_girth", "gene_girth"),
        ("gene_size", "gene_boldness", "twice"),
        ("9,vole", "9,mole", "Row 3: .*Did you mean 'vole'"),
        ("9,vole", "Mean,", "Row 3: It names no species"),
        ("gene_", "", "no gene_ columns"),
        (CLEAN.partition("\n")[2], "", "no rows"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(old, new, cause):
    with pytest.raises(InputError, match=f"genes.csv.*({cause})"):
        read(CLEAN.replace(old, new))


def test_several_species_with_whole_genes_come_back_exactly():
    simulation = start("fishtank", params={"scale": 0.2})
    evolarium.export(simulation, "genes", "genes.csv")
    read_back = start("fishtank", genes=["genes.csv"]).settings.genes
    for name, members in simulation.world.species.items():
        np.testing.assert_array_equal(read_back[name], members.inherited(), strict=True)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_excels_tab_separated_text_is_read(encoding):
    Path("genes.txt").write_text("Gènes\n" + CLEAN.replace(",", "\t"), encoding, newline="\r\n")
    assert start(genes=["genes.txt"]).settings.genes["vole"].tolist() == [[0.125, 0.5], [1, 0]]


def test_a_gene_out_of_range_is_named_in_the_tables_own_units():
    evolarium.export(start("fishtank", params={"scale": 0.2}), "genes", "genes.csv")
    heading, row = (line.split(",") for line in Path("genes.csv").read_text().splitlines()[:2])
    row[3] = "9"
    Path("genes.csv").write_text(f"{','.join(heading)}\n{','.join(row)}")
    column = heading[3].strip('"')
    with pytest.raises(InputError, match=rf"Row 2 has '9' in {column}, which goes from -8 to 7\.9375\."):
        start("fishtank", genes=["genes.csv"])


def test_a_workbook_is_to_be_saved_as_csv():
    Path("genes.xlsx").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="Save this table as CSV"):
        start(genes=["genes.xlsx"])
