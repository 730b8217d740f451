"""Who is let in, and what bad input does to a real server."""

import json
import socket
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.viewer import PATIENCE, viewer
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from evolarium.errors import InputError
from evolarium.viewer.protocol.messages import MAX_MESSAGE_BYTES, Command, SlowCommand, parse_message
from evolarium.viewer.protocol.routes import MAX_UPLOAD_BYTES

FUZZ = settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
EDGES = st.sampled_from(
    [0, 1, 5, -1, 2**53, 2**63, 1e308, "", "k", "food.rate", "herbivore", "\ud800", "../x.py"]
)
SCALARS = EDGES | st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
ANYTHING = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=4), inner), max_leaves=6
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with viewer(tmp_path_factory.mktemp("guards"), "strangeworld", "--seed", 1) as running:
        yield running
        assert running.stop() == 130
        assert "Traceback" not in running.said()


def test_a_foreign_host_is_refused(server):
    for host in ("example.test", f"localhost.example.test:{server.port}", "127.0.0.1@example.test", ""):
        assert server.http.get("/", headers={"host": host}).status_code == 403
    for host in ("localhost", "127.0.0.1", "[::1]"):
        assert server.http.get("/", headers={"host": f"{host}:{server.port}"}).status_code == 200
    # The connection goes to the viewer; only the name in the handshake is another's.
    with (
        socket.create_connection(("127.0.0.1", server.port)) as line,
        pytest.raises(InvalidStatus, match="403"),
    ):
        connect(
            f"ws://example.test:{server.port}/live", sock=line, origin=f"http://example.test:{server.port}"
        )


@pytest.mark.parametrize("origin", ["http://example.test", "null", "http://127.0.0.1:1", ""])
def test_a_foreign_origin_is_refused(server, origin):
    with pytest.raises(InvalidStatus, match="403"), server.client(origin=origin):
        pass
    assert server.http.post("/api/release", headers={"origin": origin}, content=b"{}").status_code == 403


def test_another_site_may_link_to_the_page_but_not_embed_it_or_set_it_to_work(server):
    from_afar = {"sec-fetch-site": "cross-site"}
    assert server.http.get("/api/report.html", headers=from_afar).status_code == 403
    assert (
        "frame-ancestors 'none'" in server.http.get("/", headers=from_afar).headers["content-security-policy"]
    )


def test_any_other_host_requires_the_token_in_the_printed_url(serve):
    server = serve("--host", "0.0.0.0")
    (token,) = parse_qs(urlsplit(server.url).query)["token"]
    for path in ("/", "/static/main.js", "/api/gallery", "/?token=", "/?token=wr%C3%B6ng"):
        assert server.http.get(path).status_code == 403
    with pytest.raises(InvalidStatus, match="403"), server.client():
        pass
    assert server.http.get(f"/?token={token}", headers={"host": "example.test"}).status_code == 403
    assert server.http.get(f"/?token={token}").status_code == 200
    assert server.http.get("/api/gallery").status_code == 200  # By the cookie.
    with server.client(f"?token={token}") as client:
        client.until(lambda: "run" in client.topics)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("{", "Invalid JSON"),
        ("[" * 5000, "Invalid JSON"),
        (b"\x00\x01", "JSON text"),
        ('{"type": "explode"}', "explode"),
        ('{"type": "skip", "ticks": -1}', "ticks"),
        ('{"type": "drop_food", "x": NaN, "y": 1}', "finite"),
        ('{"type": "drop_food", "x": -5, "y": 1}', "outside the world"),
        ('{"type": "kill", "id": 99999999999}', "not alive"),
        ('{"type": "change", "key": "scale", "value": 2}', "mid-run"),
        ('{"type": "open", "world": "world.py", "start": "anew"}', "Unknown world"),
        (" " * MAX_MESSAGE_BYTES + '{"type": "pause"}', "at most"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_malformed_message_gets_an_error_and_the_run_goes_on(server, message, cause):
    with server.client() as client:
        client.socket.send(message)
        assert cause in client.refusal()
        client.sees_time_pass()


def test_a_huge_message_closes_only_its_own_connection(server):
    with server.client() as bystander, server.client() as client:
        with pytest.raises(ConnectionClosedError):
            client.socket.send("x" * 2**21)
            while True:
                client.socket.recv(PATIENCE)
        bystander.sees_time_pass()


@pytest.mark.parametrize(
    ("query", "body", "status", "cause"),
    [
        ("?name=notes.txt", b"hello", 400, "notes.txt"),
        ("", b'{"format": "evolarium-genes", "version": 1, "world": "fishtank"}', 400, "fishtank"),
        ("?count=0", b"{}", 400, "whole number"),
        ("", b"[" * 100_000, 400, "The upload"),
        ("", b" " * (MAX_UPLOAD_BYTES + 1), 413, "at most"),
    ],
    ids=["text", "other world", "count", "nested", "oversized"],
)
def test_a_bad_upload_gets_an_error_and_the_run_goes_on(server, query, body, status, cause):
    answer = server.http.post(f"/api/release{query}", content=body)
    assert answer.status_code == status and cause in answer.text
    with server.client() as client:
        client.sees_time_pass()


@FUZZ
@given(st.text() | ANYTHING.map(json.dumps))
def test_the_reader_refuses_any_other_text_cleanly(text):
    with pytest.raises(InputError):
        parse_message(text)


def test_fuzzed_commands_are_carried_out_or_refused_and_the_run_goes_on(server):
    fields = {
        kind.model_fields["type"].annotation.__args__[0]: list(kind.model_fields)[1:]
        for kind in (*Command.__subclasses__(), *SlowCommand.__subclasses__())
        if kind is not SlowCommand
    }
    fields["look"] = ["view", "switches", "inspected"]
    del fields["verify"], fields["branch"]  # They take their time.
    values = EDGES | ANYTHING | st.lists(st.floats(), min_size=4, max_size=4)
    commands = st.one_of(
        st.fixed_dictionaries({"type": st.just(kind), **dict.fromkeys(names, values)})
        for kind, names in fields.items()
    )
    with server.client() as client:

        @settings(FUZZ, max_examples=300)
        @given(commands)
        def survives(command):
            client.socket.send(json.dumps(command))
            client.send("skip", ticks=0)
            client.send("end of example")
            # An error that nobody foresaw comes with the file that raised it.
            while "end of example" not in (refusal := client.refusal()):
                assert "File " not in refusal

        survives()
        assert not client.status["halted"]
        client.send("speed", ticks_per_second=60)
        client.send("present")
        client.go_to(client.status["present"] + 500)
        client.send("pause")
        client.sees_time_pass()


def test_fuzzed_uploads_are_released_or_refused(server):
    good = {"format": "evolarium-genes", "version": 1, "world": "strangeworld", "species": "herbivore"}
    good["genomes"] = [[7] * 261]
    text = json.dumps(good).encode()
    assert server.http.post("/api/release", content=text).status_code == 200
    bent = st.builds(
        lambda key, value: json.dumps(good | {key: value}).encode(), st.sampled_from(list(good)), ANYTHING
    )
    one_gene = SCALARS.map(lambda gene: json.dumps(good | {"genomes": [[gene] + [7] * 260]}).encode())
    cut = st.builds(
        lambda at, junk: text[:at] + junk + text[at + 1 :], st.integers(0, 120), st.binary(max_size=3)
    )

    @FUZZ
    @given(bent | one_gene | cut | st.binary())
    def survives(body):
        assert server.http.post("/api/release", content=body).status_code in (200, 400)

    survives()
