"""The real classroom in a child process, with plain clients for its teacher and its pupils."""

import contextlib
from urllib.parse import urlsplit

import httpx
from support.processes import wait_for
from support.viewer import PATIENCE, viewer


class Visitor:
    """One browser's worth of cookies."""

    def __init__(self, server, path):
        self.server, self.path = server, path
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{server.port}{path}", timeout=PATIENCE, trust_env=False
        )

    @property
    def cookie(self):
        return {"cookie": "; ".join(f"{one.name}={one.value}" for one in self.http.cookies.jar)}

    def client(self, query="", **options):
        return self.server.client(query, self.path, additional_headers=self.cookie, **options)

    def get(self, path):
        return self.http.get(path).raise_for_status().json()

    def post(self, path, **form):
        answer = self.http.post(path, json=form)
        assert answer.is_success, answer.text


class Class:
    def __init__(self, server, closing):
        self.server, self._closing = server, closing
        self.address = server.process.stdout.readline().strip().removeprefix("Pupils: ")
        self.code = urlsplit(self.address).path.strip("/")
        self.teacher = self.visitor("/teacher/")
        self.teacher.http.get("?" + urlsplit(server.url).query)

    def visitor(self, path="/room/"):
        visitor = Visitor(self.server, path)
        self._closing.callback(visitor.http.close)
        return visitor

    def apply(self, visitor, nickname, code=None):
        form = {"code": code or self.code, "nickname": nickname}
        return visitor.http.post(f"http://127.0.0.1:{self.server.port}/join", json=form)

    def join(self, nickname):
        pupil = self.visitor()
        self.apply(pupil, nickname).raise_for_status()
        return pupil

    def board(self):
        return self.teacher.get("api/class")

    def results(self, done):
        """The experiment, once so many of its runs are done and tested."""

        def look():
            experiment = self.board()["experiment"]
            count = sum(deal["status"] == "done" for deal in experiment["deals"])
            return count == done and experiment["is_compared"] and experiment

        return wait_for(look, PATIENCE)


@contextlib.contextmanager
def classroom(folder, *arguments, **options):
    # As in a terminal of its own. In ours, other tests would starve its workers, whose priority is low.
    with (
        viewer(folder, *arguments, command=("classroom",), start_new_session=True, **options) as server,
        contextlib.ExitStack() as closing,
    ):
        yield Class(server, closing)
