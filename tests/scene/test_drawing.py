import numpy as np
import pytest

from evolarium.kit import Circle, Lines, Polygon, Raster, Scene, Sprites, Stroke
from evolarium.scene.drawing import MAX_SIDE, draw

RED, GREEN, BLUE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]
FLAG = (Polygon(((0, 0), (1, 0), (1, -1), (0, -1))),)
"""A square ahead of the sprite and above it."""


def picture(*layers, **look):
    """Indexed by x, then y. One unit is one pixel."""
    scene = Scene(100, 100, layers, **{"background": "#000000"} | look)
    return np.asarray(draw(scene, 100)).astype(int).swapaxes(0, 1)


def centred(**fields):
    return Sprites([50], [50], **{"size": 20, "colour": "#ff0000"} | fields)


def area(pixels):
    return pixels[..., 0].sum() / 255


def test_the_picture_keeps_the_scenes_proportions():
    assert draw(Scene(200, 50, []), 400).size == (400, 100)
    assert draw(Scene(1, 10**4, []), 960).size == (1, MAX_SIDE)


def test_the_background_runs_from_top_to_bottom():
    pixels = picture(background="#ff0000", background_bottom="#0000ff")
    assert pixels[5, [0, 50, 99]] == pytest.approx(np.array([RED, [127, 0, 127], BLUE]), abs=3)


@pytest.mark.parametrize("radius", [2, 5, 20])
def test_a_disc_has_its_area_and_place(radius):
    pixels = picture(Sprites([30.3], [60.6], size=radius, colour="#ff0000"))
    assert area(pixels) == pytest.approx(np.pi * radius**2, rel=0.12)
    weights, middles = pixels[..., 0], np.arange(100) + 0.5
    assert np.average(middles, weights=weights.sum(axis=1)) == pytest.approx(30.3, abs=0.2)
    assert np.average(middles, weights=weights.sum(axis=0)) == pytest.approx(60.6, abs=0.2)


def test_edges_are_smooth_unless_turned_off():
    assert len(np.unique(picture(centred())[..., 0])) > 5
    assert np.unique(picture(centred(), antialias=False)[..., 0]).tolist() == [0, 255]


def test_each_sprite_has_its_own_size_colour_and_opacity():
    pixels = picture(Sprites([20, 70], [50, 50], size=[4, 12], colour=[GREEN, BLUE], opacity=[1, 0.5]))
    assert pixels[[20, 28, 78], 50].tolist() == [GREEN, BLACK, [0, 0, 128]]


@pytest.mark.parametrize(
    ("facing", "upright", "corner"),
    [
        ((1, 0), False, (60, 40)),
        ((0, 3), False, (60, 60)),
        ((-1, 0), False, (40, 60)),
        ((-1, 0), True, (40, 40)),
    ],
)
def test_shapes_turn_and_stay_upright(facing, upright, corner):
    pixels = picture(centred(shape=FLAG, facing=([facing[0]], [facing[1]]), upright=upright))
    assert pixels[corner].tolist() == RED
    assert area(pixels) == pytest.approx(400, rel=0.05)


def test_parts_and_layers_cover_those_before():
    shape = (Circle(), Circle(0.5, 0, 0.3, "#00ff00"), Circle(-0.5, 0, 0.3, "#0000ff", opacity=0.5))
    pixels = picture(centred(shape=shape), Lines([0], [35.5], [100], [35.5], colour="#0000ff", width=3))
    assert pixels[[50, 60, 40], 50].tolist() == [RED, GREEN, [127, 0, 128]]
    assert pixels[50, 33:38].tolist() == [RED, BLUE, BLUE, BLUE, RED]


def test_outlines_and_wireframes_are_one_pixel_wide():
    assert area(picture(centred(shape=(Circle(outline=True),)))) == pytest.approx(2 * np.pi * 20, rel=0.12)
    assert area(picture(centred(), wireframe=True)) == pytest.approx(2 * np.pi * 20, rel=0.12)
    assert area(picture(centred(shape=FLAG), wireframe=True)) == pytest.approx(80, rel=0.12)


def test_a_stroke_has_its_width_and_is_never_under_a_pixel():
    for width, expected in ((0, 1), (0.25, 5)):
        pixels = picture(centred(shape=(Stroke(((-1, 0), (1, 0)), width),)))
        assert area(pixels[50]) == pytest.approx(expected, abs=0.1)


def test_a_sphere_is_lit_from_the_upper_left_however_it_faces():
    pixels = picture(centred(shape=(Circle(shaded=True),), facing=([-1], [0])))
    assert pixels[43, 43, 1] > 120
    assert pixels[61, 61, 0] < 150


def test_a_glow_fades_outward_behind_the_sprite():
    pixels = picture(centred(size=10, glow="#00ff00"))
    assert pixels[50, 50].tolist() == RED
    assert pixels[62, 50, 1] > pixels[68, 50, 1] > pixels[73, 50, 1] == 0


def test_a_crowd_looks_like_the_same_sprites_drawn_singly():
    x, y = np.random.default_rng(1).uniform(10, 990, (2, 4000))
    half = slice(0, None, 2), slice(1, None, 2)
    crowd, singly = (
        np.asarray(draw(Scene(1000, 1000, layers, background="#000000"), 1000), float)
        .reshape(20, 50, 20, -1)
        .sum(axis=(1, 3))
        for layers in ([Sprites(x, y, size=0.8)], [Sprites(x[rows], y[rows], size=0.8) for rows in half])
    )
    assert np.corrcoef(crowd.ravel(), singly.ravel())[0, 1] > 0.9
    assert crowd.mean() == pytest.approx(singly.mean(), rel=0.25)


def test_what_has_no_place_is_left_out():
    lost = np.array([np.nan, np.inf, -1e30])
    assert not picture(
        Sprites(lost, lost), Lines(lost, lost, lost, lost), Sprites([], []), centred(size=np.nan)
    ).any()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"colour": "red"}, "#rrggbb"),
        ({"size": [1, 2]}, "size"),
        ({"colour": [1, 2, 3]}, r"\(1, 3\)"),
        ({"facing": [0.5]}, "facing"),
    ],
)
def test_a_wrong_layer_is_refused_where_it_is_made(fields, cause):
    with pytest.raises(ValueError, match=cause):
        centred(**fields)


def test_colours_out_of_range_are_clipped():
    assert centred(colour=[[300.0, -5, np.nan]]).colour.tolist() == [RED]


@pytest.mark.parametrize("width", [0, -5, 10**6, "wide", None])
def test_an_impossible_width_is_refused(width):
    with pytest.raises(ValueError, match="width must be from 1 to 8,192"):
        draw(Scene(100, 1, []), width)


def test_a_raster_shades_its_values_and_covers_the_scene():
    raster = Raster([[0, 5], [99, np.nan]], colours=("#000000", "#c80000", "#00c800"), high=10)
    picture = np.asarray(draw(Scene(40, 20, [raster]), 40))
    corners = picture[[0, 0, -1, -1], [0, -1, 0, -1]]
    assert corners.tolist() == [[0, 0, 0], [200, 0, 0], [0, 200, 0], [0, 0, 0]]
    with pytest.raises(ValueError, match="use their `grid`"):
        Raster(np.zeros(9))
