# ruff: noqa: F811
import os
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from support.ponds import write_pond
from support.processes import POND
from support.runs import BUILT_IN, cli, contents, workplace  # noqa: F401

import evolarium
from evolarium.reports import recording
from evolarium.storage.files import writing


def pond_at(tick, width):
    return evolarium.make(write_pond(), seed=3).step(tick).render(width)


def error(picture, expected):
    return np.abs(np.asarray(picture.convert("RGB"), float) - np.asarray(expected)).mean()


def test_a_png_is_the_last_tick_as_render_draws_it(cli):
    result = cli("record -o out.png --seed 3 --from 5 --ticks 25 --json", write_pond()).json
    assert (result["tick"], result["frames"]) == (30, 1)
    assert error(Image.open("out.png"), pond_at(30, 960)) == 0


def test_a_gif_runs_from_the_first_tick_to_the_last(cli):
    assert cli("record -o out.gif --seed 3 --ticks 25 --every 10 --width 320", write_pond()).status == 0
    with Image.open("out.gif") as film:
        assert film.n_frames == 4
        for frame, tick in enumerate((0, 10, 20, 25)):
            film.seek(frame)
            assert error(film, pond_at(tick, 320)) < 1 < error(film, pond_at(tick + 10, 320))


def test_an_mp4_has_even_sides_and_every_frame(cli):
    assert cli("record -o out.mp4 --seed 3 --ticks 12 --width 321", write_pond()).status == 0
    with av.open("out.mp4") as film:
        frames = [frame.to_image() for frame in film.decode()]
    assert (len(frames), frames[0].size) == (13, (322, 202))
    assert error(frames[-1], pond_at(12, 322).resize((322, 202))) < error(
        frames[-1], pond_at(0, 322).resize((322, 202))
    )


def test_an_mp4_plays_as_it_loads_and_in_its_true_colours():
    colour = (200, 60, 30)
    with writing(Path("a: b/out.mp4" if os.name == "posix" else "out.mp4")) as file:
        recording._write_mp4([Image.new("RGB", (32, 32), colour)] * 2, (32, 32), file)
    [path] = Path().rglob("*.mp4")
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    with av.open(path.resolve()) as film:
        frame = next(film.decode())
    assert (frame.colorspace, frame.color_range) == (1, 1)
    shown = frame.to_ndarray(format="rgb24", src_colorspace="itu709")[9, 9]
    assert shown.tolist() == pytest.approx(colour, abs=4)


def test_a_run_is_recorded_at_any_tick_and_left_alone(cli):
    cli("run --seed 3 --ticks 40 --out run", write_pond())
    before = contents("run")
    for option, tick in (("", 40), ("--from 15", 15), ("--ticks 10", 50)):
        assert cli(f"record run -o out.png --plugin variant.py {option}").status == 0
        assert error(Image.open("out.png"), pond_at(tick, 960)) == 0
    assert contents("run") == before
    assert "fork" in cli("record run -o out.png --plugin variant.py --seed 4").err


@pytest.mark.parametrize("world", BUILT_IN)
def test_recording_changes_no_world(cli, world):
    recorded = cli(f"record {world} -o out.gif --seed 1 --ticks 6 --every 3 --width 100 --json").json
    assert recorded["digest"] == evolarium.make(world, seed=1).step(6).digest()
    assert len(Image.open("out.gif").convert("RGB").getcolors()) > 20


def test_a_switch_changes_the_look(cli):
    cli("record strangeworld -o out.png --ticks 0 --switch b")
    assert max(Image.open("out.png").getcolors(2**24))[1] == (255, 255, 255)


def test_an_interrupted_film_keeps_its_frames(cli):
    world = write_pond("""
        def step(self):
            super().step()
            if self.tick == 4:
                raise KeyboardInterrupt
    """)
    assert cli("record -o out.gif --ticks 20", world).status == 130
    assert Image.open("out.gif").n_frames == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o out.avi", ".png or .gif or .mp4"),
        ("-o out.gif --width 0", "--width"),
        ("-o out.png --every 2", "applies to a film"),
        ("-o out.gif --ticks 1e6 --every 1", "too large"),
        ("-o out.png --switch z", "switch"),
        ("-o out.mp4", '-m pip install "av>='),
    ],
)
def test_wrong_input_leaves_no_file(cli, monkeypatch, options, cause):
    monkeypatch.setitem(sys.modules, "av", None)
    result = cli(f"record {options}", POND)
    assert (result.status, cause in result.err, list(Path().iterdir())) == (2, True, [])


@pytest.mark.parametrize("name", ["film.mp4", "film.gif"])
def test_a_film_that_the_disk_cannot_take_says_so_and_leaves_nothing(cli, name):
    resource = pytest.importorskip("resource")
    pond_at(2, 64)  # Compiling writes files too.
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, usual[1]))
    try:
        failure = cli(f"record variant.py --seed 3 --ticks 4 -o out/{name}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert failure.status == 1 and f"Cannot write {Path('out', name)}: File too large" in failure.err
    assert contents("out") == {}
