"""What a world's author imports. The names in `__all__` keep working in every later release."""

from evolarium.arenas.arena import Arena, reused
from evolarium.arenas.assays import Assay, Search, episode_assay
from evolarium.arenas.claims import Claim, Finding, Lab
from evolarium.arenas.episodes import Attempt, Episode
from evolarium.arenas.policy import use_policy
from evolarium.arrays import Array
from evolarium.compiler import lanes
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.control import Hook, blind
from evolarium.engine.model.gene_changes import GeneChange
from evolarium.engine.model.genome import Genome
from evolarium.engine.model.milestones import Milestone, Stretches
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.params import Group, Params, Preset, param
from evolarium.engine.model.population import Column, Population
from evolarium.engine.phases import Calls, call, phase
from evolarium.engine.portable import atan2, cos, exp, log, sin, tanh
from evolarium.engine.random import Random, normal, uniform, uniform_pair
from evolarium.engine.space.contests import award, winners
from evolarium.engine.space.grid import (
    Grid,
    bands_in,
    bands_near,
    boxes_near,
    look_ahead,
    slots_in,
    slots_near,
)
from evolarium.engine.space.mates import choose_mates, mate_score
from evolarium.engine.space.patches import Patches, cell_at
from evolarium.engine.space.space import Space
from evolarium.engine.tick.live import Live
from evolarium.engine.variants import is_replaced, is_variant
from evolarium.engine.world import Species, State, Things, World
from evolarium.genetics.chromosome import ByteGenes
from evolarium.genetics.diploid import Diploid, Loci
from evolarium.genetics.links import LinkGenes, think_links
from evolarium.genetics.network import NetworkGenes
from evolarium.genetics.parts import Parts
from evolarium.genetics.real import RealGenes
from evolarium.genetics.traits import Trait, Traits
from evolarium.kinds.classified import Classified, Role
from evolarium.scene.controls import Action, Chart, Steering, Switch
from evolarium.scene.layers import Lines, Raster, Scene, Sprites
from evolarium.scene.panels import Arrows, Bars, Circuit, Facts, Panel, Table, Wiring
from evolarium.scene.shapes import ARROW, DISC, Circle, Polygon, Shape, Stroke
from evolarium.significance import GeneDrop, pooled_p

__all__ = [  # noqa: RUF022
    # A world and its state
    "World", "Species", "Things", "State", "Organisms", "Population", "Column", "Array", "Space", "Random",
    "Patches", "winners",
    # Parameters
    "Params", "Group", "Preset", "param",
    # Genes
    "Genome", "RealGenes", "ByteGenes", "NetworkGenes", "LinkGenes", "Traits", "Trait", "Parts",
    "GeneChange",
    # Sex
    "Diploid", "Loci", "choose_mates",
    # Kinds
    "Classified", "Role",
    # Evidence
    "Assay", "Arena", "Claim", "Finding", "Lab", "GeneDrop", "pooled_p", "Milestone", "Stretches",
    # Tasks and controllers
    "Episode", "episode_assay", "Attempt", "Search", "Hook", "blind", "use_policy", "Steering",
    # The look
    "Scene", "Sprites", "Lines", "Raster", "Shape", "Circle", "Polygon", "Stroke", "DISC", "ARROW",
    "Switch", "Action", "Chart", "Panel", "Facts", "Bars", "Table", "Arrows", "Wiring", "Circuit",
    # Mathematics that is the same on every CPU
    "sin", "cos", "exp", "log", "tanh", "atan2",
    # Phases
    "phase", "call", "Calls", "Live", "is_variant", "is_replaced", "reused",
    # Kernels
    "kernel", "helper", "lanes", "Grid", "bands_near", "slots_near", "look_ahead",
    "boxes_near", "bands_in", "slots_in",
    "uniform", "uniform_pair", "normal", "cell_at", "award", "mate_score", "think_links",
]  # fmt: skip
