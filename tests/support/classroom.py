"""The real classroom in a child process, with plain clients for its teacher and its pupils."""

import contextlib
import csv
import io
import time
from urllib.parse import urlsplit

import httpx
from support.processes import wait_for
from support.viewer import PATIENCE, PLAIN_HTTP, Client, viewer
from websockets.sync.client import connect


class Visitor:
    """One browser's worth of cookies."""

    def __init__(self, server, path):
        self.server, self.path = server, path
        self.site = f"http://{urlsplit(server.url).netloc}"
        limits = httpx.Limits(keepalive_expiry=2)  # Before the server closes an idle connection.
        self.http = httpx.Client(base_url=self.site + path, limits=limits, **PLAIN_HTTP)

    @property
    def cookie(self):
        return {"cookie": "; ".join(f"{one.name}={one.value}" for one in self.http.cookies.jar)}

    @contextlib.contextmanager
    def client(self, query="", kind=Client, **options):
        url = f"{self.site.replace('http', 'ws')}{self.path}live{query}"
        with connect(url, additional_headers=self.cookie, max_size=None, proxy=None, **options) as socket:
            yield kind(socket)

    def get(self, path):
        return self.http.get(path).raise_for_status().json()

    def post(self, path, **form):
        answer = self.http.post(path, json=form)
        assert answer.is_success, answer.text

    def rows(self, path):
        """Of a CSV."""
        text = self.http.get(path).raise_for_status().content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))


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

    def apply(self, visitor, nickname, code=None, **more):
        form = {"code": code or self.code, "nickname": nickname, **more}
        return visitor.http.post(f"{visitor.site}/join", json=form)

    def ask_back(self, nickname):
        """From a browser with no cookie. It has the `request`, which is yet to be answered."""
        pupil = self.visitor()
        pupil.request = self.apply(pupil, nickname, is_returning=True).raise_for_status().json()
        return pupil

    def look_in(self, pupil):
        return pupil.http.post(f"{pupil.site}/return", json={"ticket": pupil.request["ticket"]}).status_code

    def come_back(self, nickname):
        pupil = self.ask_back(nickname)
        self.teacher.post("api/class/returning", numbers=[pupil.request["number"]], is_granted=True)
        assert self.look_in(pupil) == 200
        return pupil

    def gather(self, world, seconds=PATIENCE, **form):
        self.teacher.post("api/gathered", world=world, **form)

        def look():
            time.sleep(0.2)
            table = self.teacher.get("api/gathered")["table"]
            return not table["is_busy"] and table

        return wait_for(look, seconds)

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
            count = sum(
                assignment["status"] == "done" and not assignment["is_set_aside"]
                for assignment in experiment["assignments"]
            )
            return count == done and experiment["is_compared"] and experiment

        return wait_for(look, PATIENCE)


def assigned(client, experiment, status="running"):
    """A pupil's task, once it is in this experiment and has this status."""

    def task():
        return client.topics.get("lesson", {}).get("task") or {}

    client.until(lambda: (task().get("experiment"), task().get("status")) == (experiment, status))
    return task()


@contextlib.contextmanager
def classroom(folder, *arguments, **options):
    # As in a terminal of its own. In ours, other tests would starve its workers, whose priority is low.
    with (
        viewer(folder, *arguments, command=("classroom",), start_new_session=True, **options) as server,
        contextlib.ExitStack() as closing,
    ):
        yield Class(server, closing)
