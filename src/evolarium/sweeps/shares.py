"""In how many of a sweep's replays its condition came to hold."""

from typing import Any

from evolarium.evidence.phrases import counted
from evolarium.significance import SIGNIFICANCE, Interval
from evolarium.sweeps.grid import START_TICK
from evolarium.sweeps.results import HAPPENED, Results


def shares_of(results: Results) -> list[dict[str, Any]]:
    """One for each setting. There are none unless the sweep has both `start` and `until`."""
    if not results.counts_outcomes or not results.ok.any():
        return []
    shares = []
    for setting in range(results.grid.settings):
        if runs := int(results.ok[setting].sum()):
            values = results.grid.values(setting)
            happened = int((results.measures[HAPPENED][setting] == 1).sum())
            share = {
                "setting": values,
                START_TICK: values[START_TICK],
                "runs": runs,
                "happened": happened,
                "share": happened / runs,
                "interval": list(share_interval(happened, runs)),
            }
            shares.append(share | {"sentence": _sentence(results, setting, share)})
    return shares


def share_interval(count: int, total: int) -> Interval:
    """Clopper and Pearson's 95% interval, which holds however few the runs are."""
    from scipy.special import betaincinv

    low = betaincinv(count, total - count + 1, SIGNIFICANCE / 2) if count else 0
    high = betaincinv(count + 1, total - count, 1 - SIGNIFICANCE / 2) if count < total else 1
    return float(low), float(high)


def _sentence(results: Results, setting: int, share: dict[str, Any]) -> str:
    description, tick, (low, high) = results.description, share[START_TICK], share["interval"]
    others = results.grid.label({key: value for key, value in share["setting"].items() if key != START_TICK})
    unit = "ticks" if "ticks" in description else "generations"
    text = (
        f"From tick {tick:,}{f', with {others}' if others else ''}, {description['until']} held by "
        f"{unit.removesuffix('s')} {description[unit]:,} in {share['happened']:,} of "
        f"{counted(share['runs'], 'replay')}: {_percent(share['share'])} "
        f"(95% interval {_percent(low)} to {_percent(high)})."
    )
    start = description["start"]
    moment = start["ticks"].index(tick)
    if start["until_holds"][moment]:
        text += " It held at that tick already, so this counts the replays in which it held again."
    if (own := start["seeds"][moment]) in results.grid.seeds:
        text += f" Seed {own} is the run's own, so that replay has the run's own luck."
    if left_out := len(results.grid.seeds) - share["runs"]:
        text += f" That leaves out {left_out:,} that failed or have not finished."
    return text


def _percent(share: float) -> str:
    """Only none reads as 0%, and only all as 100%."""
    digits = 0
    while 0 < share < 1 and round(100 * share, digits) in (0, 100):
        digits += 1
    return f"{share:.{digits}%}"
