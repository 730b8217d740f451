"""The viewer's page as one text that needs no other file, and the films that it shows as it loads."""

import base64
import html
import io
import json
import posixpath
import re
from urllib.parse import quote

from evolarium.engine.world import default_switches
from evolarium.plugins.registry import WorldType
from evolarium.runs.simulation import Simulation
from evolarium.scene.drawing import draw
from evolarium.settings.settings import make_settings
from evolarium.viewer.assets import STATIC
from evolarium.viewer.library.showcase import Showcase

_WORKER_SCRIPTS = ("files.js", "folders.js", "main.js")
_REPLACED_MODULES = {"core/transport.js": "published/transport.js"}
_IMPORT = re.compile(r'(\bfrom |\bimport )"(\.\.?/[^"]+\.js)"')
_KEPT_IN_ADDRESSES = " !\"$&'()*+,/:;=>?@[\\]^`{|}"

_FILM_WIDTH, _FILM_FRAMES, _FILM_MILLISECONDS = 320, 14, 80
_FILM_FIRST_TICK, _TICKS_A_FRAME = 60, 3


def viewer_page(title: str, head_html: str) -> str:
    """`head_html` must define `evolariumRuntime`. What is put before `</body>` does not delay the page."""
    page = _read("index.html").replace('"static/icons.svg#', '"#icon-')
    page = page.replace('  <script type="module" src="static/main.js"></script>\n', "")
    page = re.sub(r'<link rel="stylesheet" href="static/([^"]+)">', lambda link: _style(link[1]), page)
    head, body = _with_mark(page).split("</head>\n<body>")
    body, end = body.split("</body>")
    icons = _read("icons.svg").replace('<symbol id="', '<symbol id="icon-')
    name = html.escape(title)
    return "\n".join(
        [
            head.replace("<title>Evolarium<", f"<title>{name}<") + _style("published/published.css"),
            head_html,
            f'<script type="importmap">{_in_script({"imports": _modules()})}</script>',
            "</head>\n<body>",
            _with_mark(_read("published/loading.html")).replace("Evolarium</h1>", f"{name}</h1>"),
            f"<script>\n{_read('published/film.js')}</script>",
            f"<div hidden>{icons}</div>",
            body.replace("Evolarium</h1>", f"{name}</h1>"),
            f'<script type="application/json" id="worker-script">{_in_script(_worker_script())}</script>',
            # Python starts while the rest of the page's modules are still being read.
            '<script type="module" async>import "evolarium/published/room.js";</script>',
            '<script type="module" async>import "evolarium/published/page.js";</script>',
            f"</body>{end}",
        ]
    )


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _with_mark(text: str) -> str:
    address = "data:image/svg+xml;base64," + base64.b64encode(_read("mark.svg").encode()).decode()
    return re.sub(r'"(static|\.\.)/mark\.svg"', f'"{address}"', text)


def _style(name: str) -> str:
    return f"<style>\n{_with_mark(_read(name))}</style>"


def _in_script(value: object) -> str:
    """JSON in which no text can end the script."""
    return json.dumps(value).replace("<", "\\u003c")


def _worker_script() -> str:
    return "\n".join(_read(f"published/worker/{name}") for name in _WORKER_SCRIPTS)


def _modules() -> dict[str, str]:
    """Each module as an address that holds its text. A page on a disk may import no file."""
    files = (file for file in STATIC.rglob("*.js") if file.parent.name not in ("classroom", "worker"))
    names = sorted(file.relative_to(STATIC).as_posix() for file in files)
    return {
        f"evolarium/{name}": "data:text/javascript," + quote(_module(name), _KEPT_IN_ADDRESSES)
        for name in names
    }


def _module(name: str) -> str:
    if name in _REPLACED_MODULES:
        return f'export * from "evolarium/{_REPLACED_MODULES[name]}";'

    def by_name(found: re.Match[str]) -> str:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
        return f'{found[1]}"evolarium/{path}"'

    return f"{_with_mark(_IMPORT.sub(by_name, _read(name)))}//# sourceURL=evolarium/{name}"


def film_of(world_type: WorldType) -> bytes:
    """A moment of the world as an animated WebP, from its evolved genes if it ships with any."""
    evolved = Showcase(world_type).genes(None)
    settings = make_settings(world_type, seed=1, genes=evolved.files if evolved else [])
    simulation = Simulation.start(settings, threads=1).step(_FILM_FIRST_TICK)
    switches, film = default_switches(world_type), io.BytesIO()
    first, *others = (
        draw(simulation.step(_TICKS_A_FRAME).world.scene(switches), _FILM_WIDTH) for _ in range(_FILM_FRAMES)
    )
    others = [frame.resize(first.size) for frame in others]  # A world may change its shape.
    first.save(film, "webp", save_all=True, append_images=others, duration=_FILM_MILLISECONDS, quality=25)
    return film.getvalue()
