"""Milestones are found in statistics, however those are cut into parts."""

import numpy as np
import pytest

from evolarium.engine.model.milestones import Milestone
from evolarium.runs.story import Reached, Story

STATS = {
    "tick": np.array([0, 10, 20, 30, 40, 50, 60, 70]),
    "size": np.array([1, 1, 9, 1, np.nan, 6, 6, 6]),
    "meals": np.array([0, 10, 20, 30, 50, 70, 100, 130]),
}
MILESTONES = [
    Milestone("Large for a while", lambda now, _: now["size"] > 5, span=20),
    Milestone("Eating twice as fast", lambda now, start: now.rate("meals") >= 2 * start.rate("meals"), 20),
    Milestone("Large once", lambda now, _: now["size"] > 5),
    Milestone("Never", lambda now, _: now["size"] > 9),
]


@pytest.mark.parametrize("rows", [1, 2, 3, 8])
def test_each_milestone_is_told_once_at_the_end_of_its_first_stretch(rows):
    story = Story(MILESTONES)
    for first in range(0, 8, rows):
        story.read([{name: values[first : first + rows] for name, values in STATS.items()}])
    assert story.reached == [
        Reached("Large once", 20, None),
        Reached("Eating twice as fast", 50, None),
        Reached("Large for a while", 70, None),
    ]
    assert story.next_tick == 71


def test_a_stretch_is_never_shorter_than_its_span():
    always = Milestone("Always", lambda now, _: now["meals"] >= 0, span=25)
    assert Story([always]).read([STATS]) == [Reached("Always", 30, None)]


def test_a_generational_world_tells_the_generation():
    story = Story([Milestone("Large", lambda now, _: now["size"] > 5)])
    assert story.read([STATS | {"generation": np.arange(8)}]) == [Reached("Large", 20, 2)]


def test_a_column_that_an_older_run_lacks_tells_nothing_until_it_is_measured():
    story = Story([Milestone("Fast", lambda now, _: now["speed"] > 5)])
    assert story.read([STATS]) == []
    later = {"tick": STATS["tick"] + 80, "speed": STATS["size"]}
    assert story.read([later]) == [Reached("Fast", 100, None)]


def test_a_condition_that_fails_is_named_once_and_the_others_are_told(caplog):
    faulty = Milestone("Middling", lambda now, _: now["size"] > 2 and now["size"] < 8)
    story = Story([faulty, MILESTONES[2]])
    assert story.read([STATS, STATS | {"tick": STATS["tick"] + 80}]) == [Reached("Large once", 20, None)]
    assert len(caplog.messages) == 1 and "'Middling' is left out" in caplog.messages[0]
