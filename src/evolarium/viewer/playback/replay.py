"""Replaying a run's past from its folder."""

from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.simulation import Simulation


def replay_towards(tick: int, shown: Simulation | None, folder: RunFolder, threads: int | None) -> Simulation:
    """The nearest moment from which a replay leads to `tick`: the one on show, or else a checkpoint."""
    nearest = max((saved for saved in folder.checkpoints() if saved <= tick), default=0)
    return shown if shown and nearest <= shown.tick <= tick else folder.before(tick, threads)


def replay_stride(replay: Simulation, until: int, seconds: float) -> None:
    """After a `ReplayError`, what it has come to never happened, and must not stay on show."""
    replay.stride(until, seconds)
    if replay.history.is_due:
        replay.history.collect()
        replay.history.trim()
