"""The ids under which Gymnasium and PettingZoo make the environments."""

import contextlib

_TASKS = {
    "StrangeWorld-Foraging": ("strangeworld", "herbivore", "foraging"),
    "StrangeWorld-Escaping": ("strangeworld", "herbivore", "escaping"),
    "StrangeWorld-Hunting": ("strangeworld", "carnivore", "hunting"),
    "StrangeWorld-WildHunting": ("strangeworld", "carnivore", "wild-hunting"),
    "Gravitoids-Survival": ("gravitoids", "ship", "survival"),
    "FishTank-Tetra": ("fishtank", "tetra", "foraging"),
    "FishTank-Angelfish": ("fishtank", "angelfish", "hunting"),
    "FishTank-Shark": ("fishtank", "shark", "hunting"),
    "Origins-Grazing": ("origins", "animal", "grazing"),
    "Origins-Fleeing": ("origins", "animal", "fleeing"),
    "Origins-Hunting": ("origins", "animal", "hunting"),
}
_KEPT_APART = ("StrangeWorld-Foraging", "StrangeWorld-Hunting", "Gravitoids-Survival")
"""`make_vec` promises independent copies. For the other tasks it makes a world for each."""
_CREATORS = "evolarium.envs.creators"


def register() -> None:
    """With each library that is installed. The id `evolarium/World-v0` takes any world, as `target`."""
    arguments: dict[str, dict[str, str]] = {"World": {}}
    for name, (target, species, assay) in _TASKS.items():
        arguments[name] = {"target": target, "species": species, "assay": assay}
    for name, kwargs in arguments.items():
        env_id = f"evolarium/{name}-v0"
        with contextlib.suppress(ImportError):
            from gymnasium import register as with_gymnasium

            batch = f"{_CREATORS}:vector" if name in _KEPT_APART else None
            with_gymnasium(env_id, f"{_CREATORS}:single", vector_entry_point=batch, kwargs=kwargs)
        with contextlib.suppress(ImportError):
            from pettingzoo import register as with_pettingzoo

            with_pettingzoo("parallel", env_id, "evolarium.envs:parallel", kwargs=kwargs)
            with_pettingzoo("aec", env_id, f"{_CREATORS}:aec", kwargs=kwargs)
