"""Turns histories into `Decisions`."""

import collections
import dataclasses
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from holdem_env.core.rules import Rules
from holdem_env.core.table import SHAPES, TABLE
from holdem_env.core.variants import VARIANTS
from holdem_env.encoding.actions import Actions, BetSizes, actions_for
from holdem_env.encoding.encoders import AnyEncoder, Encoder, get_encoder
from holdem_env.encoding.views import Views
from holdem_env.history.decisions import ARRAYS, Decisions
from holdem_env.history.replaying import History, Replay, replays_of
from holdem_env.history.steps import take_decisions
from holdem_env.support.errors import InputError, one_of, quote

_HANDS_AT_ONCE = 256


def to_arrays(
    histories: History | Iterable[History],
    *,
    observation: str | Encoder = "vector",
    actions: str | Actions = "menu",
    bet_sizes: BetSizes | None = None,
    players: str | Iterable[str] | None = None,
    unknown_cards: bool = False,
    variant: str | None = None,
) -> Decisions:
    """The decisions in files, folders, `Replay`s or `Hand`s, as an environment would have put them.

    A raise becomes the legal size closest in ratio, judged by what it adds to the bet. Only hands that are
    "ok" and whose stacks are known are used.

    Args:
        histories: Paths of files or folders, `Replay`s or `Hand`s, or one of those.
        observation: An encoding, as the environments take it.
        actions: A kind of action, as the environments take it, or an `Actions` object.
        bet_sizes: The sizes on the menu.
        players: The names whose decisions to keep. By default, all.
        unknown_cards: Whether to keep the decisions of players whose cards the file never tells.
        variant: The game whose hands to keep. By default it is the only one that the histories hold, or
            no-limit if that is among them.

    Returns:
        A row for each fold, check, call or raise, in the order of play.

    Raises:
        InputError: A setting is bad, or has no meaning in the game; the histories hold no decision that is
            wanted; or they hold several games, and `variant` is needed.

    >>> from holdem_env import Hand
    >>> hand = Hand(hole=["AsAh", "7c2d"])
    >>> hand.play("raise 65"); hand.play("fold")
    >>> decisions = to_arrays(hand)
    >>> decisions.actions.tolist(), decisions.returns.tolist()  # 65 is nearest to a pot-sized 60
    ([5, 0], [1.0, -1.0])
    """
    if isinstance(actions, Actions) and bet_sizes is not None:
        raise InputError("Give bet_sizes or an Actions object, not both.")
    menu = actions if isinstance(actions, Actions) else Actions(actions, bet_sizes)
    bet_sizes = menu.bet_sizes if menu is actions and menu.kind == "menu" else bet_sizes
    encoder, names = get_encoder(observation), None if players is None else _names(players)
    preferred = "no-limit" if variant is None else one_of("variant", variant, VARIANTS)
    games: dict[str, _HandsOfOneGame] = {}
    skipped, first_fault = collections.Counter[str](), ""
    for result in replays_of(histories):
        source, game = result.source, result.variant or preferred
        if result.status in ("error", "mismatch") and not result.reason:
            first_fault = first_fault or f" The first fault is in {source}: {result.message}"
        if result.status != "ok" or None in (result.finishing_stacks or []):
            skipped["unknown stack" if result.status == "ok" else result.reason or result.status] += 1
        elif game != preferred and (variant or preferred in games):
            skipped["another variant"] += 1
        elif not len((rows := _rows(result, names, unknown_cards))[0]):
            skipped["no decision wanted"] += 1
        else:
            hands = games[game] = games.get(game) or _HandsOfOneGame(game, encoder, menu, bet_sizes)
            hands.add(source, rows, may_encode=game == preferred)
    if not games:
        raise InputError(
            f"The histories hold no decision to learn from. Hands left out: {dict(skipped)}."
            + (first_fault or " Check the names in players; unknown_cards=True keeps hands without cards.")
        )
    if preferred not in games and len(games) > 1:
        raise InputError(f"The histories hold hands of {' and '.join(games)}. Choose one with variant=.")
    kept = games.pop(preferred if preferred in games else next(iter(games)))
    skipped.update("another variant" for hands in games.values() for _ in hands.sources)
    if first_fault or (skipped["another variant"] and not variant):
        remark = first_fault or " Only no-limit was kept; variant= chooses another game."
        warnings.warn(f"Hands were left out: {dict(skipped)}.{remark}", stacklevel=2)
    return kept.decisions(dict(skipped))


@dataclasses.dataclass
class _HandsOfOneGame:
    """Collects decisions, and encodes them in batches."""

    variant: str
    encoder: AnyEncoder
    menu: Actions
    bet_sizes: BetSizes | None
    sources: list[str] = dataclasses.field(default_factory=list)
    waiting: list[tuple[np.ndarray, ...]] = dataclasses.field(default_factory=list)
    batches: list[dict[str, Any]] = dataclasses.field(default_factory=list)

    def add(self, source: str, rows: tuple[np.ndarray, ...], may_encode: bool) -> None:
        """Hands of a game that may yet be left out wait, since the settings need not suit it."""
        self.waiting.append((*rows, np.full(len(rows[0]), len(self.sources))))
        self.sources.append(source)
        if may_encode and len(self.waiting) == _HANDS_AT_ONCE:
            self.batches.append(_encode(self.waiting, self.encoder, self._actions()))
            self.waiting = []

    def _actions(self) -> Actions:
        rules, menu = Rules(variant=self.variant), self.menu  # type: ignore[arg-type]
        return actions_for(rules, menu.kind, self.bet_sizes, menu.max_chips) if rules.shape.is_limit else menu

    def decisions(self, skipped: dict[str, int]) -> Decisions:
        menu, encoding = self._actions(), (self.encoder.name, self.encoder.version)
        batches = self.batches + ([_encode(self.waiting, self.encoder, menu)] if self.waiting else [])
        arrays = {name: np.concatenate([batch.pop(name) for batch in batches]) for name in ARRAYS}
        sources = tuple(self.sources)
        return Decisions(
            **arrays, sources=sources, encoding=encoding, menu=menu, skipped=skipped, variant=self.variant
        )


def _names(players: str | Iterable[str]) -> set[str]:
    names = list(players) if isinstance(players, Iterable) and not isinstance(players, str) else [players]
    if not all(isinstance(name, str) for name in names):
        raise InputError(
            f"players must be a name or a list of names, such as ['Pluribus', 'p1'], not {quote(players)}."
        )
    return set(names)


def _rows(result: Replay, names: set[str] | None, unknown_cards: bool) -> tuple[np.ndarray, ...]:
    """The wanted decisions of one hand: tables as bytes, moves and returns."""
    records, moves = take_decisions(result.fields)
    seats = records["actor"]
    wanted = np.array([names is None or name in names for name in result.players])[seats]
    if not unknown_cards:
        known = (records["hole"][np.arange(len(seats)), seats] >= 0).sum(axis=1)
        wanted &= known == SHAPES["hole_cards"][records["variant"]]
    returns = np.array(result.payoffs, float)[seats] / (records["big_blind"] / result.scale)
    as_bytes = np.frombuffer(records, np.uint8).reshape(len(records), TABLE.itemsize)
    return as_bytes[wanted], np.array(moves, np.int64)[wanted], returns[wanted]


def _encode(waiting: list[tuple[np.ndarray, ...]], encoder: AnyEncoder, menu: Actions) -> dict[str, Any]:
    as_bytes, moves, returns, hands = map(np.concatenate, zip(*waiting, strict=True))
    tables = np.frombuffer(as_bytes, TABLE)
    seats = tables["actor"].copy()
    if menu.kind == "exact" and (most := tables["max_raise_to"].max()) > menu.max_chips:
        raise InputError(
            f"A player can raise to {most:,} chips, and these actions name up to {menu.max_chips:,}. "
            f"Pass actions=Actions('exact', max_chips={most}) or more, or use 'continuous'."
        )
    views = Views.from_records(tables, np.arange(len(tables)), seats)
    return {
        "observations": encoder.encode(views),
        "masks": menu.masks(views),
        "actions": menu.nearest(views, moves),
        "returns": returns.astype(np.float32),
        "moves": moves,
        "seats": seats,
        "hands": hands,
    }
