"""How two brains of `LinkGenes` differ, and how to take one difference out again.

A change's `before` and `after` are the links that it touches, as they were and as they became.
"""

from collections.abc import Sequence

from evolarium.engine.model.gene_changes import GeneChange, from_to, moved_back

Link = tuple[int, int]
"""Its source and its target."""
Wiring = dict[Link, float]


def wiring_changes(parent: Wiring, child: Wiring, neurons: Sequence[str]) -> list[GeneChange]:
    changes = []

    def note(text: str, *links: Link) -> None:
        before, after = ({link: one[link] for link in links if link in one} for one in (parent, child))
        changes.append(GeneChange(text, links, before, after))

    def named(link: Link) -> str:
        return f"link from {neurons[link[0]]} to {neurons[link[1]]}"

    gained = [link for link in child if link not in parent]
    for link, weight in parent.items():
        if link in child:
            if child[link] != weight:
                note(f"weight of the {named(link)}: {from_to(weight, child[link])}", link)
        elif halves := _halves(link, gained):
            note(f"new neuron in the {named(link)}", link, *halves)
            gained = [one for one in gained if one not in halves]
        else:
            note(f"lost the {named(link)}", link)
    for link in gained:
        note(f"new {named(link)}", link)
    return changes


def _halves(lost: Link, gained: Sequence[Link]) -> list[Link]:
    """The two new links through one neuron that take a lost link's place, if there are such."""
    source, target = lost
    for first in gained:
        if first[0] == source and (first[1], target) in gained:
            return [first, (first[1], target)]
    return []


def without_change(wiring: Wiring, change: GeneChange, limit: float) -> Wiring:
    """Links keep their order, which decides how their sum is rounded."""
    undone = dict(wiring)
    for link in change.place:
        if link not in change.before:
            undone.pop(link, None)
        elif link not in change.after:
            undone.setdefault(link, change.before[link])
        elif link in undone:
            undone[link] = moved_back(undone[link], change.before[link], change.after[link], -limit, limit)
    return undone
