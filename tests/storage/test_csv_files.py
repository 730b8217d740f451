"""CSV as programs and spreadsheets read it."""

import codecs
import csv
import io
import itertools

import numpy as np
import pyarrow.csv
import pytest

from evolarium.storage.csv_files import csv_bytes, write_csv


def cells(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def test_text_stays_whole():
    names = ["sécheresse", "a;b", "a,b", 'say "hi"', "two\nlines", "x-1", "雨"]
    data = csv_bytes({"seed": 1, "name": name} for name in names)
    assert [name for _, name in cells(data)[1:]] == names
    assert pyarrow.csv.read_csv(io.BytesIO(data))["name"].to_pylist() == names
    assert b'1,"a;b"\r\n' in data


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_text_is_a_formula_whatever_parts_the_cells(delimiter):
    texts = ["".join(letters) for letters in itertools.product("=-;,\"' \t\na", repeat=4)]
    texts += ["dry;=2+2", "+1", "@SUM(A1)", "a\r=1", "＝1"]
    data = csv_bytes({"=a": text, "seed": 1, "b;=c": text} for text in texts)
    starts = {cell.lstrip()[:1] for row in cells(data, delimiter) for cell in row}
    assert not starts & set("=+-@＝")


def test_different_texts_stay_different():
    texts = ["".join(letters) for letters in itertools.product("=;,'a", repeat=4)]
    texts += [text[:3] for text in texts]
    rows = cells(csv_bytes({"name": text} for text in texts))[1:]
    assert len({name for (name,) in rows}) == len(set(texts))


def test_numbers_and_gaps():
    rows = [
        {"b": -1.5, "c": True},
        {"a": np.int64(-2), "b": float("nan")},
        {"b": np.float32(-0.5), "c": None},
    ]
    assert csv_bytes(rows, first=["a"]) == b"a,b,c\r\n,-1.5,true\r\n-2,,\r\n,-0.5,\r\n"


@pytest.mark.parametrize(("heading", "last"), [("case", "dry"), ("case", "sécheresse"), ("été", "dry")])
def test_only_text_beyond_ascii_is_marked_for_excel(heading, last, tmp_path):
    names = ["wet", "mild", last]
    write_csv(tmp_path / "a.csv", [heading], ([name] for name in names))
    data = (tmp_path / "a.csv").read_bytes()
    assert data == csv_bytes({heading: name} for name in names)
    assert data.startswith(codecs.BOM_UTF8) == ("é" in heading + last)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
