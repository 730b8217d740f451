"""Makes the gallery picture of each installed world.

python scripts/showcase.py [WORLD...]      needs Chromium on PATH
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from evolarium.plugins.registry import find_world, world_names
from evolarium.runs.folder.reader import RunFolder
from evolarium.settings.settings import default_length
from evolarium.viewer.library.showcase import Showcase

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.processes import EVOLARIUM
from support.viewer import Screen, chromium, viewer

DEFAULT_LENGTHS = 3
TICKS_TO_SPREAD = 45
"""A generation ends with everyone at the start, which makes a poor picture."""
PICTURE_SIZE = (768, 432)
SHARE_OF_WIDTH, CLOSER = 0.55, {"strangeworld": 0.28}
"""Of the world, in the picture. Small animals need a closer look."""

_AIM_AT_THE_BUSIEST_PLACE = """(share) => {
    const scene = state.frame.scenes[0];
    const places = scene.layers.flatMap((layer) => [...(layer.ids ?? [])].map((_, at) => placeOf(layer, at)));
    const near = (share * scene.width) / 4;
    const company = ([x, y]) => places.filter(([u, v]) => Math.hypot(x - u, y - v) < near).length;
    const [x, y] = places.reduce((best, place) => (company(place) > company(best) ? place : best));
    const zoom = innerWidth / (share * scene.width);
    const inside = (at, side, window) => Math.min(Math.max(at, window / 2 / zoom), side - window / 2 / zoom);
    camera.lookAt(inside(x, scene.width, innerWidth), inside(y, scene.height, innerHeight), zoom);
    return import("/static/canvas/stage.js").then(({ redraw }) => redraw());
}"""


def make(browser: Any, name: str, folder: Path) -> None:
    world_type = find_world(name)
    featured = next((key for key, preset in world_type.presets.items() if preset.featured), None)
    showcase, length = Showcase(world_type), default_length(world_type, featured)
    arguments = ["run", name, "--seed", "1", f"--{length.unit}", str(DEFAULT_LENGTHS * length.total)]
    arguments += ["--preset", featured] if featured else []
    subprocess.run([*EVOLARIUM, *arguments, "--out", "run"], cwd=folder, check=True)
    showcase.folder.mkdir(parents=True, exist_ok=True)

    width, height = PICTURE_SIZE
    with viewer(folder, "run") as server, server.client() as client:
        client.send("pause")
        client.until(lambda: client.status.get("paused"))
        client.go_to(max(RunFolder(folder / "run").checkpoints()) + TICKS_TO_SPREAD)
        page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=2)
        screen = Screen(page, server.url)
        page.add_style_tag(
            content="#laboratory { grid-template: 'clearing' 1fr } #rail, #dock, #strips { display: none }"
        )
        screen.until("drawn.frames > 0")
        screen.settled()
        page.evaluate(_AIM_AT_THE_BUSIEST_PLACE, CLOSER.get(name, SHARE_OF_WIDTH))
        picture = Image.fromarray(screen.picture().astype(np.uint8))
        picture.resize(PICTURE_SIZE, Image.Resampling.LANCZOS).save(showcase.picture, quality=85, method=6)
        page.close()


if __name__ == "__main__":
    with chromium() as launched:
        for world in sys.argv[1:] or world_names():
            with tempfile.TemporaryDirectory() as scratch:
                make(launched, world, Path(scratch))
