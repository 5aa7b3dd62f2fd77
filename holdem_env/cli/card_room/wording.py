"""What the table says: the moves made, and the moves on offer."""

import textwrap
from collections.abc import Iterable

from rich.text import Text

from holdem_env.cli.card_room.typed_moves import is_all_in, raise_verb
from holdem_env.core.hand import Hand
from holdem_env.core.table import STREETS
from holdem_env.display.scene import STREET_NAMES, split_cards
from holdem_env.display.text import WIDTH, card_text, shortened
from holdem_env.ranges.odds import pot_odds


def paragraph(text: str, style: str = "") -> list[Text]:
    return [Text(line, style) for line in textwrap.wrap(text, WIDTH, break_on_hyphens=False)]


def packed(parts: Iterable[Text], gap: str, indent: str = "") -> list[Text]:
    """Lines that hold the parts in order, none of them broken."""
    lines: list[Text] = []
    for part in parts:
        if lines and lines[-1].cell_len + len(gap) + part.cell_len <= WIDTH:
            lines[-1] = Text.assemble(lines[-1], gap, part)
        else:
            lines.append(Text.assemble(indent if lines else "", part))
    return lines


def cards_text(cards: str, symbols: bool) -> Text:
    return Text(" ").join(card_text(card, symbols) for card in split_cards(cards))


def prize_text(prize: float) -> str:
    return f"{prize:,.2f}".removesuffix(".00")


def play_and_tell(hand: Hand, move: str | int, name: str, symbols: bool) -> list[Text]:
    """Plays a move, and returns a line about it and one for each street that it brings."""
    seat, cost, verb, street = hand.actor, hand.to_call, raise_verb(hand), hand.street
    assert seat is not None
    hand.play(move)
    made = hand.history[-1]
    deed = made.kind
    if made.kind == "raise":
        deed = f"{verb} {made.amount:,}"
    elif made.kind == "call":
        deed = f"call {cost:,}"
    word, _, rest = deed.partition(" ")
    line = Text(f"  {shortened(name, 24)} {word}{'' if name == 'You' else 's'} {rest}".rstrip())
    if made.all_in:
        line.append(", all-in", "bold")
    if made.kind == "show":
        line += Text(" ") + cards_text(hand.hole[seat] or "", symbols)
    lines = [line, *street_lines(hand, street, symbols)]
    if hand.at_showdown and made.kind not in ("show", "muck"):
        lines.append(Text("Showdown", "bold"))
    return lines


def street_lines(hand: Hand, after: str, symbols: bool) -> list[Text]:
    lines, sizes = [], hand.rules.shape.board_sizes
    for street in range(STREETS.index(after) + 1, STREETS.index(hand.street) + 1):
        cards = hand.board[2 * sizes[street - 1] : 2 * sizes[street]]
        name = STREET_NAMES[STREETS[street]]
        lines.append(Text.assemble((f"{name}: ", "bold"), cards_text(cards, symbols)))
    return lines


def choices(hand: Hand) -> list[Text]:
    """The actor's legal moves, the limits of a raise, and the pot odds.

    >>> print(*choices(Hand()), sep="\\n")
    fold  |  call 10  |  raise to 40 up to 1,000 (all in)
    Pot odds 3.0 to 1: calling 10 to win 30 needs 25% equity.
    """
    if hand.at_showdown:
        return packed([_choice("show", " your cards"), _choice("muck", " them and give up the pot")], "  |  ")
    assert hand.actor is not None
    low, high = hand.min_raise_to, hand.max_raise_to
    parts = [_choice("check")]
    if hand.to_call:
        all_in = " (all in)" if hand.to_call == hand.stacks[hand.actor] else ""
        parts = [_choice("fold"), _choice("call", f" {hand.to_call:,}{all_in}")]
    if low is not None:
        amounts = f"{low:,}" if low == high else f"{low:,} up to {high:,}"
        parts.append(
            _choice(raise_verb(hand), f" {amounts} (all in)" if is_all_in(hand, high) else f" {amounts}")
        )
    return packed(parts, "  |  ") + (_pot_odds(hand, hand.actor) if hand.to_call else [])


def _choice(word: str, rest: str = "") -> Text:
    return Text.assemble((word, "bold cyan"), rest)


def _pot_odds(hand: Hand, seat: int) -> list[Text]:
    # A short stack cannot win what others have paid beyond its own total.
    reach = hand.paid[seat] + hand.to_call
    pot = hand.pot - sum(max(0, paid - reach) for paid in hand.paid)
    odds, share = f"Pot odds {pot / hand.to_call:,.1f} to 1:", pot_odds(to_call=hand.to_call, pot=pot)
    line = f"{odds} calling {hand.to_call:,} to win {pot:,} needs {share:.0%} equity."
    return [Text(line if len(line) <= WIDTH else f"{odds} a call needs {share:.0%} equity.")]
