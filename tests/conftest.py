import compileall
import gc
import shutil

import pytest

import evolarium
from evolarium.plugins import registry

SLOWEST = ("tests/test_docs.py", "tests/publishing/", "tests/viewer/", "tests/test_determinism.py")
"""They go first, so that no core idles while a long test ends."""


@pytest.fixture(autouse=True)
def own_worlds(monkeypatch):
    """No test can lean on a world that an earlier one made known."""
    monkeypatch.setattr(registry, "_registered", dict(registry._registered))


@pytest.fixture
def tmp_path(tmp_path, request):
    """A test that passes leaves no folders. A later session would spend minutes on deleting them all."""
    failures = request.session.testsfailed
    yield tmp_path
    if request.session.testsfailed == failures:
        for folder in tmp_path.glob("*/"):
            shutil.rmtree(folder, ignore_errors=True)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption(
        "--published",
        choices=("file", "folder"),
        help="run only the viewer's browser tests, against a published page on the disk or on a plain server",
    )


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each of hundreds of child processes would compile the package again."""
    compileall.compile_dir(evolarium.__path__[0], quiet=2)


def pytest_collection_finish():
    """What has been imported stays, so the garbage collector need not go through it again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        marks = {mark.name for mark in item.iter_markers()}
        if config.getoption("--published"):
            return "browser" in marks and "installed_only" not in marks
        return "published_only" not in marks

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = sorted(filter(is_wanted, items), key=lambda item: not item.nodeid.startswith(SLOWEST))


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped under --no-skips: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)
