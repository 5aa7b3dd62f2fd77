"""Playing a neural network of any architecture: what it is fed, how its output is read, and its memory."""

from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents.base import BoundPolicy, check_variant, check_views
from holdem_env.agents.learned import LearnedAgent
from holdem_env.agents.menus import masked_softmax
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.views import Views
from holdem_env.support.errors import InputError, one_of, quote

OUTPUTS = ("logits", "probabilities", "values", "actions")
MEMORIES = ("episode", "hand")
_TINY = np.finfo(np.float32).tiny


class Inputs(NamedTuple):
    """What a network may read, with a row for each view. These are also the input names of an ONNX file."""

    observation: np.ndarray
    action_mask: np.ndarray  # bool
    state: np.ndarray  # float32: all of a recurrent network's state in one row, and 0 at a start
    episode_start: np.ndarray  # bool: whether the memory begins here

    def rows(self, picked: Any) -> "Inputs":
        return Inputs(*(part[picked] for part in self))


def output_width(actions: Actions) -> int:
    """How many numbers a network gives for each view."""
    return actions.count if actions.is_discrete else 2


class ModelAgent(LearnedAgent):
    """Plays the network that a subclass runs. `from_torch` describes the arguments."""

    state_size = 0
    _most_rows = 1024  # in one run, so that a large network's activations fit in memory
    _reads_only_observations = False

    def __init__(self, *, output: str, memory: str, **learned: Any) -> None:
        super().__init__(**learned)
        self.output, self.memory = one_of("output", output, OUTPUTS), one_of("memory", memory, MEMORIES)
        if self.actions.is_discrete == (output == "actions"):
            raise InputError(
                f"output={quote(output)} does not fit {self.actions}. The output 'actions' is for continuous "
                "actions, and the others are for discrete ones."
            )
        self.forgets_each_hand = memory == "hand"
        # By table_id and seat: the number of the hand of its last turn, and the state after that turn.
        self._memories: dict[tuple[int, int], tuple[int, np.ndarray]] = {}

    def _set_state_size(self, size: int) -> None:
        self.state_size, self.stateful = size, size > 0

    def _run(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """The network's output and its next state."""
        raise NotImplementedError

    def _run_in_chunks(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        count, step = len(inputs.state), self._most_rows
        outputs = np.empty((count, output_width(self.actions)), np.float32)
        states = np.empty_like(inputs.state)
        for start in range(0, count, step):
            rows = slice(start, start + step)
            outputs[rows], states[rows] = self._run(inputs.rows(rows))
        return outputs, states

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        """Runs the network, and moves each seat's memory on by a turn if it has one.

        Args:
            views: The spots to answer.

        Returns:
            The move of each action and its probability. With continuous actions, a move for each view and
            None.

        Raises:
            InputError: `views` is not a `Views`, or shows another variant.
        """
        check_views(views)
        if not self.actions.is_discrete:
            check_variant(self, self.variant, views)
            outputs = self._outputs(views, self.actions.masks(views).astype(bool))
            return self.actions.continuous_moves(views, outputs.clip(-1, 1)), None
        if shared := self._shared_answers(views):
            return shared.by_view(np.float64)
        moves, legal = self._open_moves(views)
        return moves, self._probabilities(self._outputs(views, legal), legal).astype(np.float64)

    def _probabilities(self, outputs: np.ndarray, legal: np.ndarray) -> np.ndarray:
        if self.output == "values":
            best = np.where(legal, outputs, -np.inf).argmax(axis=1)
            return np.arange(legal.shape[1]) == best[:, None]
        return masked_softmax(
            np.log(outputs.clip(_TINY)) if self.output == "probabilities" else outputs, legal
        )

    def _outputs(self, views: Views, legal: np.ndarray) -> np.ndarray:
        states, starts = np.zeros((len(views), self.state_size), np.float32), np.ones(len(views), bool)
        inputs = Inputs(self.encoder.encode(views), legal, states, starts)
        if not self.stateful:
            return self._run_in_chunks(inputs)[0]
        keys = list(zip(views.table_id.tolist(), views.seat.tolist(), strict=True))
        hands = views.hand_number.tolist()
        for row in np.flatnonzero(~views.new_episode).tolist():
            hand, state = self._memories.get(keys[row], (None, None))
            if state is not None and (hand == hands[row] or not self.forgets_each_hand):
                states[row], starts[row] = state, False
        outputs, states = self._run_in_chunks(inputs)
        for key, hand, state in zip(keys, hands, states, strict=True):
            self._memories[key] = hand, state.copy()  # A view of the row would keep the whole batch alive.
        return outputs

    def _bind(self, seen: TrustedSeen, hole: np.ndarray) -> BoundPolicy | None:
        if self.output != "logits" or not self._reads_only_observations:
            return None
        shape, unread = (1, *self.encoder.space.shape), np.empty((1, 0))
        return self._bind_logits(
            seen, hole, lambda flat: self._run(Inputs(flat.reshape(shape), unread, unread, unread))[0]
        )
