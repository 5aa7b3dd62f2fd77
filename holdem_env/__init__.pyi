# What the package exports. Type checkers read this file, and so does `lazy_loader` in `__init__.py`.
# ruff: noqa: TID252

from . import agents as agents
from . import core as core
from . import display as display
from . import encoding as encoding
from . import envs as envs
from . import evaluation as evaluation
from . import history as history
from . import learning as learning
from . import ranges as ranges
from . import sim as sim
from . import solving as solving
from . import wrappers as wrappers
from .agents import Agent as Agent
from .core.hand import Hand as Hand
from .core.hand_names import best_hand as best_hand
from .core.icm import icm as icm
from .core.match import Match as Match
from .core.rules import Rules as Rules
from .encoding.views import Views as Views
from .envs.aec import env as env
from .envs.parallel import parallel_env as parallel_env
from .envs.tables import Tables as Tables
from .envs.transitions import Collector as Collector
from .protocols.peers import PeerError as PeerError
from .ranges.equity import equity as equity
from .ranges.odds import outs as outs
from .ranges.odds import pot_odds as pot_odds
from .ranges.range import Range as Range
from .ranges.subgame import Subgame as Subgame
from .support.errors import AgentError as AgentError
from .support.errors import HoldemError as HoldemError
from .support.errors import IllegalMoveError as IllegalMoveError
from .support.errors import InputError as InputError
from .support.errors import OutOfOrderError as OutOfOrderError

__version__: str
