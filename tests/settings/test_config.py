import json
import random
import tomllib
from pathlib import Path

import pytest
from support.runs import BUILT_IN, make_run

import evolarium
from evolarium import InputError
from evolarium.settings.config import read_config, resolve
from evolarium.settings.parsing import parse_toml

FILE = Path("café config.toml")
CLEAN = """\
world = "meadow"  # Où paissent les campagnols
seed = 7
ticks = 10000
genes = ["new gènes/vole.json"]

[params]
selection = false

[params.grass]
rate = 0.5
kind = "tall"

[[schedule]]
tick = 20
set = { "grass.rate" = 0.25, most = 30 }
"""


@pytest.fixture
def clean():
    make_run("run", ticks=0)
    Path("run/genes").rename("new gènes")
    return read(CLEAN)


def read(text, encoding="utf-8"):
    FILE.write_bytes(text.encode(encoding))
    return resolve(FILE).to_plain()


def test_the_clean_file_means_what_it_says(clean):
    assert (clean["seed"], clean["ticks"], list(clean["genes"])) == (7, 10_000, ["vole"])
    assert [clean["params"][key] for key in ("selection", "grass.rate", "grass.kind")] == [False, 0.5, "tall"]
    assert clean["schedule"] == [{"tick": 20, "set": {"grass.rate": 0.25, "most": 30}}]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_any_encoding_and_line_ending(clean, encoding, ending):
    assert read(CLEAN.replace("\n", ending), encoding) == clean


@pytest.mark.parametrize(
    ("usual", "typed"),
    [
        ('"meadow"', "“meadow”"),
        ('"meadow"', "„Meadow “"),
        ('"meadow"', '"meadow”'),
        ('"tall"', "‘tall’"),
        ('"grass.rate"', "“Grass.Rate”"),
        ('"grass.rate"', "grass.rate"),
        ('"meadow"', "meadow"),
        ('"tall"', "TALL"),
        ("false", "False"),
        ("false", "no"),
        ("false", "0"),
        ("0.5", "0,5"),
        ("0.5", ".5"),
        ("0.5", '"0.5"'),
        ("0.25", "0,25"),
        ("10000", "1e4"),
        ("10000", "10_000"),
        ("10000", "10\u202f000"),
        ("10000", "10000.0"),
        ("seed = 7", "\u00a0SEED\u00a0=\t007\u200b  "),
        ("[params]", "[ Params ]"),
        ("[[schedule]]", "[Schedule]"),
        ("/vole", "\\vole"),
        ("/vole", "\\\\vole"),
        ('["new', '[".\\new'),
        ('["new gènes/vole.json"]', "new gènes\\vole.json"),
        ('["new gènes/vole.json"]', "[\n  new gènes/vole.json,  # It's the “best”\n]"),
        ("30 }\n", "30 }\n\x1a"),
        ("world =", "```toml\nworld ="),
    ],
)
def test_what_has_one_meaning_is_read_as_meant(clean, usual, typed):
    assert usual in CLEAN
    assert read(CLEAN.replace(usual, typed)) == clean


@pytest.mark.parametrize(
    ("usual", "typed", "message"),
    [
        ("10000", "10,000", "Line 3: ticks = 10,000 could mean 10000 or 10"),
        ("10000", "10.000", "ticks = 10.000 could mean 10000 or 10"),
        ("0.5", "1,500", r"Line 10: rate = 1,500 could mean 1500 or 1\.5"),
        *[("0.5", listed, "Line 10: .* decimal mark") for listed in ("[0,5, 1,5]", "[0,5, 7]", "[1,2, 3,4]")],
        *[("0.5", listed, "Line 10: .* decimal mark") for listed in ("[1, 1,5, 2]", "[1, 2,05]", "[1; 2,5]")],
        ("0.5", "nan", "grass.rate must be a number from 0 to 2000"),
        ("0.5", "-inf", "grass.rate must be"),
        ("0.5", "9" * 5000, "grass.rate must be"),
        ("0.5", "50%", "grass.rate must be"),
        ("0.5", "", "Line 10, 'rate ='"),
        ("0.5", "[" * 1000, "Line 10: It nests deeper"),
        ("seed", "a." * 100_000 + "a", "Line 2: It nests deeper"),
        ("seed = 7", "seed: 7", "Line 2, 'seed: 7'"),
        ("seed = 7", "seed = 7\nSeed = 8", "Line 3, 'Seed = 8': This is given twice"),
        ("seed = 7", 'seed = 7\n"Seed" = 8', "'Seed' is given twice"),
        ("seed = 7", "sead = 7", "Did you mean 'seed'"),
        ("seed = 7", "seed = -1", "seed must be"),
        ("seed = 7", "scale = 2", r"under the heading \[params\]"),
        ("seed = 7", "generations = 2", "ticks or generations, not both"),
        ("rate = 0.5", "history_mb = 5", "history_mb is not a parameter. Move its line"),
        ("rate = 0.5", "rat = 0.5", "Did you mean 'grass.rate'"),
        ("[params.grass]", "[grass]", r"under the heading \[params.grass\]"),
        ('"meadow"', '"meadow.py"', "Unknown world"),
        ('world = "meadow"', "", "names no world"),
        ("most = 30", "founders = 3", "tick 20: founders cannot change in mid-run"),
        ("most = 30", "fewest = 50", "tick 20: fewest cannot be above most"),
        ("tick = 20", "", "needs a tick"),
        ("vole.json", "owl.json", "Cannot read .*owl.json"),
        ("seed", "#" * 2**20 + "\nseed", "larger than the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_wrong_or_has_two_meanings_is_refused_with_its_cause(clean, usual, typed, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(CLEAN.replace(usual, typed))
    assert FILE.name in str(refusal.value) and len(str(refusal.value)) < 400


def test_proper_toml_keeps_its_meaning():
    text = '''
        seeds = [1,2, 3]
        a."B c" = 'it “says” # \\ this'
        "é" = "tab\\t, \\"quote\\", it's \\u00e9"
        long = """two
        lines"""
        [[list]]
        nested = [[1,2,3], [ { x = -1.5e-3, y = [true] }, ], 0xff]  # [ "
        [vary]
        "food.rate" = [0.5,1.5, 1_000]
    '''
    assert parse_toml(text) == tomllib.loads(text)


def test_a_sweep_has_more_keys_and_the_same_leniency():
    FILE.write_text(
        "World = meadow\nSeeds = [1, 2]\n[Vary]\n“grass.kind” = [short, ‘tall’]", encoding="utf-8"
    )
    config = read_config(FILE, extra_keys=("seeds", "vary"))
    assert (config["seeds"], config["vary"]) == ([1, 2], {"grass.kind": ["short", "tall"]})


def test_fuzzed_configs_are_read_or_refused(clean):
    chance, refusals = random.Random(1), 0
    pieces = [
        *"\"'“‘[]{}=,.#\n\\ -~\0\u00a0\u2028",
        '"""',
        "[]",
        "{}",
        "true",
        "params = 1\n",
        "1979-05-27",
        "",
    ]
    for _ in range(600):
        at = chance.randrange(len(CLEAN))
        try:
            read(CLEAN[:at] + "".join(chance.choices(pieces, k=2)) + CLEAN[at + chance.randrange(8) :])
        except InputError:
            refusals += 1
    assert 300 < refusals < 600


def test_gene_files_are_found_from_the_configs_folder(clean, monkeypatch):
    file = FILE.resolve()
    monkeypatch.chdir("run")
    assert resolve(file).to_plain() == clean


def test_options_beat_a_preset_and_a_preset_beats_the_file(clean):
    assert resolve(FILE, preset="LUSH").params.grass.rate == 4
    assert resolve(FILE, preset="lush", params={"grass.rate": 2}, seed=0).params.grass.rate == 2
    assert resolve(FILE, seed=0, ticks=0).to_plain() == clean | {"seed": 0, "ticks": 0}


@pytest.mark.parametrize("world", BUILT_IN)
def test_a_runs_settings_load_again_to_the_same_digest(world):
    options = {"world": world, "ticks": 30, "params": {"scale": 0.1 + 0.2}}
    genes = list(make_run("first", **options).glob("genes/*.json"))
    make_run(seed=2**53 - 1, genes=genes, schedule=[{"tick": 2, "set": {"mutation.rate": 1 / 3}}], **options)
    Path("first").rename("gone")
    assert evolarium.make("run/settings.toml").step(30).digest() == evolarium.load("run").digest()


def test_a_run_or_a_sweep_given_as_a_target_gets_its_own_command(tmp_path):
    (tmp_path / "settings.toml").write_text('world = "strangeworld"\nreplicates = 3\n')
    with pytest.raises(InputError, match="evolarium resume"):
        resolve(tmp_path)
    with pytest.raises(InputError, match="evolarium sweep"):
        resolve(tmp_path / "settings.toml")


@pytest.mark.parametrize("listed", ["[10, 20,30]", "[100,200, 300]", "[30, 20,-10]"])
def test_a_list_that_is_only_a_space_short_is_read_as_toml_has_it(listed):
    assert parse_toml(f"[vary]\nmost = {listed}") == {"vary": {"most": json.loads(listed)}}
