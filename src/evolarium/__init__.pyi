from . import envs as envs
from . import kit as kit
from .api.simulations import load as load
from .api.simulations import make as make
from .api.simulations import rerun as rerun
from .api.verification import verify as verify
from .errors import EvolariumError as EvolariumError
from .errors import InputError as InputError
from .evidence.scoring import assay as assay
from .publishing.publish import publish as publish
from .reports.exports import export as export
from .reports.reporting import report as report
from .reports.tracing import trace as trace
from .runs.folder.listing import list_runs as list_runs
from .runs.simulation import Simulation as Simulation
from .sweeps.compare import compare as compare
from .sweeps.sweep import sweep as sweep

__version__: str
