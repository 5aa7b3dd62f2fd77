"""The kinds of action space, and the checks on what is sent to them."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from holdem_env.core.moves import ALL_IN
from holdem_env.core.rules import Rules
from holdem_env.encoding import menu
from holdem_env.encoding.seen import Seen
from holdem_env.encoding.views import Views, seen_of
from holdem_env.support.errors import InputError, one_of, quote, real_number, whole_number

DEFAULT_BET_SIZES = ("min", 0.5, 0.75, 1, 1.5, 2)
MAX_EXACT_CHIPS = 100_000
_INT64 = np.dtype(np.int64)

BetSizes = Sequence[float | str]


class Actions:
    """A way of numbering moves.

    >>> from holdem_env import Hand
    >>> Actions().moves(Views.of(Hand())).tolist()  # fold, call, six sizes of which one repeats, all-in
    [[-1, -2, 40, 0, 50, 60, 80, 100, 1000]]

    Args:
        kind: "menu", "exact", "continuous" or "push-fold".
        bet_sizes: The menu's raises as rising fractions of the pot, which "min" may head.
        max_chips: The largest raise that "exact" must be able to name.

    Attributes:
        count: The width of a mask. That of "continuous" says which of fold, call and raise are open.
        variant: The game that they were made for, if they are an environment's. It only labels the space.
        is_discrete: Whether an action is one whole number.

    Raises:
        InputError: The kind is unknown, the sizes cannot be used, or "exact" would be too wide.
    """

    variant: str | None = None
    is_discrete: bool

    def __init__(self, kind: str = "menu", bet_sizes: BetSizes | None = None, max_chips: int = 1000) -> None:
        self.kind = one_of("kind of actions", kind, menu.KINDS)
        if kind == "menu":
            self.bet_sizes = _checked_sizes(DEFAULT_BET_SIZES if bet_sizes is None else bet_sizes)
        elif bet_sizes is None or _checked_sizes(bet_sizes) == DEFAULT_BET_SIZES:
            self.bet_sizes = ()
        else:
            raise InputError(
                f"bet_sizes belongs to actions='menu', not to {kind!r}. Leave out one of the two."
            )
        max_chips = whole_number("max_chips", max_chips, 1)
        if kind == "exact" and max_chips > MAX_EXACT_CHIPS:
            raise InputError(
                f"actions='exact' can mask stacks of up to {MAX_EXACT_CHIPS:,} chips, and here one can reach "
                f"{max_chips:,}. Use actions='continuous', or smaller stacks and blinds."
            )
        self.max_chips, self.is_discrete = max_chips, kind != "continuous"
        self.count = {"exact": max_chips + 3, "push-fold": 2}.get(kind, len(self.bet_sizes) + 3)
        self.record = np.zeros(1, menu.ACTIONS)
        self.record["kind"], self.record["count"] = menu.KINDS.index(kind), self.count
        sizes = [menu.SMALLEST if size == "min" else size for size in self.bet_sizes]
        self.record["sizes"][0, : len(sizes)] = sizes

    def __reduce__(self) -> tuple[Any, ...]:
        return menu_from_fields, (menu_fields(self),), {"variant": self.variant}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Actions) and self.record.tobytes() == other.record.tobytes()

    def __hash__(self) -> int:
        return hash(self.record.tobytes())

    def __repr__(self) -> str:
        return f"Actions({self.kind!r}{f', {self.bet_sizes}' if self.kind == 'menu' else ''})"

    def space(self) -> spaces.Space:
        """Makes the action space.

        Returns:
            A new Gymnasium space, with a random stream of its own.
        """
        space: Any = spaces.Discrete(self.count) if self.is_discrete else spaces.Box(-1, 1, (2,), np.float32)
        # A saved model keeps its spaces, and `from_sb3` reads these.
        space.holdem_menu, space.holdem_variant = menu_fields(self), self.variant
        return space

    def masks(self, views: Views | Seen) -> np.ndarray:
        """Says which actions are legal.

        Args:
            views: A batch of views.

        Returns:
            An int8 array of shape (views, count), with 1 for each legal action of a seat that is due.
        """
        seen = seen_of(views)
        masks = np.empty((len(seen.rows), self.count), np.int8)
        menu.write_masks(*seen, self.record, masks)
        return masks

    def moves(self, views: Views | Seen) -> np.ndarray:
        """Gives the move that each discrete action makes.

        Args:
            views: A batch of views.

        Returns:
            Integer moves of shape (views, count), with 0 where an action is masked.
        """
        seen = seen_of(views)
        moves = np.empty((len(seen.rows), self.count), np.int64)
        menu.write_menus(*seen, self.record, moves)
        return moves

    def continuous_moves(self, views: Views | Seen, actions: Any) -> np.ndarray:
        """Gives the move that each continuous action makes.

        Args:
            views: A batch of views.
            actions: A pair of numbers from -1 to 1 for each view.

        Returns:
            A legal integer move for each view.

        Raises:
            InputError: The actions have the wrong shape, or lie outside the space.
        """
        tables, rows, _ = seen_of(views)
        moves = np.empty(len(rows), np.int64)
        menu.write_continuous(tables, rows, self.record, self.checked(actions, len(rows)), moves)
        return moves

    def nearest(self, views: Views | Seen, moves: Any) -> np.ndarray:
        """Finds the legal action most like each move.

        A raise goes to the size closest in ratio, judged by what it adds to the bet.

        Args:
            views: A batch of views.
            moves: An integer move for each view, or a row of them.

        Returns:
            An action for each move.

        Raises:
            InputError: The moves are not whole numbers, or have the wrong shape.
        """
        tables, rows, _ = seen_of(views)
        moves = whole_numbers("moves", moves)
        if moves.ndim not in (1, 2) or len(moves) != len(rows):
            raise InputError(f"Expected moves for {len(rows)} views, not an array of shape {moves.shape}.")
        by_view = moves if moves.ndim == 2 else moves[:, None]
        actions = np.empty_like(by_view)
        menu.write_nearest(tables, rows, self.record, by_view, actions)
        if self.is_discrete:
            return actions.reshape(moves.shape)
        low, high = (np.maximum(tables[name][rows, None], 1) for name in ("min_raise_to", "max_raise_to"))
        share = np.log(np.clip(by_view, low, high) / low) / np.maximum(np.log(high / low), 1e-12)
        share[by_view == ALL_IN] = 1
        pairs = np.stack([(actions - 1) * 2 / 3, np.where(actions == 2, 2 * share - 1, 0)], axis=-1)
        return pairs.reshape(*moves.shape, 2).astype(np.float32)

    def checked(self, actions: Any, count: int) -> np.ndarray:
        """Checks a batch of actions against the space.

        Args:
            actions: The batch.
            count: How many actions it must hold.

        Returns:
            The batch as the kernels take it.

        Raises:
            InputError: It has the wrong type or shape, or an action is outside the space.
        """
        shape = (count,) if self.is_discrete else (count, 2)
        if self.is_discrete:
            array = whole_numbers("actions", actions)
        else:
            array = _as_array("actions", actions, "iuf", "numbers").astype(np.float64, order="C")
        if array.shape != shape:
            raise InputError(f"Expected actions of shape {shape}, not {array.shape}: {quote(actions)}.")
        if self.is_discrete:
            if (index := menu.first_outside(array, self.count)) >= 0:
                bad = array[index]
                raise InputError(
                    f"The action {bad} is outside the space: actions run from 0 to {self.count - 1}."
                )
        elif not (np.abs(array) <= 1).all():
            bad = array[~(np.abs(array) <= 1).all(axis=1)][0].tolist()
            raise InputError(f"The action {bad} is outside the space: both numbers must be from -1 to 1.")
        return array


def actions_for(rules: Rules, kind: str, bet_sizes: BetSizes | None, max_chips: int) -> Actions:
    """The actions of a game. A limit game's menu has no sizes: it folds, checks or calls, and raises."""
    if rules.shape.is_limit:
        if bet_sizes is not None and _checked_sizes(bet_sizes):
            raise InputError(
                f"bet_sizes={quote(bet_sizes)} has no meaning in {rules.variant}, where every bet has a "
                "fixed size. Leave it out."
            )
        if kind == "push-fold":
            raise InputError(
                f"actions='push-fold' has no meaning in {rules.variant}, where every bet has a fixed size. "
                "Use actions='menu'."
            )
        bet_sizes = () if kind == "menu" else None
    actions = Actions(kind, bet_sizes, max_chips)
    actions.variant = rules.variant
    return actions


def menu_fields(actions: Actions) -> dict[str, Any]:
    """Actions as files store them."""
    return {"kind": actions.kind, "bet_sizes": actions.bet_sizes, "max_chips": actions.max_chips}


def menu_from_fields(fields: dict[str, Any]) -> Actions:
    sizes = fields["bet_sizes"] if fields["kind"] == "menu" else None
    return Actions(fields["kind"], sizes, fields["max_chips"])


def whole_numbers(name: str, values: Any) -> np.ndarray:
    """`values` as the int64 array that kernels take."""
    if type(values) is np.ndarray and values.dtype == _INT64 and values.flags.carray:
        return values
    return _as_array(name, values, "iu", "whole numbers").astype(np.int64, order="C")


def _as_array(name: str, values: Any, kinds: str, meaning: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError):
        array = np.array(None)
    if array.dtype.kind not in kinds and array.size:
        raise InputError(f"The {name} must be {meaning}, not {quote(values)}.")
    return array


def _checked_sizes(bet_sizes: BetSizes) -> tuple[float | str, ...]:
    if isinstance(bet_sizes, str) or not isinstance(bet_sizes, Iterable):
        raise InputError(f"bet_sizes must be a list such as ['min', 0.5, 1], not {quote(bet_sizes)}.")
    sizes = tuple(
        size
        if isinstance(size, str) and size == "min"
        else real_number("A bet size other than 'min'", size, 1e-6)
        for size in bet_sizes
    )
    values = [menu.SMALLEST if size == "min" else float(size) for size in sizes]
    if any(one >= other for one, other in itertools.pairwise(values)):
        raise InputError(f"bet_sizes must rise, with 'min' first if it is there, not {quote(bet_sizes)}.")
    if len(sizes) > menu.MAX_BET_SIZES:
        raise InputError(
            f"bet_sizes holds at most {menu.MAX_BET_SIZES} sizes, not {len(sizes)}. "
            "For more, use actions='exact' or 'continuous'."
        )
    return sizes
