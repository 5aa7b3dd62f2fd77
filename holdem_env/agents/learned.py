"""What every learned policy has: the encoding, the menu and the game that it was trained on."""

import json
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents.base import Agent, BoundPolicy, check_variant, wrong_variant
from holdem_env.agents.menus import checked_menu, masked_softmax, menus_at, open_actions
from holdem_env.agents.split_network import Split, shared_logits
from holdem_env.core.moves import NO_MOVE, SHOW
from holdem_env.core.rules import Rules
from holdem_env.core.table import MAX_SEATS, OUT, VARIANT_NAMES, board_size
from holdem_env.encoding.actions import Actions, menu_fields, menu_from_fields
from holdem_env.encoding.encoders import BUILT_IN_ENCODINGS, BuiltInEncoder, Encoder, get_encoder
from holdem_env.encoding.menu import write_menus
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.views import Views, seen_of
from holdem_env.support.distinct import distinct
from holdem_env.support.errors import InputError, one_of, quote
from holdem_env.support.jit import bind, kernel

# Of the ranges in `trained_for`.
_UNITS = {"players": "players", "stack_bb": "big blinds", "board_cards": "board cards"}
_FEWEST_TO_SPLIT = 256  # Fewer views do not repay the search for what they share.


class SharedAnswers(NamedTuple):
    """A policy in which views that ask the same have one row."""

    moves: np.ndarray
    probabilities: np.ndarray
    rows: np.ndarray  # by view

    def by_view(self, dtype: type) -> tuple[np.ndarray, np.ndarray]:
        return self.moves.take(self.rows, axis=0), self.probabilities.astype(dtype).take(self.rows, axis=0)


class LearnedAgent(Agent):
    """Observes and bets as it did in training. `Network` describes the arguments."""

    variant = "no-limit"  # of one that was pickled without it

    def __init__(
        self,
        observation: str | Encoder,
        actions: Actions | str | None,
        variant: str | None,
        trained_for: dict[str, Any] | None,
        name: str,
    ) -> None:
        try:
            self.trained_for = dict(trained_for or {})
        except (TypeError, ValueError):
            raise InputError(
                f"trained_for must be a dict such as {{'players': (2, 6)}}, not {quote(trained_for)}."
            ) from None
        for key in _UNITS:
            span = np.asarray(self.trained_for.get(key, (0, 0)))
            if span.shape != (2,) or span.dtype.kind not in "iuf":
                raise InputError(
                    f"trained_for[{key!r}] must be (low, high), not {quote(self.trained_for[key])}."
                )
        if variant is None:
            variant = getattr(actions, "variant", None) or "no-limit"
        self.variant = one_of("variant", variant, VARIANT_NAMES)
        self.encoder, self.actions = get_encoder(observation), checked_menu(actions, variant)
        self.name = name
        self._warned = False

    def check_rules(self, rules: Rules) -> None:
        """Refuses any variant but its own.

        Args:
            rules: The table's settings.

        Raises:
            InputError: The network was trained for another variant.
        """
        if rules.variant != self.variant:
            raise wrong_variant(self.name, self.variant, rules.variant)

    def _split(self) -> Split | None:
        """The network in two parts, if it can be."""
        return None

    def _weigh(self, views: Views, logits: np.ndarray, legal: np.ndarray) -> np.ndarray:
        return masked_softmax(logits, legal)

    def _shared_answers(self, views: Views) -> SharedAnswers | None:
        """The policy for many holdings at each spot, as `with_hole` makes them. None for other views."""
        tables, rows, seats = seen_of(views)
        if len(views) < max(2 * len(tables), _FEWEST_TO_SPLIT) or not (split := self._split()):
            return None
        first_spots, of_spot = distinct(rows * MAX_SEATS + seats)
        spots = views[first_spots]
        menus, legal = self._open_moves(spots, depth=6)
        firsts, logits, questions = shared_logits(split, self.encoder, views, spots, of_spot, menus)
        menus, legal = menus_at(of_spot.take(firsts), menus, legal)
        return SharedAnswers(menus, self._weigh(views[firsts], logits, legal), questions)

    def _open_moves(self, views: Views, depth: int = 5) -> tuple[np.ndarray, np.ndarray]:
        """The move of each action, and whether the network may take it."""
        check_variant(self, self.variant, views)
        self._warn_if_untrained(seen_of(views), depth)
        moves = self.actions.moves(views)
        legal = open_actions(moves)
        if not self.trained_for.get("mucks"):
            legal[:, 0] &= moves[:, 1] != SHOW
        return moves, legal

    def _bind_logits(
        self, seen: TrustedSeen, hole: np.ndarray, forward: Callable[[np.ndarray], np.ndarray]
    ) -> BoundPolicy | None:
        """The `_bind` of an agent whose `forward` turns one flat observation into logits."""
        if not isinstance(self.encoder, BuiltInEncoder):
            return None
        moves, shares = np.zeros((1, self.actions.count), np.int64), np.zeros((1, self.actions.count))
        logits = np.zeros(shares.shape, np.float32)
        observed = np.zeros(self.encoder.space.high.size, np.float32)
        untrained = bind(_first_untrained, *seen, self._spans())
        encode = self.encoder._bind(seen, observed, hole)
        offer = bind(write_menus, *seen, self.actions.record, moves)
        weigh = bind(weigh_menu, moves[0], logits[0], bool(self.trained_for.get("mucks")), shares[0])

        def answer() -> None:
            self._warn_of(*untrained(), depth=3)
            offer()
            encode()
            logits[:] = forward(observed)
            weigh()

        return answer, moves, shares

    def _spans(self) -> np.ndarray:
        return np.array([self.trained_for.get(key, (0, np.inf)) for key in _UNITS], np.float64)

    def _warn_if_untrained(self, seen: TrustedSeen, depth: int = 4) -> None:
        if not self._warned:
            self._warn_of(*_first_untrained(*seen, self._spans()), depth=depth)

    def _warn_of(self, index: int, value: float, *, depth: int) -> None:
        if index >= 0 and not self._warned:
            self._warned, (low, high) = True, self._spans()[index]
            span = f"{low:g}" if low == high else f"{low:g} to {high:g}"
            warnings.warn(
                f"The agent {quote(self.name)} was trained for {span} {list(_UNITS.values())[index]}, not "
                f"{value:g}. It plays legally here, but may play badly.",
                stacklevel=depth,
            )


@kernel
def _first_untrained(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, spans: np.ndarray
) -> tuple[int, float]:
    """Which of `spans` the first of some views is outside, or -1, and its value."""
    for i in range(min(len(rows), 64)):
        table, players = tables[rows[i]], 0.0
        for seat in range(table.num_players):
            players += table.status[seat] != OUT
        stack_bb = table.starting_stack[seats[i]] / table.big_blind
        for index, value in enumerate((players, stack_bb, float(board_size(table)))):
            # Stacks drift in a match, so it is the table at the start of an episode that counts.
            if table.episode_hands == 0 and not spans[index, 0] <= value <= spans[index, 1]:
                return index, value
    return -1, 0.0


@kernel
def weigh_menu(moves: np.ndarray, logits: np.ndarray, mucks: bool, shares: np.ndarray) -> None:
    """What `policy` does for a batch, for one view."""
    top, total = -np.inf, 0.0
    for action in range(len(moves)):
        is_open = moves[action] != NO_MOVE and (action > 0 or mucks or moves[1] != SHOW)
        shares[action] = logits[action] if is_open else -np.inf
        top = max(top, shares[action])
    for action in range(len(moves)):
        below = shares[action] - top
        shares[action] = 0.0 if below == -np.inf else np.exp(below)  # `exp` is slow at infinity.
        total += shares[action]
    for action in range(len(moves)):
        shares[action] /= total


def to_metadata(agent: LearnedAgent, format_name: str, version: int, **more: object) -> dict[str, str]:
    """What a file records of an agent beside its weights. Each value but the format's name is JSON."""
    fields = {
        "format_version": version,
        **more,
        "encoding": {"name": agent.encoder.name, "version": agent.encoder.version},
        "menu": menu_fields(agent.actions),
        "variant": agent.variant,
        "trained_for": agent.trained_for,
    }
    return {"format": format_name} | {
        key: json.dumps(field, default=_as_json) for key, field in fields.items()
    }


def from_metadata(metadata: Mapping[str, str], observation: str | Encoder | None) -> dict[str, Any]:
    """The keywords of a `LearnedAgent`, but for its name, from what `to_metadata` gave."""
    encoding = json.loads(metadata["encoding"])
    return {
        "observation": matching_encoder(encoding["name"], encoding["version"], observation),
        "actions": menu_from_fields(json.loads(metadata["menu"])),
        "variant": json.loads(metadata.get("variant", '"no-limit"')),
        "trained_for": json.loads(metadata["trained_for"]),
    }


def _as_json(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"A policy file cannot hold {quote(value)}. Give trained_for numbers, text and lists.")


def matching_encoder(name: str, version: int, observation: str | Encoder | None) -> Encoder:
    """The encoder that a saved policy names: `observation`, or else the built-in one."""
    wanted = f"It was trained on version {quote(version)} of the encoding {quote(name)}"
    if observation is None and name not in BUILT_IN_ENCODINGS:
        raise InputError(f"{wanted}, which is not built in. Pass that encoder, as observation=encoder.")
    encoder = get_encoder(observation or name)
    if (encoder.name, encoder.version) != (name, version):
        raise InputError(
            f"{wanted}, not on version {encoder.version} of {quote(encoder.name)}. "
            "Use the encoder, or the release of this package, that it was trained with."
        )
    return encoder
