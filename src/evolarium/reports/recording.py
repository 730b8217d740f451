"""Pictures and films of a simulation, with no browser or screen."""

import itertools
import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
from PIL import Image

from evolarium.engine.world import default_switches
from evolarium.errors import InputError, missing_extra, unknown
from evolarium.limits import MAX_TICK
from evolarium.plugins.registry import WorldType
from evolarium.reports.destinations import checked_destination
from evolarium.runs.simulation import Simulation
from evolarium.scene.drawing import MAX_SIDE, draw
from evolarium.settings.settings import Length, whole_number
from evolarium.storage.files import writing

DEFAULT_TICKS = 600
FRAME_RATE = 25
MAX_GIF_PIXELS = 10**9
"""In all frames together, since a GIF is put together in memory."""
_WIDTHS = {".png": 960, ".gif": 640, ".mp4": 960}
_USUAL_FRAMES = {".png": 1, ".gif": 300, ".mp4": 3000}
_PALETTE_FRAMES = 8


@dataclass(frozen=True)
class Recording:
    """What to record, checked. A `.png` is the last frame alone."""

    path: Path
    ticks: int
    every: int
    width: int

    @classmethod
    def checked(cls, file: Path, ticks: object, every: object = None, width: object = None) -> Self:
        path = checked_destination(file, tuple(_WIDTHS), "A recording")
        suffix = path.suffix.lower()
        if suffix == ".mp4":
            try:
                import av  # noqa: F401
            except ImportError:
                raise missing_extra("An .mp4", "video") from None
        if suffix == ".png" and every is not None:
            raise InputError("--every applies to a film. A .png shows the last tick alone.")
        span = whole_number("--ticks", ticks, 0, MAX_TICK)
        usual = max(2 if span >= 50 else 1, math.ceil(span / _USUAL_FRAMES[suffix]))
        return cls(
            path,
            span,
            usual if every is None else whole_number("--every", every, 1, MAX_TICK),
            _WIDTHS[suffix] if width is None else whole_number("--width", width, 16, MAX_SIDE),
        )

    @property
    def frames(self) -> int:
        return 1 if self.path.suffix.lower() == ".png" else 1 + math.ceil(self.ticks / self.every)

    def make(
        self, simulation: Simulation, switches: Mapping[str, bool], progress: Callable[[int], None]
    ) -> None:
        """Step the simulation and write the file. After Ctrl-C the file holds the frames so far."""
        start, end = simulation.tick, simulation.tick + self.ticks
        interruptions = []

        def picture() -> Image.Image:
            return draw(simulation.world.scene(switches), self.width)

        def stops(every: int) -> Iterator[int]:
            for tick in range(start, end, every):
                simulation.run_to(Length(ticks=min(end, tick + every)))
                progress(simulation.tick - start)
                yield simulation.tick

        def film(first: Image.Image) -> Iterator[Image.Image]:
            yield first
            try:
                for _ in stops(self.every):
                    yield picture().resize(first.size)
            except KeyboardInterrupt as interruption:
                interruptions.append(interruption)

        suffix = self.path.suffix.lower()
        with writing(self.path) as file:
            if suffix == ".png":
                for _ in stops(max(1, self.ticks // 100)):
                    pass
                picture().save(file, "png")
            else:
                first = picture()
                if suffix == ".gif" and first.width * first.height * self.frames > MAX_GIF_PIXELS:
                    raise InputError(
                        f"A GIF of {self.frames:,} frames of {first.width} × {first.height} is too large. "
                        "Raise --every, lower --width, or record an .mp4."
                    )
                (_write_gif if suffix == ".gif" else _write_mp4)(film(first), first.size, file)
        if interruptions:
            raise interruptions[0]


def flipped_switches(world_type: WorldType, keys: Iterable[str]) -> dict[str, bool]:
    """A world's switches after these keys have been pressed."""
    switches = default_switches(world_type)
    for key in keys:
        if key not in switches:
            raise unknown(f"switch of {world_type.name}", key, switches)
        switches[key] = not switches[key]
    return switches


def _write_gif(frames: Iterable[Image.Image], size: tuple[int, int], file: BinaryIO) -> None:
    """One palette for the whole film keeps it from flickering, so the frames wait for the last."""
    waiting = [zlib.compress(frame.tobytes(), 1) for frame in frames]

    def thawed(packed: bytes) -> Image.Image:
        return Image.frombytes("RGB", size, zlib.decompress(packed))

    palette = _palette(map(thawed, waiting[:: -1 - len(waiting) // _PALETTE_FRAMES]))
    indexed = (thawed(packed).quantize(palette=palette, dither=Image.Dither.NONE) for packed in waiting)
    next(indexed).save(file, "gif", save_all=True, append_images=indexed, duration=1000 // FRAME_RATE, loop=0)


def _palette(frames: Iterable[Image.Image]) -> Image.Image:
    """Colours count by the root of their area, or the background would crowd out all that lives."""
    counts, colours = zip(*itertools.chain(*(frame.getcolors(2**24) or () for frame in frames)), strict=True)
    weighted = np.repeat(np.array(colours, np.uint8), np.sqrt(counts).astype(np.int64), axis=0)
    # One entry stays free to mark the pixels that a frame leaves as they were.
    return Image.fromarray(weighted[None]).quantize(255, Image.Quantize.MEDIANCUT)


def _write_mp4(frames: Iterable[Image.Image], size: tuple[int, int], file: BinaryIO) -> None:
    import av
    from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

    # The index goes first, so that a page can play the film as it loads. To move it, FFmpeg reads the file.
    with av.open(f"file:{file.name}", "w", "mp4", container_options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("h264", FRAME_RATE, {"crf": "20", "preset": "veryfast"})
        # Players expect half-resolution colour, which needs even sides.
        stream.width, stream.height = (side + side % 2 for side in size)
        stream.pix_fmt = "yuv420p"
        # Without these, each player guesses, and the colours shift.
        codec = stream.codec_context
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
        for frame in frames:
            picture = av.VideoFrame.from_ndarray(np.asarray(frame), "rgb24").reformat(
                stream.width, stream.height, "yuv420p", dst_colorspace="itu709", dst_color_range="MPEG"
            )
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
