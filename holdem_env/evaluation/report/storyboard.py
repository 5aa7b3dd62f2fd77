"""A hand as the frames that the report steps through."""

import functools
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from holdem_env.core.hand import Hand
from holdem_env.core.hand_names import best_hand
from holdem_env.core.table import PREFLOP
from holdem_env.evaluation.stats.hand_counts import POSITIONS
from holdem_env.evaluation.stats.player_stats import positions_in
from holdem_env.history import Replay, Step
from holdem_env.history.formats.phh.site_terms import site_terms
from holdem_env.history.playback_state import UNKNOWN_STACK
from holdem_env.history.site_verdict import winnings_by_board

MOST_ACTIONS = 120  # in a hand that is shown
_LONGEST_TEXT = 300
_STREETS = {3: "Flop", 4: "Turn", 5: "River"}
_WITH_ARTICLE = ("pair", "straight", "flush", "full house", "royal flush")

_Line = tuple[Sequence[int], str]  # Seats, whose names the page sets apart, and what is said of them.


def cut_short(text: str) -> str:
    """A user's text, cut to a length that a page can hold."""
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def storyboard(
    replay: Replay, kind: str, strategies: Sequence[dict[str, float] | None] = ()
) -> dict[str, Any]:
    """The frames of a hand. `strategies` holds the probabilities behind each move, where they are known."""
    amount = functools.partial(_amount, replay)
    steps = list(replay.steps())
    shape, street = steps[0].hand.rules.shape, steps[0].hand.record["first_street"].item()
    steps = [step for step in steps if len(step.board) // 2 >= shape.board_sizes[street]] or steps
    opening = f"The {'blinds' if shape.has_blinds else 'antes'} are posted"
    if street != PREFLOP:
        opening = f"The hand starts on the {shape.streets[street]}"
    first, last = steps[0].hand, steps[-1].hand
    frames: list[dict[str, Any]] = []
    before, returned = first, list[_Line]()
    for step in steps:
        hand, moves = step.hand, step.hand.history
        text = _dealer_text(step) if frames else opening
        move = strategy = None
        lines = []
        if len(moves) > len(before.history) and moves[-1].kind not in ("show", "muck"):
            move, text = moves[-1], _move_text(replay, before, hand)
            strategy = strategies[len(moves) - 1] if len(moves) <= len(strategies) else None
            lines = _returned(replay, before, hand)
            returned += lines
        before = hand
        if text or step.comment:
            frames.append(
                {
                    "seat": step.seat,
                    "text": text,
                    "lines": lines,
                    "comment": cut_short(step.comment),
                    "move": move and str(move),
                    "strategy": strategy and sorted(strategy.items(), key=_passive_first),
                    "board": step.board,
                    "pot": amount(hand.pot),
                    "stacks": [*map(amount, _behind(hand))],
                    "bets": [amount(bet) if bet else "" for bet in hand.bets],
                    "out": [status in ("folded", "mucked") for status in hand.status],
                }
            )
    frames.append(frames[-1] | _ending(replay, steps[-1], returned))
    return {
        "kind": kind,
        "source": cut_short(replay.source),
        "pot": amount(last.pot),
        "players": [*map(cut_short, replay.players)],
        "positions": [POSITIONS[position] for position in positions_in(first)],
        "hole": last.hole,
        "winners": sorted({seat for pot in last.pots for seat in pot.winners}),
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


def _returned(replay: Replay, before: Hand, after: Hand) -> list[_Line]:
    """What went back to a player with the move between two states."""
    move, put_in = after.history[-1], before.paid
    if move.kind in ("call", "raise"):
        put_in[move.seat] += before.to_call if move.kind == "call" else move.amount - before.bets[move.seat]
    return [
        ([seat], f"takes back {_amount(replay, chips - paid)} that nobody called")
        for seat, (chips, paid) in enumerate(zip(put_in, after.paid, strict=True))
        if chips > paid
    ]


def _ending(replay: Replay, step: Step, returned: list[_Line]) -> dict[str, Any]:
    """What changes in the last frame, where each seat's winnings stand in place of its bet."""
    frame = dict(seat=None, comment=cut_short(replay.message), move=None, strategy=None, lines=returned)
    if replay.payoffs is None:
        return frame | {"text": "The record does not show who won"}
    stacks = replay.finishing_stacks or []
    return frame | {
        "text": "The pot is paid",
        "lines": [*returned, *_awards(replay, step), *_later_boards(replay)],
        "stacks": ["?" if stack is None else f"{Decimal(stack):,f}" for stack in stacks],
        "bets": [f"{Decimal(payoff):+,f}" if payoff else "" for payoff in replay.payoffs],
    }


def _awards(replay: Replay, step: Step) -> Iterator[_Line]:
    hand, pots = step.hand, step.hand.pots
    at_showdown = sum(status not in ("folded", "out") for status in hand.status) > 1
    terms = site_terms(replay.fields)
    for number, pot in enumerate(pots):
        label = f"side pot {number}" if number else "the main pot" if len(pots) > 1 else "the pot"
        share = "the first board's share of " if terms and terms.boards else ""
        text = (
            f"{'split' if len(pot.winners) > 1 else 'wins'} {share}{label} of {_amount(replay, pot.amount)}"
        )
        cards = f"{hand.hole[pot.winners[0]]}{step.board}"
        if not at_showdown:
            text += ", since all others folded"
        elif len(cards) == len("Kc"):  # In Kuhn, one card makes no hand to name.
            text += " with the higher card"
        elif "?" not in cards:
            name = best_hand(cards).name
            text += f" with a {name}" if name.startswith(_WITH_ARTICLE) else f" with {name}"
        yield pot.winners, text


def _later_boards(replay: Replay) -> Iterator[_Line]:
    terms = site_terms(replay.fields)
    if terms and terms.boards:
        for board, won in zip(terms.boards, winnings_by_board(replay.fields, terms.boards)[1:], strict=True):
            winners = [seat for seat, chips in enumerate(won) if chips]
            yield winners, f"{'split' if winners[1:] else 'wins'} the share of the board {board}"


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
