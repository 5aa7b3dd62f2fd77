"""Heads-up push/fold is small enough to sum over every deal: exact values and exact best responses."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents import matchups
from holdem_env.agents.base import describe_move
from holdem_env.agents.turns import ask
from holdem_env.core.errors import AgentError, InputError, quote
from holdem_env.core.hand import Hand
from holdem_env.core.moves import FOLD
from holdem_env.core.rules import Rules
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.views import Views
from holdem_env.envs.game import Game
from holdem_env.evaluation.targets import Target, heads_up_game, load_target

# Hole cards with which the small blind wins, ties and loses on `_BOARD`.
_DEALS = (("AsAh", "KdKc"), ("AsKh", "AdKc"), ("KdKc", "AsAh"))
_BOARD = "2c7d9hJs3s"


@dataclasses.dataclass(frozen=True)
class ExactValue:
    """Big blinds won per 100 hands: the mean of both seats, and in each blind."""

    bb_per_100: float
    as_small_blind: float
    as_big_blind: float
    ci95: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


class _Blind(NamedTuple):
    """A blind's one decision. Payoffs are the small blind's."""

    view: Views | None  # None if it has no turn
    fold_payoff: int | None  # None if it has nothing to fold to


def exact_exploitability(agent: Any, **settings: Any) -> ExactValue:
    """What the best push/fold strategy wins from `agent`, which must itself only fold or go all-in.

    >>> round(exact_exploitability("always-fold", stack=200).bb_per_100, 6)
    75.0
    """
    game = _checked_game(settings)
    return _value(game.rules, None, load_target(agent, game, "exact"))


def exact_value(agent: Any, opponent: Any, **settings: Any) -> ExactValue:
    """What one push/fold agent wins from another.

    >>> round(exact_value("all-in", "always-fold").bb_per_100, 6)
    75.0
    """
    game = _checked_game(settings)
    return _value(game.rules, load_target(agent, game, "exact"), load_target(opponent, game, "exact"))


def _checked_game(settings: dict[str, Any]) -> Game:
    game = heads_up_game("exact", settings)
    if game.stack_range:
        raise InputError("The method 'exact' needs fixed stacks. Give stack in place of stack_range.")
    if game.rules.showdown == "choose":
        raise InputError("The method 'exact' has no choice at the showdown. Leave out showdown='choose'.")
    return game


def _value(rules: Rules, first: Target | None, second: Target) -> ExactValue:
    """The value for `first`, where None stands for a best response."""
    chips = np.zeros(2)
    for button in range(2):
        blinds, showdowns = _tree(rules, button)
        chips[0] += _small_blind_value(blinds, showdowns, first, second)
        chips[1] -= _small_blind_value(blinds, showdowns, second, first)
    small, big = (chips / 2 * 100 / rules.big_blind).tolist()
    return ExactValue((small + big) / 2, small, big)


def _tree(rules: Rules, button: int) -> tuple[list[_Blind], np.ndarray]:
    """Plays the game out on the engine. Returns the blinds, and the mean all-in payoff of each deal."""
    blinds, payoffs = [_Blind(None, None)] * 2, []
    for hole in _DEALS:
        hand = Hand(rules, button, seed=0, hole=hole[::-1] if button else hole, board=_BOARD)
        while not hand.is_over:
            view, folded = Views.of(hand), hand.copy()
            folded.play(FOLD)
            blinds[hand.actor != button] = _Blind(view, folded.payoffs[button] if hand.to_call else None)
            hand.play(_push(view))
        payoffs.append(hand.payoffs[button])
    win, tie, loss = payoffs
    won = matchups.wins() / matchups.BOARDS
    return blinds, tie * matchups.compatible() + (win - tie) * won + (loss - tie) * won.T


def _push(view: Views) -> int:
    return int(Actions("push-fold").moves(view)[0, 1])


def _small_blind_value(
    blinds: list[_Blind], showdowns: np.ndarray, small: Target | None, big: Target | None
) -> float:
    dealt = matchups.compatible()
    folds, steal = (blind.fold_payoff or 0 for blind in blinds)
    called = showdowns - steal * dealt  # What a call changes, by both holdings.
    pushes, calls = (_all_in_chances(*pair) for pair in zip(blinds, (small, big), strict=True))
    if big is None and blinds[1].fold_payoff is not None:
        calls = (pushes @ called < 0) * 1.0
    gains = (steal - folds) * dealt.sum(axis=1) + called @ calls
    if small is None and blinds[0].fold_payoff is not None:
        pushes = (gains > 0) * 1.0
    return float(folds + pushes @ gains / dealt.sum())


def _all_in_chances(blind: _Blind, target: Target | None) -> np.ndarray:
    """By holding, as the mean of both orders in which its cards can be dealt."""
    if blind.view is None or target is None:
        return np.ones(len(matchups.HOLDINGS))
    views = blind.view.with_hole(np.vstack([matchups.HOLDINGS, matchups.HOLDINGS[:, ::-1]]))
    answer, push = ask(target, views), _push(blind.view)
    allowed = [push] if blind.fold_payoff is None else [FOLD, push]
    strays = answer.given[~np.isin(answer.moves, allowed) & (answer.probabilities > 0)].tolist()
    if strays:
        raise AgentError(
            f"The method 'exact' is for agents that play push/fold, but {quote(target.name)} may choose "
            f"{describe_move(strays[0])} before the flop, where push/fold has only "
            f"{' and '.join(map(describe_move, allowed))}. Use 'lbr' or 'learned'."
        )
    return ((answer.moves == push) * answer.probabilities).sum(axis=1).reshape(2, -1).mean(axis=0)
