"""Makes the README's moving picture: one part of Origins, early in a run and much later.

python scripts/readme_film.py
"""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import evolarium

FILM = Path(__file__).parents[1] / "docs" / "images" / "origins.webp"
SEED, FRAMES, MILLISECONDS = 3, 70, 55
EARLY, LATE = 500, 40_000
WORLD_WIDTH, LEFT, TOP, SIDE, HEIGHT, GAP = 1800, 640, 40, 444, 400, 6
"""In pixels: the whole world as it is drawn, the part that is shown, and the gap between the halves."""


def close_ups(start: int, caption: str) -> list[Image.Image]:
    simulation = evolarium.make("origins", seed=SEED, threads=1).step(start)
    frames = []
    for _ in range(FRAMES):
        frame = simulation.step().render(WORLD_WIDTH).crop((LEFT, TOP, LEFT + SIDE, TOP + HEIGHT))
        pen = ImageDraw.Draw(frame)
        pen.rectangle((0, 0, SIDE, 30), fill="#0d141f")
        pen.text((10, 15), f"Tick {start:,}: {caption}", font=ImageFont.load_default(17), anchor="lm")
        frames.append(frame)
    return frames


def side_by_side(left: Image.Image, right: Image.Image) -> Image.Image:
    both = Image.new("RGB", (2 * SIDE + GAP, HEIGHT), "#0d141f")
    both.paste(left)
    both.paste(right, (SIDE + GAP, 0))
    return both


if __name__ == "__main__":
    first, *rest = map(
        side_by_side, close_ups(EARLY, "one kind of omnivore"), close_ups(LATE, "its descendants")
    )
    first.save(FILM, save_all=True, append_images=rest, duration=MILLISECONDS, loop=0, quality=40)
