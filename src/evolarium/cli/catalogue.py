"""`worlds` and `config`."""

import textwrap

from evolarium.cli import options, output
from evolarium.cli.app import app


@app.command()
def worlds(plugins: options.Plugins = None, as_json: options.Json = False) -> None:
    """List the worlds and their presets."""
    from evolarium.engine.world import species_of, title_of
    from evolarium.plugins.registry import usable_worlds

    options.load_plugins(plugins)
    known = usable_worlds()
    if as_json:
        listing = [
            {
                "name": world.name,
                "title": title_of(world),
                "description": world.description,
                "species": list(species_of(world)),
                "presets": {name: preset.description for name, preset in world.presets.items()},
            }
            for world in known
        ]
        output.print_json({"worlds": listing})
        return
    for world in known:
        print(f"{world.name} ({', '.join(species_of(world))})")
        if world.description:
            print(textwrap.fill(world.description, 100, initial_indent="  ", subsequent_indent="  "))
        for name, preset in world.presets.items():
            label = f"    --preset {name:<14} "
            print(textwrap.fill(preset.description, 100, initial_indent=label, subsequent_indent=" " * 28))
        print()


@app.command()
def config(
    target: options.Target,
    seed: options.Seed = None,
    sets: options.Sets = None,
    preset: options.Preset = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
) -> None:
    """Print a config to edit, with every setting's value, unit and range."""
    from evolarium.settings.config import config_text, settings_from, target_config

    options.load_plugins(plugins)
    given = target_config(target)
    settings = settings_from(given, seed=seed, params=options.parse_sets(sets), preset=preset)
    with_seed = seed is not None or "seed" in given
    if as_json:
        output.print_json(settings.to_plain() | ({} if with_seed else {"seed": None}))
    else:
        gene_files = [file.resolve().as_posix() for file in given.get("genes", ())]
        print(config_text(settings, with_seed=with_seed, gene_files=gene_files, to_edit=True), end="")
