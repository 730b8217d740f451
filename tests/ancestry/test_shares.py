from collections import Counter

import numpy as np
import pytest
from support.moths import MothWood
from support.runs import start, workplace  # noqa: F401

from evolarium.ancestry.shares import founder_shares


def plain_shares(simulation):
    """Each founder's share of the living, by following every birth."""
    births, makeup = simulation.pedigree().births, {}
    for child, *parents in zip(births["id"], births["parent"], births["other_parent"], strict=True):
        parents = [parent for parent in parents if parent >= 0]
        makeup[child] = Counter() if parents else Counter({child: 1})
        for parent in parents:
            makeup[child].update({founder: share / len(parents) for founder, share in makeup[parent].items()})
    living = simulation.world.moths.id
    total = sum((makeup[identity] for identity in living), Counter())
    return Counter({founder: share / len(living) for founder, share in total.items()})


def shares_of(simulation, **options):
    return founder_shares(simulation.pedigree(), MothWood, "moth", simulation.tick, **options)


@pytest.mark.parametrize("sexual", [True, False])
def test_shares_agree_with_following_every_birth(sexual):
    simulation = start(MothWood, params={"sexual": sexual})
    expected = [plain_shares(simulation.step(ticks)) for ticks in (0, 10, 10, 10)]
    found = shares_of(simulation, points=4)
    assert found.ticks.tolist() == [0, 10, 20, 30]
    np.testing.assert_allclose(
        found.shares, [[then[f] for then in expected] for f in found.founders], atol=1e-12
    )
    assert found.shares[0, -1] == pytest.approx(max(expected[-1].values()))
    assert (found.surviving, found.total) == (len(expected[-1]), 60)


def test_there_are_no_shares_of_nobody():
    assert shares_of(start(MothWood, params={"founders": 0}).step(3)).shares.shape == (0, 4)
    found = shares_of(start(MothWood, params={"frost": 1}).step(3))
    assert found.surviving == 0 and np.isnan(found.shares[:, 1:]).all()


def test_after_trimming_the_oldest_on_record_are_the_founders():
    simulation = start(MothWood, params={"founders": 1000}, history_mb=1).step(150)
    found = shares_of(simulation, most=2000)
    assert found.ticks[0] == simulation.pedigree().start_tick > 0
    np.testing.assert_allclose(found.shares.sum(axis=0), 1)
