"""The words and colours by which the observer tells of kinds. No rule reads them."""

from collections.abc import Mapping

from evolarium import kit

MOST_GRAZER_DIET, LEAST_HUNTER_DIET, SPECIALIST = 0.3, 0.7, 0.25
"""A grazer of one plant has a gut within `SPECIALIST` of the best for it."""

# The safe colours are Okabe and Ito's.
OMNIVORE = kit.Role("omnivore", ("#f6e7c6", "#ffcf70", "#e9b68a", "#fff3b0"), safe_colour="#cc79a7")
GRAZER = kit.Role("grazer", ("#b9f5dc", "#e4f7ee", "#8fe3d4", "#cfe8b8"), safe_colour="#ffffff")
CLOVER_GRAZER = kit.Role(
    "clover grazer",
    ("#d9f75e", "#62f0a8", "#fff06a", "#9fe86f"),
    "the first grazer built for clover",
    "#f0e442",
)
HEATHER_GRAZER = kit.Role(
    "heather grazer",
    ("#7fd6ff", "#d9c2ff", "#86a8ff", "#c8f1ff"),
    "the first grazer built for heather",
    "#56b4e9",
)
HUNTER = kit.Role(
    "hunter",
    ("#ff4f36", "#ff8c1f", "#ff8070", "#dc2c2c"),
    "the first to live by hunting",
    "#d55e00",
    assay="hunting",
)


def role_of(genes: Mapping[str, float]) -> kit.Role:
    if genes["diet"] >= MOST_GRAZER_DIET:
        return HUNTER if genes["diet"] > LEAST_HUNTER_DIET else OMNIVORE
    if genes["gut"] < SPECIALIST:
        return CLOVER_GRAZER
    return HEATHER_GRAZER if genes["gut"] > 1 - SPECIALIST else GRAZER


def plain_count(diet: kit.Array, gut: kit.Array) -> dict[str, int]:
    """How many individuals have each role, by their own genes and whatever their kind."""
    grazes = diet < MOST_GRAZER_DIET
    return {
        "clover_grazers": int((grazes & (gut < SPECIALIST)).sum()),
        "heather_grazers": int((grazes & (gut > 1 - SPECIALIST)).sum()),
        "other_grazers": int((grazes & (gut >= SPECIALIST) & (gut <= 1 - SPECIALIST)).sum()),
        "omnivores": int((~grazes & (diet <= LEAST_HUNTER_DIET)).sum()),
        "hunters": int((diet > LEAST_HUNTER_DIET).sum()),
    }
