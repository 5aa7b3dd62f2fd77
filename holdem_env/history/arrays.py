"""Turns histories into `Decisions`."""

import collections
import itertools
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.table import TABLE
from holdem_env.encoding.actions import Actions, BetSizes
from holdem_env.encoding.encoders import AnyEncoder, Encoder, get_encoder
from holdem_env.encoding.views import Views
from holdem_env.history.decisions import ARRAYS, Decisions
from holdem_env.history.formats.phh.writing import to_phh
from holdem_env.history.replaying import Replay, replay, replay_text
from holdem_env.history.steps import take_decisions
from holdem_env.support.errors import InputError, quote

History = str | os.PathLike[str] | Replay | Hand

_HANDS_AT_ONCE = 256


def to_arrays(
    histories: History | Iterable[History],
    *,
    observation: str | Encoder = "vector",
    actions: str | Actions = "menu",
    bet_sizes: BetSizes | None = None,
    players: str | Iterable[str] | None = None,
    unknown_cards: bool = False,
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

    Returns:
        A row for each fold, check, call or raise, in the order of play.

    Raises:
        InputError: A setting is bad, or the histories hold no decision that is wanted.

    >>> hand = Hand(hole=["AsAh", "7c2d"])
    >>> hand.play("raise 65"); hand.play("fold")
    >>> decisions = to_arrays(hand)
    >>> decisions.actions.tolist(), decisions.returns.tolist()  # 65 is nearest to a pot-sized 60
    ([5, 0], [1.0, -1.0])
    """
    if isinstance(actions, Actions) and bet_sizes is not None:
        raise InputError("Give bet_sizes or an Actions object, not both.")
    menu = actions if isinstance(actions, Actions) else Actions(actions, bet_sizes)
    encoder = get_encoder(observation)
    names = None if players is None else _names(players)
    sources: list[str] = []
    skipped, first_fault = collections.Counter[str](), ""

    def wanted_hands() -> Iterator[tuple[np.ndarray, ...]]:
        nonlocal first_fault
        for source, result in _replays(histories):
            if result.status in ("error", "mismatch"):
                first_fault = first_fault or f" The first fault is in {source}: {result.message}"
            if result.status != "ok" or None in (result.finishing_stacks or []):
                skipped["unknown stack" if result.status == "ok" else result.status] += 1
            elif len((rows := _rows(result, len(sources), names, unknown_cards))[0]):
                sources.append(source)
                yield rows
            else:
                skipped["no decision wanted"] += 1

    hands, batches = wanted_hands(), []
    while waiting := list(itertools.islice(hands, _HANDS_AT_ONCE)):
        batches.append(_encode(waiting, encoder, menu))
    if not batches:
        raise InputError(
            f"The histories hold no decision to learn from. Hands left out: {dict(skipped)}."
            + (first_fault or " Check the names in players; unknown_cards=True keeps hands without cards.")
        )
    if first_fault:
        warnings.warn(f"Hands were left out: {dict(skipped)}.{first_fault}", stacklevel=2)
    arrays = {name: np.concatenate([batch.pop(name) for batch in batches]) for name in ARRAYS}
    encoding = (encoder.name, encoder.version)
    return Decisions(**arrays, sources=tuple(sources), encoding=encoding, menu=menu, skipped=dict(skipped))


def _names(players: str | Iterable[str]) -> set[str]:
    names = list(players) if isinstance(players, Iterable) and not isinstance(players, str) else [players]
    if not all(isinstance(name, str) for name in names):
        raise InputError(
            f"players must be a name or a list of names, such as ['Pluribus', 'p1'], not {quote(players)}."
        )
    return set(names)


def _replays(histories: History | Iterable[History]) -> Iterator[tuple[str, Replay]]:
    if not isinstance(histories, Iterable) or isinstance(histories, str | bytes):
        histories = [histories]
    for index, history in enumerate(histories):
        if isinstance(history, Hand):
            yield f"<Hand {index}>", next(replay_text(to_phh(history)))
        else:
            results = [history] if isinstance(history, Replay) else replay([history])
            yield from ((result.source, result) for result in results)


def _rows(result: Replay, hand: int, names: set[str] | None, unknown_cards: bool) -> tuple[np.ndarray, ...]:
    """The wanted decisions of one hand: tables as bytes, moves, returns and the hand's index."""
    records, moves = take_decisions(result.fields)
    seats = records["actor"]
    wanted = np.array([names is None or name in names for name in result.players])[seats]
    if not unknown_cards:
        wanted &= records["hole"][np.arange(len(seats)), seats].min(axis=1) >= 0
    returns = np.array(result.payoffs, float)[seats] / result.fields["min_bet"]
    as_bytes = np.frombuffer(records, np.uint8).reshape(len(records), TABLE.itemsize)
    return as_bytes[wanted], np.array(moves, np.int64)[wanted], returns[wanted], np.full(wanted.sum(), hand)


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
