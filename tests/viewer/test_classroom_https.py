"""A classroom with a certificate, and one behind a school's reverse proxy."""

import shutil
import ssl
import subprocess
from urllib.parse import urlsplit

import httpx
import pytest
from support.classroom import classroom
from support.processes import EVOLARIUM, started
from support.runs import cli, workplace  # noqa: F401
from support.viewer import PATIENCE, Client
from websockets.sync.client import connect

from evolarium.classroom import addresses
from evolarium.classroom.gateway import WRONG_CODES_A_MINUTE

PUBLIC = "https://biology.school.example"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """A folder with `a.crt` and `a.key` for 127.0.0.1, and the same as `b`, whose key has a password."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    folder = tmp_path_factory.mktemp("keys")
    make = "openssl req -x509 -newkey rsa:2048 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    for name, lock in (("a", "-nodes"), ("b", "-passout pass:secret")):
        line = f"{make} -out {name}.crt -keyout {name}.key {lock}"
        subprocess.run(line.split(), cwd=folder, check=True, capture_output=True)
    return folder


def test_a_certificate_gives_https(keys, tmp_path):
    options = ("--certificate", keys / "a.crt", "--key", keys / "a.key", "--port", 0, "--no-browser")
    trust = ssl.create_default_context(cafile=keys / "a.crt")
    with (
        started(*EVOLARIUM, "classroom", *options, cwd=tmp_path, stdout=subprocess.PIPE) as process,
        httpx.Client(verify=trust, timeout=PATIENCE, follow_redirects=True, trust_env=False) as browser,
    ):
        teachers, pupils = (process.stdout.readline().split()[1] for _ in range(2))
        site, _, code = pupils.rpartition("/")
        assert site.startswith("https://127.0.0.1:") and "The board" in browser.get(teachers).text
        with pytest.raises(httpx.TransportError):  # And the server outlives it.
            browser.get(pupils.replace("https", "http"))
        cookie = browser.post(f"{site}/join", json={"code": code, "nickname": "Ada"}).headers["set-cookie"]
        assert "Secure" in cookie and browser.get(f"{site}/room/api/runs").json()["runs"] == []
        headers = {"cookie": cookie.partition(";")[0], "origin": site}
        live = f"{site.replace('https', 'wss')}/room/live"
        with connect(live, ssl=trust, additional_headers=headers, proxy=None) as socket:
            client = Client(socket)
            client.until(lambda: client.topics.get("lesson", {}).get("nickname") == "Ada")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--key a.key", "needs --certificate"),
        ("--certificate none.crt", "no file none.crt"),
        ("--certificate a.crt", "a.crt alone"),
        ("--certificate b.crt --key a.key", "its own key"),
        ("--certificate b.crt --key b.key", "locked with a password"),
        ("--certificate a.crt --key a.key --address http://school.example", "must begin with https"),
        ("--address school.example", "a whole address"),
    ],
)
def test_what_cannot_work_is_refused_before_a_class_is_made(cli, keys, tmp_path, monkeypatch, options, cause):  # noqa: F811
    monkeypatch.chdir(keys)
    done = cli(f"classroom --no-browser --port 0 {options} --out", tmp_path / "class")
    assert (done.status, cause in done.err, (tmp_path / "class").exists()) == (2, True, False), done.err


def test_a_reverse_proxy_may_pass_its_own_host_or_ours(tmp_path):
    """The requests are those that a proxy would pass on, for a class under /7b/."""
    with classroom(tmp_path, "--address", "HTTPS://Biology.school.example:443/7b") as lesson:
        code = lesson.code.removeprefix("7b/")
        assert lesson.address == f"{PUBLIC}/7b/{code}" == lesson.board()["addresses"][0]
        assert not lesson.board()["is_private"]

        def join(nickname, code, **headers):
            form = {"code": code, "nickname": nickname}
            return lesson.server.http.post("join", json=form, headers={"origin": PUBLIC} | headers)

        for nickname, host in (("Ada", urlsplit(PUBLIC).netloc), ("Bo", f"127.0.0.1:{lesson.server.port}")):
            cookie = join(nickname, code, host=host).raise_for_status().headers["set-cookie"]
            assert "Secure" in cookie and "Path" not in cookie
        headers = {"cookie": cookie.partition(";")[0]}
        with lesson.server.client("", "/room/", additional_headers=headers, origin=PUBLIC) as client:
            client.until(lambda: client.topics.get("lesson", {}).get("nickname") == "Bo")
        assert lesson.server.http.get(code, headers=headers).headers["location"] == "room/"
        assert join("Cy", code, origin="https://other.example").status_code == 403
        assert join("Cy", code, host="other.example").status_code == 403

        clumsy, careful = ({"x-forwarded-for": f"127.0.0.{last}"} for last in (5, 6))
        assert {join("Cy", "000000", **clumsy).status_code for _ in range(WRONG_CODES_A_MINUTE)} == {403}
        assert [join("Cy", code, **one).status_code for one in (clumsy, careful)] == [429, 200]


def test_the_address_on_the_board_follows_the_laptops(monkeypatch):
    for found, name in ((["127.0.0.2"], "127.0.0.2"), (["127.0.0.3"], "127.0.0.3"), ([], "localhost")):
        monkeypatch.setattr(addresses, "network_addresses", found.copy)
        assert addresses.pupils_addresses("0.0.0.0", "https://localhost:9/", None, "K7") == [
            f"https://{name}:9/K7"
        ]
