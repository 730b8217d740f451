import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.runs import flip_bit

from evolarium.storage import parquet
from evolarium.storage.archive import DamagedError
from evolarium.storage.chunked_table import ChunkedTable, Span, joined
from evolarium.storage.table_folder import TableFolder

FOLDER = Path("rows")
AMPLE = 10**9
FILES = TableFolder(SimpleNamespace(path=Path(), id="own", owns=lambda mark, tick: mark == "own"), "rows")


def rows(start, end):
    ticks = np.arange(start, end)
    return {"tick": ticks, "value": ticks / 2}


def stored(*ends, counter="tick", budget=AMPLE):
    table = ChunkedTable(counter, budget)
    for end in ends:
        table.append(rows(table.end, end), end)
        table.store(FILES)
    return table


def attached(end, counter="tick"):
    table = ChunkedTable(counter, AMPLE, end)
    table.attach(FILES)
    return table


def ticks(table, since=0):
    return joined(list(table.parts(since))).get("tick", np.empty(0)).tolist()


def spans():
    return [tuple(map(int, path.stem.split("-"))) for path in sorted(FOLDER.glob("*.parquet"))]


def test_joining_keeps_whole_numbers_whole_beside_an_empty_part():
    table = joined([rows(0, 2), {"tick": np.empty(0, np.int64)}, {}, rows(2, 3) | {"new": np.ones(1)}])
    assert table["tick"].dtype == np.int64
    np.testing.assert_array_equal(table["new"], [np.nan, np.nan, 1])


@pytest.mark.parametrize("counter", ["tick", None])
@pytest.mark.parametrize("end", [0, 10, 15, 30])
def test_attaching_stops_at_the_checkpoint_and_storing_drops_the_future(counter, end):
    stored(10, 20, 30, counter=counter)
    table = attached(end, counter)
    assert ticks(table) == list(range(end))
    assert ticks(table, 12) == list(range(12, end))
    table.append(rows(end, 40), 40)
    table.store(FILES)
    assert ticks(attached(40, counter)) == list(range(40))
    assert all(left[1] == right[0] for left, right in zip(spans(), spans()[1:], strict=False))


@pytest.mark.parametrize("counter", ["tick", None])
def test_any_mixture_of_overlapping_files_gives_each_row_once(counter):
    chance = random.Random(1)
    for _ in range(15):
        shutil.rmtree(FOLDER, ignore_errors=True)
        extras = [sorted(chance.sample(range(41), 2)) for _ in range(4)]
        for start, end in [(0, 10), (10, 25), (25, 40), *extras]:
            FILES.write(Span(start, end), rows(start, end))
        end = chance.randint(1, 40)
        table = attached(end, counter)
        assert (ticks(table), table.whole_from) == (list(range(end)), 0)
        table.store(FILES)
        assert sum(last - first for first, last in spans() if last <= end) == end
        assert ticks(attached(40, counter)) == list(range(40))


def test_small_files_merge_and_a_reader_follows_them():
    writer = stored(*range(1, 21), counter=None)
    reader = attached(20, None)
    for end in range(21, 71):
        writer.append(rows(writer.end, end), end)
        writer.store(FILES)
    assert len(spans()) < 32
    assert ticks(writer) == list(range(70))
    assert ticks(reader) == list(range(20))


def test_a_damaged_file_is_a_gap_and_is_kept(caplog):
    stored(10, 20, 30)
    middle = sorted(FOLDER.iterdir())[1]
    middle.write_bytes(middle.read_bytes()[:-9])
    table = attached(30)
    assert ticks(table) == [*range(10), *range(20, 30)]
    assert table.whole_from == 20
    assert middle.name in caplog.text
    table.store(FILES)
    assert middle.with_suffix(".parquet.damaged").exists()


def test_a_damaged_file_does_not_keep_others_from_being_stored_or_merged():
    stored(*range(1, 31))
    table = attached(30)
    flip_bit(sorted(FOLDER.iterdir())[5], -1)
    for end in range(31, 50):
        table.append(rows(table.end, end), end)
        table.store(FILES)
    assert ticks(attached(49)) == [tick for tick in range(49) if tick != 5]
    assert len(spans()) < 32


def test_a_writer_merges_small_files_from_memory_so_their_damage_loses_nothing():
    table = stored(*range(1, 31))
    flip_bit(sorted(FOLDER.iterdir())[5], -1)
    for end in range(31, 34):
        table.append(rows(table.end, end), end)
        table.store(FILES)
    assert len(spans()) == 2
    assert ticks(attached(33)) == list(range(33))


def test_no_flipped_bit_in_a_parquet_file_passes_for_other_rows():
    path, chance = Path("rows.parquet"), random.Random(2)
    path.write_bytes(parquet.encode(rows(0, 20), {}))
    good, refused = path.read_bytes(), 0
    for position in range(len(good)):
        path.write_bytes(good)
        flip_bit(path, position, chance.randrange(8))
        assert parquet.size(path) < 10**6
        try:
            np.testing.assert_equal(parquet.read(path)[0], rows(0, 20))
        except DamagedError:
            refused += 1
    assert refused > len(good) / 3


def test_the_oldest_rows_go_until_the_rest_fit():
    table = stored(1000, 2000, 3000, 4000, budget=40_000)
    table.drop_before(table.start_of_last(40_000))
    table.store(FILES)
    assert (table.size, spans()) == (40_000, [(1500, 2000), (2000, 3000), (3000, 4000)])
    assert ticks(attached(4000)) == list(range(1500, 4000))


def test_thinning_keeps_the_whole_span_evenly():
    table = ChunkedTable("tick", 16_000)
    for end in range(300, 60_001, 300):
        table.append(rows(table.end, end), end)
        table.thin()
        assert table.size <= 16_000
    kept = ticks(table)
    assert kept[0] == 0
    assert np.diff(kept).max() <= 256
