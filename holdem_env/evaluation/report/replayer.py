"""A hand as the frames that the report steps through."""

import functools
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from holdem_env.core.hand import Hand
from holdem_env.evaluation.stats.hand_counts import POSITIONS
from holdem_env.evaluation.stats.player_stats import positions_in
from holdem_env.history import Replay, Step
from holdem_env.history.script import UNKNOWN_STACK

MOST_ACTIONS = 120  # in a hand that is shown
_LONGEST_TEXT = 300
_STREETS = {3: "Flop", 4: "Turn", 5: "River"}


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def storyboard(
    replay: Replay, kind: str, strategies: Sequence[dict[str, float] | None] = ()
) -> dict[str, Any]:
    """`strategies` holds the probabilities behind each move, where they are known."""
    amount = functools.partial(_amount, replay)
    steps = list(replay.steps())
    first, last = steps[0].hand, steps[-1].hand
    frames: list[dict[str, Any]] = []
    before = first
    for step in steps:
        hand, moves = step.hand, step.hand.history
        text = _dealer_text(step) if frames else "The blinds are posted"
        move = strategy = None
        if len(moves) > len(before.history) and moves[-1].kind not in ("show", "muck"):
            move, text = moves[-1], _move_text(replay, before, hand)
            strategy = strategies[len(moves) - 1] if len(moves) <= len(strategies) else None
        before = hand
        if text or step.comment:
            frames.append(
                {
                    "seat": step.seat,
                    "text": text,
                    "comment": shortened(step.comment),
                    "move": move and str(move),
                    "strategy": strategy and sorted(strategy.items(), key=_passive_first),
                    "board": step.board,
                    "pot": amount(hand.pot),
                    "stacks": [*map(amount, _behind(hand))],
                    "bets": [amount(bet) if bet else "" for bet in hand.bets],
                    "out": [status in ("folded", "mucked") for status in hand.status],
                }
            )
    if replay.payoffs is not None:
        frames.append(frames[-1] | _ending(replay))
    return {
        "kind": kind,
        "source": shortened(replay.source),
        "pot": amount(last.pot),
        "players": [*map(shortened, replay.players)],
        "positions": [POSITIONS[position] for position in positions_in(first)],
        "hole": last.hole,
        "frames": frames,
    }


def _amount(replay: Replay, chips: int) -> str:
    return "?" if chips >= UNKNOWN_STACK // 2 else f"{Decimal(replay.amount(chips)):,f}"


def _move_text(replay: Replay, before: Hand, after: Hand) -> str:
    move = after.history[-1]
    if move.kind == "raise":
        verb = "raises to" if any(before.bets) else "bets"
        text = f"{verb} {_amount(replay, move.amount)}"
    elif move.kind == "call":
        text = f"calls {_amount(replay, before.to_call)}"
    else:
        text = f"{move.kind}s"
    return f"{text}, all-in" if move.all_in else text


def _ending(replay: Replay) -> dict[str, Any]:
    """What changes in the last frame, where each seat's winnings stand in place of its bet."""
    won = [f"{Decimal(payoff):+,f}" if payoff else "" for payoff in replay.payoffs or []]
    stacks = ["?" if stack is None else f"{Decimal(stack):,f}" for stack in replay.finishing_stacks or []]
    return dict(
        seat=None, text="The pot is paid", comment="", move=None, strategy=None, stacks=stacks, bets=won
    )


def _behind(hand: Hand) -> list[int]:
    """Stacks before any winnings, which only the last frame shows."""
    if not hand.is_over:
        return hand.stacks
    totals = zip(hand.stacks, hand.starting_stacks, hand.paid, strict=True)
    return [min(stack, start - paid) for stack, start, paid in totals]


def _dealer_text(step: Step) -> str:
    words = step.action.split()
    if words[1:2] == ["db"]:
        return _STREETS.get(len(step.board) // 2, "Board")
    if words[1:2] == ["sm"]:
        return "shows" if words[2:] else "mucks"
    return ""


def _passive_first(option: tuple[str, float]) -> int:
    move = option[0]
    if move.startswith("raise"):
        return int(move.split()[1])
    return -1 if move in ("fold", "muck") else 0
