"""A seeded match in words, so that a change to the rules or the deal shows in a diff.

After a change that is meant, rewrite it with `python -m tests.core.test_playthrough`.
"""

import random
from pathlib import Path

from holdem_env import Match, Rules, best_hand

PLAYTHROUGH = Path(__file__).parents[1] / "samples" / "playthrough.txt"


def tell_hand(hand, rng):
    dealt = " ".join(cards or "-" for cards in hand.hole)
    yield f"button {hand.button}, stacks {hand.starting_stacks}, cards {dealt}"
    street = None
    while not hand.is_over:
        if street != (street := hand.street):
            yield f"  {street} {hand.board}".rstrip() + f", pot {hand.pot}"
        legal = hand.legal_moves()
        # Of Python's random methods, only `random` promises the same numbers in every version.
        weighted = legal + [move for move in legal if move in ("check", "call")] * 5
        move = weighted[int(rng.random() * len(weighted))]
        yield f"    seat {hand.actor}: {move:<10} of {', '.join(legal)}"
        hand.play(move)
    yield f"  board {hand.board or '-'}"
    for seat, cards in enumerate(hand.hole):
        if hand.shown[seat]:
            yield f"  seat {seat} shows {best_hand(cards + hand.board).name}"
        elif hand.status[seat] == "mucked":
            yield f"  seat {seat} mucks"
    for pot in hand.pots:
        yield f"  pot of {pot.amount} to seat {' and '.join(map(str, pot.winners))}"


def tell_match():
    rules = Rules(num_players=5, stack=[400, 75, 1000, 230, 600], ante=1, showdown="muck_losers")
    match, rng, lines = Match(rules, seed=3), random.Random(3), [str(rules)]
    while not match.is_over:
        lines += ["", f"hand {match.hands_dealt + 1}", *tell_hand(match.deal(), rng)]
    return "\n".join([*lines, "", f"seat {match.winner} wins with {max(match.stacks)}", ""])


def test_the_playthrough_is_unchanged():
    assert tell_match() == PLAYTHROUGH.read_text(encoding="utf-8")


if __name__ == "__main__":
    PLAYTHROUGH.write_text(tell_match(), encoding="utf-8")
