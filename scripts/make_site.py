"""Writes the website: the laboratory with every world, and the lessons and the manual as pages beside it.

python scripts/make_site.py [FOLDER]
"""

import argparse
import base64
import io
import posixpath
import re
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, FileSystemLoader
from markdown_it import MarkdownIt

import evolarium
from evolarium.errors import EvolariumError
from evolarium.plugins.registry import find_world, load_plugin_file
from evolarium.publishing.offline import SERVICE_WORKER
from evolarium.viewer.assets import STATIC
from evolarium.viewer.library.showcase import Showcase

ROOT = Path(__file__).resolve().parents[1]
DOCS, EXAMPLES = ROOT / "docs", ROOT / "examples"
LESSONS = sorted(DOCS.glob("lesson*.md"), key=lambda lesson: lesson.stem)
VIEWER = "http://127.0.0.1:8642/"
"""The lessons link to the installed viewer. On the site, those links lead to its own laboratory."""
LARGEST_PICTURE_BYTES = 300_000
"""Every reader's browser keeps the whole site, so the manual's films are left out."""
PICTURE_TYPES = {".webp": "image/webp", ".svg": "image/svg+xml", ".png": "image/png", ".gif": "image/gif"}

markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
templates = Environment(loader=FileSystemLoader(Path(__file__).with_name("site_pages")), autoescape=True)


def path_of(source: Path) -> str:
    """Of its page, under the site's `lessons/`."""
    path = source.relative_to(DOCS).with_suffix(".html").as_posix()
    return path if source in LESSONS else f"manual/{path}"


def relative(target: str, page: str) -> str:
    return posixpath.relpath(f"/lessons/{target}", posixpath.dirname(f"/lessons/{page}"))


def laboratory_from(page: str) -> str:
    return relative("..", page) + "/"


def inline(contents: bytes, suffix: str) -> str:
    return f"data:{PICTURE_TYPES[suffix]};base64,{base64.b64encode(contents).decode()}"


def worlds_of(lesson: Path) -> list[str]:
    links = re.findall(rf"\({re.escape(VIEWER)}#([^)]*)\)", lesson.read_text(encoding="utf-8"))
    return [name for link in links for name in parse_qs(link).get("start", [])]


def example_worlds() -> list[Path]:
    files = {EXAMPLES / f"{name}.py" for lesson in LESSONS for name in worlds_of(lesson)}
    return sorted(file for file in files if file.exists())


def read_page(source: Path) -> BeautifulSoup:
    body = BeautifulSoup(markdown.render(source.read_text(encoding="utf-8")), "html.parser")
    for heading in body.select("h1, h2, h3, h4"):  # As GitHub names them.
        heading["id"] = re.sub(r"[^\w -]", "", heading.get_text().lower()).replace(" ", "-")
    for link in body.select("a"):
        point_at_site(link, source)
    for picture in body.select("img"):
        file = source.parent / str(picture["src"])
        if file.stat().st_size > LARGEST_PICTURE_BYTES:
            picture.decompose()
        else:
            picture["src"] = inline(file.read_bytes(), file.suffix)
    for table in body.select("table"):
        table.wrap(body.new_tag("div", attrs={"class": "table", "tabindex": "0"}))
    return body


def point_at_site(link: Tag, source: Path) -> None:
    address, page = str(link["href"]), path_of(source)
    url = urlsplit(address)
    if address.startswith(VIEWER):
        link["href"] = laboratory_from(page) + address.removeprefix(VIEWER)
        link["target"], link["class"] = "laboratory", "run"
    elif url.path and not url.scheme:
        target = (source.parent / url.path).resolve()
        if target.suffix == ".md" and target.is_relative_to(DOCS):
            link["href"] = url._replace(path=relative(path_of(target), page)).geturl()
        else:  # Code, which the site does not have.
            link.unwrap()


def lay_out_lesson(body: BeautifulSoup) -> None:
    """Number and time its steps, and mark what is for the teacher."""
    title = body.select("h1")[0]
    name = title.get_text().removeprefix("A lesson: ")
    title.string = name[0].upper() + name[1:]
    for heading in body.select("h2"):
        if step := re.fullmatch(r"(\d+)\. (.*) \((\d+ minutes)\)", heading.get_text()):
            heading.clear()
            for tag, text in zip(("b", "span", "small"), step.groups(), strict=True):
                heading.append(body.new_tag(tag, string=text))
        elif heading.get_text() == "What to expect":
            for part in (heading, *heading.find_next_siblings()):
                part["data-teacher"] = ""
    for paragraph in body.select("p"):
        if paragraph.get_text().startswith(("Before the class:", "In a classroom")):
            paragraph["data-teacher"] = ""
    for table in body.select("table"):
        if table.select("th")[-1].get_text() == "What to draw out":
            table["class"] = "questions"
            for cell in table.select("td:last-child"):
                cell["data-teacher"] = ""


def picture_of(world: str) -> str:
    if (shipped := Showcase(find_world(world)).picture).is_file():
        return inline(shipped.read_bytes(), ".webp")
    evolarium.make(world, seed=1).step(100).render(640).save(picture := io.BytesIO(), "webp")
    return inline(picture.getvalue(), ".webp")


def render(template: str, page: str, **values: object) -> str:
    return templates.get_template(template).render(
        laboratory=laboratory_from(page),
        to=lambda target: relative(target, page),
        mark=inline((STATIC / "mark.svg").read_bytes(), ".svg"),
        service_worker=SERVICE_WORKER,
        **values,
    )


def site_pages() -> dict[str, str]:
    """By their paths under the site's `lessons/`."""
    for file in example_worlds():
        load_plugin_file(file)
    pages, cards = {}, []
    for source in [*LESSONS, *sorted(set(DOCS.rglob("*.md")) - set(LESSONS))]:
        body, page, is_lesson = read_page(source), path_of(source), source in LESSONS
        if is_lesson:
            lay_out_lesson(body)
        title = body.select("h1")[0].extract().get_text()
        if is_lesson:
            picture = next(map(picture_of, worlds_of(source)), None)
            summary = body.select("p")[0].get_text()
            cards.append({"page": page, "title": title, "summary": summary, "picture": picture})
        pages[page] = render("article.html", page, title=title, body=body, is_lesson=is_lesson)
    return {"index.html": render("lessons.html", "index.html", title="Lessons", cards=cards)} | pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", default="site")
    folder = parser.parse_args().folder
    try:
        result = evolarium.publish(
            out=folder,
            plugin=example_worlds(),
            lessons=site_pages(),
            progress=lambda stage: print(f"{stage}…", file=sys.stderr),
        )
    except EvolariumError as error:
        sys.exit(str(error))
    print(
        f"Wrote {result['path']} ({result['bytes'] / 1e6:.1f} MB), for any static host. To see it here, run"
    )
    print(f'    python -m http.server --bind 127.0.0.1 --directory "{result["path"]}"')
    print("and open http://127.0.0.1:8000/")


if __name__ == "__main__":
    main()
