import random
from pathlib import Path

import numpy as np
import pytest
from support.meadow import Meadow, MeadowParams
from support.runs import start

from evolarium import InputError
from evolarium.engine.model.genome import checked_genomes
from evolarium.genetics.real import RealGenes
from evolarium.settings.genefiles import gene_file_text, joint_gene_file_text, read_genes
from evolarium.storage import reading

FILE = Path("vole.json")
GENOMES = [[0.5, -0.25], [1 / 3, 1.0]]
CLEAN = gene_file_text("meadow", "vole", np.array(GENOMES), seed=1, tick=2)


def read(text, encoding="utf-8"):
    FILE.write_bytes(text.encode(encoding))
    (genes,) = read_genes(FILE, Meadow, MeadowParams())
    return genes.species, genes.genomes.tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_genomes_come_back_exactly(encoding):
    assert read(CLEAN.replace("\n", "\r\n"), encoding) == ("vole", GENOMES)
    assert read(joint_gene_file_text("meadow", {"vole": np.array(GENOMES)}), encoding) == ("vole", GENOMES)


@pytest.mark.parametrize(
    ("usual", "typed"),
    [
        ('"vole"', "“ Vole ”"),
        ('"', "'"),
        ('"genomes"', '"Genomes "'),
        ("meadow", "MEADOW"),
        (" ", "\u00a0"),
        ("-0.25", "−2.5E-1"),
        ("1.0]", "1,],"),
        ("0.5", '"0,5"'),
        ("{", "// The best so far\n{"),
        ('"version": 1', '"version": "1.0"'),
        ('"seed": 1', '"note": "Zoë\'s “best”, ]"'),
    ],
)
def test_what_has_one_meaning_is_read_as_meant(usual, typed):
    assert usual in CLEAN
    assert read(CLEAN.replace(usual, typed)) == ("vole", GENOMES)


@pytest.mark.parametrize(
    ("usual", "typed", "message"),
    [
        ("meadow", "fishtank", "are for 'fishtank', not 'meadow'"),
        ('"vole"', '"mole"', "Did you mean 'vole'"),
        ('"version": 1', '"version": 2', "gene file format 2.*Upgrade"),
        ('"version": 1', '"version": null', '"version" must be 1'),
        ("evolarium-genes", "other", "not a gene file"),
        ('"seed": 1', '"species": "owl"', "'species' is given twice"),
        ("0.5", "NaN", "numbers from -1 to 1, not nan"),
        ("0.5", "1e999", "not inf"),
        ("0.5", "2", "not 2"),
        ("0.5", "9" * 400, "lists of 2 numbers"),
        ("0.5", "true", "Genome 1 of vole has True"),
        ("0.5", '"n/a"', "has 'n/a' where a number belongs"),
        ("0.5", "0,5", "has 3 genes, and these settings need 2. Write decimals with a point"),
        ("0.5", "[0.5]", "where a number belongs"),
        ('"world"', '"place"', "names no world"),
        ("0.5", "[" * 100_000, "nests too deeply"),
        ("0.5,", "0.5", "line 9"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_wrong_is_refused_with_its_cause(usual, typed, message):
    with pytest.raises(InputError, match=f"vole.json: .*{message}"):
        read(CLEAN.replace(usual, typed))


def test_a_file_past_the_limit_is_not_read():
    with FILE.open("wb") as file:
        file.truncate(reading.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MB"):
        start(genes=[FILE])


def test_founders_carry_the_genomes_of_all_files_in_turn():
    FILE.write_text(CLEAN)
    Path("more.json").write_text(CLEAN.replace("0.5", "0.75"))
    founders = start(genes=[FILE, "more.json"]).world.voles.inherited()
    assert founders[:5, 0].tolist() == [0.5, 0.75, 1 / 3, 1 / 3, 0.5]


def test_a_gene_that_storing_rounds_past_its_bound_is_read_again():
    genome = RealGenes(1, 0, 0.3)
    genome.dtype = np.float32
    stored = checked_genomes(genome, [[0.3]], "vole").tolist()
    assert stored[0][0] > 0.3
    assert checked_genomes(genome, stored, "vole").tolist() == stored


def test_fuzzed_gene_files_give_sound_genomes_or_a_refusal():
    chance, refusals = random.Random(1), 0
    pieces = [*(bytes([byte]) for byte in b'"[]{}:,.-e\\\0\xff\xfe 19'), b"null", b"[]", b"{}", b"NaN", b""]
    for _ in range(1500):
        at = chance.randrange(len(CLEAN))
        data = CLEAN.encode()
        FILE.write_bytes(data[:at] + chance.choice(pieces) + data[at + chance.randrange(6) :])
        try:
            (genes,) = read_genes(FILE, Meadow, MeadowParams())
        except InputError:
            refusals += 1
        else:
            assert genes.genomes.shape[1] == 2 and (abs(genes.genomes) <= 1).all()
    assert 750 < refusals < 1500
