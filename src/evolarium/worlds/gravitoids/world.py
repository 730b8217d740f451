"""Gravitoids as the rest of Evolarium meets it: the rules, with their look, measures and evidence."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evolarium import kit
from evolarium.worlds.gravitoids import arenas, scene
from evolarium.worlds.gravitoids.assays import ASSAYS
from evolarium.worlds.gravitoids.claims import CLAIMS
from evolarium.worlds.gravitoids.milestones import MILESTONES
from evolarium.worlds.gravitoids.presets import PRESETS
from evolarium.worlds.gravitoids.rules import Rules
from evolarium.worlds.gravitoids.state import Ships

_WATCHED_UNIVERSES = 64
"""Held-out universes in which the statistics try each champion."""


class Gravitoids(Rules):
    name = "gravitoids"
    title = "Gravitoids"
    description = (
        "Ships fall among moving planets, and only the longest-lived breed. "
        "Watch a blind burst of crashes turn, in a few generations, into a fleet that dodges and hovers."
    )
    presets = PRESETS
    default_ticks = 150_000
    assays = ASSAYS
    claims = CLAIMS
    milestones = MILESTONES
    keys = (
        kit.Switch("m", "Fear lines", default=True),
        kit.Switch("t", "Thrust lines", default=True),
        kit.Action("k", "End this trial"),
    )
    charts = (
        kit.Chart(
            "Survival by generation",
            {
                "champion, in its trials": "champion_survival",
                "champion, held out": "held_out_survival",
                "all ships": "mean_survival",
            },
            unit="ticks",
        ),
        kit.Chart(
            "Flights that reach the cap",
            {"champion, held out": "held_out_at_cap", "all ships": "share_at_cap"},
            unit="share",
        ),
        kit.Chart("Time at full thrust", {"all ships": "share_at_full_thrust"}, unit="share"),
    )

    measure_meanings = {
        "champion_survival": ("The fittest ship's mean flight in the last finished generation", "ticks"),
        "mean_survival": ("The mean flight of all ships in that generation", "ticks"),
        "share_at_cap": ("The share of those flights that lasted to the cap", "0 to 1"),
        "share_at_full_thrust": ("The share of flying time at over 90% of full thrust", "0 to 1"),
        "held_out_survival": ("The champion's mean flight in 64 universes that no trial uses", "ticks"),
        "held_out_at_cap": ("The share of the champion's flights there that lasted to the cap", "0 to 1"),
    }

    def measure(self) -> dict[str, float]:
        """Results of the last finished generation, in ticks a flight and in shares."""
        results = {
            "champion_survival": self.champion_survival,
            "mean_survival": self.mean_survival,
            "share_at_cap": self.share_at_cap,
            "share_at_full_thrust": self.share_at_full_thrust,
        }
        row = self.ships.row_of(self.champion)
        if row is None:
            return dict.fromkeys([*results, "held_out_survival", "held_out_at_cap"], math.nan)
        times = arenas.survival_times(
            type(self), self.params, self.seed, _WATCHED_UNIVERSES, self.ships.inherited([row])[0]
        )
        at_cap = float(np.mean(times == arenas.horizon(self.params)))
        return results | {"held_out_survival": float(times.mean()), "held_out_at_cap": at_cap}

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        return scene.draw(self, switches)

    def sensed(self, ships: Ships, senses: Mapping[str, kit.Array]) -> kit.Scene:
        return scene.draw_senses(self, senses)

    def inspect(self, ships: Ships, row: int) -> Sequence[kit.Panel]:
        return scene.panels(self, row)
