"""A published page in a browser, on a disk or on a plain server, and a Worker in it that runs Python."""

import contextlib
import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from evolarium.publishing.node import run_in_node

_START = """async () => {
    const source = `function main(pyodide) {
        self.onmessage = ({ data }) => {
            try { postMessage({ value: pyodide.runPython(data) }); }
            catch (error) { postMessage({ error: String(error) }); }
        };
    }`;
    window.testWorker = await evolariumRuntime.startWorker(source);
}"""
_RUN = """(code) => new Promise((resolve) => {
    testWorker.onmessage = ({ data }) => resolve(data);
    testWorker.postMessage(code);
})"""


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if not self.server.is_down:  # Or else the connection closes with no answer.
            super().do_GET()

    def copyfile(self, source, output):
        contents = source.read()
        self.server.bytes_sent += len(contents)
        output.write(contents)

    def log_request(self, code="-", size="-"):
        self.server.requests.append((self.path, code))

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def static_server(folder: Path):
    """Serves a folder under a sub-path, with no special headers. It has `url`, `requests`, `bytes_sent`."""
    handler = partial(_Handler, directory=str(folder.parent))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/{folder.name}/", []
        server.is_down, server.bytes_sent = False, 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class PagePython:
    """A Worker of its own, started as the viewer starts its Workers."""

    def __init__(self, page):
        self._page = page
        page.evaluate(_START)

    def run(self, code):
        answer = self._page.evaluate(_RUN, code)
        assert "error" not in answer, answer["error"]
        return answer.get("value")

    def call(self, function, *arguments):
        """Call the page's copy of a function of a self-contained module, with and for JSON."""
        return json.loads(self.run(call_code(function, arguments)))


def call_code(function, arguments):
    source = Path(function.__code__.co_filename).read_text(encoding="utf-8")
    return (
        f"import json\nscope = {{}}\nexec({source!r}, scope)\n"
        f"json.dumps(scope[{function.__name__!r}](*json.loads({json.dumps(arguments)!r})))"
    )


def parts_of(folder: Path):
    """The manifest of a published folder, and its parts by name."""
    page = (folder / "index.html").read_text(encoding="utf-8")
    manifest = json.loads(re.search(r"= makeRuntime\((\{.*\})\);", page)[1])
    return manifest, {name: (folder / part["file"]).read_bytes() for name, part in manifest["parts"].items()}


def run_in_folder(folder: Path, code):
    """Python code in a published folder's own Python, in Node. Its last expression is JSON."""
    manifest, parts = parts_of(folder)
    return run_in_node(code, {}, {name: parts[name] for name in manifest["runtimeParts"]})


@contextlib.contextmanager
def opened(browser, url):
    """A `PagePython`. The page may ask nothing of any other place."""
    with browser.new_context() as context:
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(url)
        yield PagePython(page)
    assert [address for address in asked if not address.startswith((url, "blob:", "data:"))] == []
