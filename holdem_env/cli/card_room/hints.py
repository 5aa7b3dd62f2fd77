"""A hint: the hand held, its outs, and what the strongest agent for the table would do."""

import functools

from rich.text import Text

from holdem_env import agents
from holdem_env.cli.card_room.seating import house_agent
from holdem_env.cli.card_room.typed_moves import is_all_in, raise_verb
from holdem_env.cli.card_room.wording import cards_text, packed
from holdem_env.cli.output import counted
from holdem_env.core.cards import parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.hand_names import value_of
from holdem_env.display.scene import made_hand
from holdem_env.ranges.odds import outs

_RARE = 0.005  # A move less likely than this would show as 0%.


@functools.cache
def _adviser(house: str) -> agents.Agent:
    """The table's default opponent, which in no-limit also searches."""
    if house == "heads-up":
        return agents.load("heads-up-search")
    return agents.Search(house) if house == "six-max" else agents.load(house)


def hint(hand: Hand, symbols: bool) -> list[Text]:
    """Advice for the actor."""
    seat = hand.actor
    assert seat is not None
    hand = hand.resample(seat, seed=0)  # From here on there is no hidden card to give away.
    hole = hand.hole[seat] or ""
    best = made_hand(hole, hand.board)
    lines = [Text.assemble(("Your hand: ", "bold"), f"{best.name} (", cards_text(best.cards, symbols), ")")]
    if hand.at_showdown:
        return [*lines, Text("Showing never costs chips. Mucking keeps your cards secret.")]
    lines += _outs(hole, hand, symbols) if hand.rules.shape.hole_cards == 2 else [_standing(hole, hand)]
    return [*lines, *_advice(hand)]


def _standing(hole: str, hand: Hand) -> Text:
    """In a game of one hole card, how it fares against each card that the opponent may hold."""
    held, board = parse_cards(hole), parse_cards(hand.board)
    own = value_of(held + board)
    others = [value_of([card, *board]) for card in hand.rules.shape.deck if card not in held + board]
    behind, level = sum(value > own for value in others), others.count(own)
    return Text.assemble(
        (f"Against the {len(others)} unseen cards: ", "bold"),
        f"ahead of {len(others) - behind - level}, level with {level}, behind {behind}",
    )


def _outs(hole: str, hand: Hand, symbols: bool) -> list[Text]:
    label = Text("Outs:", "bold")
    if hand.street in ("preflop", hand.rules.shape.streets[-1]):
        when = f"on the {hand.street}" if hand.board else "before the flop"
        return [Text.assemble(label, f" none to count {when}")]
    draw = outs(hole, hand.board)
    if not draw.cards:
        return [Text.assemble(label, " no single card lifts your hand to a better kind")]
    count = Text(f"{counted(len(draw.cards), 'card')}, {draw.chance:.0%} by the river:")
    return packed([label, count, *(cards_text(card, symbols) for card in draw.cards)], " ", indent="  ")


def _advice(hand: Hand) -> list[Text]:
    adviser = _adviser(house_agent(hand.rules.variant, sum(status != "out" for status in hand.status)))
    strategy = sorted(adviser.strategy(hand).items(), key=lambda item: -item[1])
    parts = [Text(f"{_spoken(move, hand)} ({chance:.0%})") for move, chance in strategy if chance >= _RARE]
    return packed([Text(f"{adviser.name} would:", "bold"), *parts], "  ", indent="  ")


def _spoken(move: str, hand: Hand) -> str:
    if not move.startswith("raise "):
        return "check" if move == "call" and not hand.to_call else move
    amount = int(move.split()[1])
    return "all in" if is_all_in(hand, amount) else f"{raise_verb(hand)} {amount:,}"
