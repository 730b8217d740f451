import struct

import numpy as np
from support.processes import EXAMPLES
from support.viewer import frame_header

import evolarium
from evolarium import kit
from evolarium.viewer.payloads.describe import describe_individual
from evolarium.viewer.payloads.frames import CROWD, MOST_CELLS, MOST_LINES, Box, FrameWriter, locate

GENERATOR = np.random.default_rng(1)


def written(layers, view=None, *, safe=False, writer=None):
    writer = writer or FrameWriter()
    frame = writer.finish({"scenes": [writer.add(kit.Scene(1000, 500, layers), view, safe=safe)]})
    header = frame_header(frame)
    start = 4 + struct.unpack_from("<I", frame)[0]

    def array(layer, name, dtype):
        assert (start + layer["arrays"][name]) % 8 == 0
        return np.frombuffer(frame, dtype, layer["count"], start + layer["arrays"][name])

    return header, header["scenes"][0]["layers"], array


def scattered(count, **look):
    x, y = GENERATOR.uniform(0, 1000, count), GENERATOR.uniform(0, 500, count)
    return kit.Sprites(x, y, size=2, ids=np.arange(count) + 2**40, facing=(x, y), **look)


def test_only_what_the_camera_sees_is_sent_and_it_is_where_it_was():
    sprites = scattered(2000)
    _, (layer,), array = written([sprites], Box(100, 100, 300, 200))
    rows = array(layer, "ids", "<f8").astype(np.int64) - 2**40

    def within(margin):
        return set(
            np.flatnonzero((abs(sprites.x - 200) < 100 + margin) & (abs(sprites.y - 150) < 50 + margin))
        )

    assert within(2) <= set(rows) <= within(10)
    left, top, step_x, step_y = layer["grid"]
    assert np.allclose(left + step_x * array(layer, "x", "<u2"), sprites.x[rows], atol=0.01)
    assert np.allclose(top + step_y * array(layer, "y", "<u2"), sprites.y[rows], atol=0.01)
    assert np.allclose(array(layer, "angles", "<f4"), np.arctan2(sprites.y, sprites.x)[rows])


def test_a_crowd_is_only_places_until_the_camera_comes_closer():
    sprites = scattered(2 * CROWD)
    (far,), (near,) = written([sprites])[1], written([sprites], Box(0, 0, 200, 200))[1]
    assert far["crowd"] and far["count"] == 2 * CROWD and set(far["arrays"]) == {"x", "y"}
    assert not near["crowd"] and "ids" in near["arrays"]


def test_lines_that_cross_the_view_are_kept_and_a_wash_of_them_is_thinned():
    ones = np.ones(3 * MOST_LINES)
    crossing = kit.Lines(0 * ones, 150 * ones, 1000 * ones, 150 * ones)
    elsewhere = kit.Lines(0 * ones, 400 * ones, 1000 * ones, 400 * ones)
    _, layers, _ = written([crossing, elsewhere], Box(100, 100, 300, 200))
    assert MOST_LINES / 2 < layers[0]["count"] <= MOST_LINES and layers[1]["count"] == 0


def test_a_shape_is_sent_again_only_after_a_frame_without_it():
    writer = FrameWriter()
    shapes = [[kit.Circle(radius=2)], [kit.Circle(radius=2)], kit.ARROW, [kit.Circle(radius=2)]]
    sent = [len(written([scattered(1, shape=shape)], writer=writer)[0]["shapes"]) for shape in shapes]
    assert sent == [1, 0, 1, 1]


def test_the_safe_colour_takes_the_place_of_the_glow_or_else_of_the_colour():
    layers = [scattered(1, colour="#ff0000", safe_colour="#0000ff", glow=glow) for glow in (None, "#00ff00")]
    looks = [(layer["colour"], layer["glow"]) for layer in written(layers, safe=True)[1]]
    assert looks == [("#0000ff", None), ("#ff0000", "#0000ff")]


def test_values_that_are_not_numbers_and_views_of_nothing_break_no_frame():
    places = np.array([np.nan, np.inf, 5.0])
    sprites = kit.Sprites(places, places, size=places, ids=np.arange(3))
    assert written([sprites])[1][0]["count"] == 1
    assert written([sprites], Box(9e9, 9e9, -9e9, -9e9))[1][0]["count"] == 0
    scene = kit.Scene(10, 10, [sprites])
    assert locate(scene, 0) is None and locate(scene, 2) == {"x": 5, "y": 5, "size": 5}


def test_a_raster_is_cut_to_the_view_and_thinned_when_it_is_large():
    cells = GENERATOR.integers(0, 256, (50, 100, 3))
    _, (layer,), array = written([kit.Raster(cells)], Box(100, 200, 300, 250))
    assert layer["box"] == [90, 190, 220, 70] and layer["across"] == 22
    assert array(layer, "colours", "3u1").tolist() == cells[19:26, 9:31].reshape(-1, 3).tolist()
    assert MOST_CELLS / 4 < written([kit.Raster(np.zeros((1000, 2000)))])[1][0]["count"] < 1.01 * MOST_CELLS
    assert written([kit.Raster(cells)], Box(9e9, 9e9, -9e9, -9e9))[1][0]["count"] == 0


def test_an_individual_with_no_genes_can_be_inspected():
    world = evolarium.make(EXAMPLES / "wolf_sheep.py", seed=1, params={"scale": 0.1}).world
    described = describe_individual(world, int(world.sheep.id[0]))
    assert (described["species"], described["genes"], described["gene_count"]) == ("sheep", [], 0)
