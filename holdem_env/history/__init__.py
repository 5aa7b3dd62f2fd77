"""Hand histories: reading, replaying, writing and converting them, and arrays for offline learning."""

from holdem_env.history.arrays import to_arrays
from holdem_env.history.converting import Conversion, convert
from holdem_env.history.decisions import Decisions
from holdem_env.history.formats.acpc.games import read_acpc_game
from holdem_env.history.formats.phh.hand_writer import HandWriter
from holdem_env.history.formats.phh.writing import to_phh
from holdem_env.history.replaying import Replay, replay, replay_text
from holdem_env.history.steps import Step
from holdem_env.support.moved import keep_old_names

__all__ = [
    "Conversion",
    "Decisions",
    "HandWriter",
    "Replay",
    "Step",
    "convert",
    "read_acpc_game",
    "replay",
    "replay_text",
    "to_arrays",
    "to_phh",
]
keep_old_names(__name__)
