"""What there is to draw of a hand. The text and the picture get only this, so cards are hidden here alone."""

from collections.abc import Sequence
from typing import NamedTuple

from holdem_env.core.hand import Hand, Pot
from holdem_env.core.hand_names import BestHand, best_hand
from holdem_env.core.rules import Rules
from holdem_env.core.table import PREFLOP, STREETS
from holdem_env.support.errors import InputError, quote

HIDDEN = "??"
LONGEST_NAME = 60  # characters; more would fit nowhere
STREET_NAMES = {"preflop": "Pre-flop", "flop": "Flop", "turn": "Turn", "river": "River"}
_FACES = {"J": "jack", "Q": "queen", "K": "king"}


class SeatScene(NamedTuple):
    name: str
    cards: tuple[str, ...]  # such as ("As", "Kd") or HIDDEN ones; none if there are none to see
    stack: int
    bet: int
    payoff: int
    in_hand: bool
    is_button: bool
    is_due: bool
    is_winner: bool
    note: str  # its latest move, its status or its hand
    short_note: str  # the same, for where there is little room


class PotScene(NamedTuple):
    label: str
    amount: int
    winners: tuple[str, ...]
    hand_name: str  # empty if the pot was won without a hand being seen
    category: str


class Scene(NamedTuple):
    seats: tuple[SeatScene, ...]
    viewer: int | None
    captions: tuple[str, ...]  # the game and its level; none in a plain hand of no-limit
    stage: str
    stakes: tuple[str, ...]
    board: tuple[str, ...]
    board_slots: int  # how many board cards the game deals
    hole_slots: int
    pots: tuple[PotScene, ...]
    winning_cards: frozenset[str]  # the five that took the main pot, when they can be seen
    is_over: bool


def scene_of(hand: Hand, seat: int | None = None, names: Sequence[str] | None = None) -> Scene:
    """What `seat` can see of `hand`, or with None every card."""
    if not isinstance(hand, Hand):
        raise InputError(f"Only a Hand can be drawn, not {quote(hand)}.")
    names = printable_names(names, hand.rules.num_players)
    hole = hand.hole if seat is None else hand.hole_seen_by(seat)
    pots, status, actor = hand.pots, hand.status, hand.actor
    made = _hands_at_showdown(hand, hole)
    notes = _notes(hand)
    seats = []
    for index, (stack, bet, payoff) in enumerate(zip(hand.stacks, hand.bets, hand.payoffs, strict=True)):
        in_hand = status[index] in ("active", "all-in")
        cards = split_cards(hole[index] or "")
        best = made.get(index)
        seats.append(
            SeatScene(
                name=names[index],
                cards=cards if in_hand or HIDDEN not in cards else (),
                stack=stack,
                bet=bet,
                payoff=payoff,
                in_hand=in_hand,
                is_button=index == hand.button,
                is_due=index == actor,
                is_winner=any(index in pot.winners for pot in pots),
                note=best.name if best else notes[index],
                short_note=best.category if best else notes[index],
            )
        )
    main_winners = [made[winner] for winner in pots[0].winners if winner in made] if pots else []
    return Scene(
        seats=tuple(seats),
        viewer=None if seat is None else int(seat),
        captions=_captions(hand),
        stage=_stage(hand),
        stakes=stakes(hand.rules, starts_midway(hand)),
        board=split_cards(hand.board),
        board_slots=hand.rules.shape.board_sizes[-1],
        hole_slots=hand.rules.shape.hole_cards,
        pots=tuple(_pot_scene(pots, index, names, made) for index in range(len(pots))),
        winning_cards=frozenset(card for best in main_winners for card in split_cards(best.cards)),
        is_over=hand.is_over,
    )


def split_cards(text: str) -> tuple[str, ...]:
    return tuple(text[start : start + 2] for start in range(0, len(text), 2))


def printable_names(names: Sequence[str] | None, num_players: int) -> list[str]:
    r"""A name for each seat, with anything that is not a visible character spelled out.

    >>> printable_names(["Zoë", "\x1b[2J"], 2)
    ['Zoë', '\\x1b[2J']
    """
    if names is None:
        return [f"player_{seat}" for seat in range(num_players)]
    if isinstance(names, str) or not hasattr(names, "__len__") or len(names) != num_players:
        raise InputError(f"names must list {num_players} names, one for each seat, not {quote(names)}.")
    return [
        "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(name)[:LONGEST_NAME])
        for name in names
    ]


def starts_midway(hand: Hand) -> bool:
    """Whether it began on a later street, as in a subgame."""
    return hand.record["first_street"].item() != PREFLOP


def _stage(hand: Hand) -> str:
    if hand.at_showdown or any(hand.shown):
        return "Showdown"
    return STREET_NAMES[hand.street] if len(hand.rules.shape.streets) > 1 else "Betting"


def _captions(hand: Hand) -> tuple[str, ...]:
    table = hand.record[0]
    captions = [] if hand.rules.variant == "no-limit" else [hand.rules.shape.title]
    if starts_midway(hand):
        captions.append(f"From the {STREETS[table['first_street']]}")
    level, left = table["level"] + 1, table["hands_to_next_level"]
    if left:
        captions.append(f"Level {level}, " + ("last hand" if left == 1 else f"{left:,} hands left"))
    elif level > 1:
        captions.append(f"Level {level}, the last")
    return tuple(captions)


def bet_sizes(rules: Rules) -> list[int]:
    """Each round's smallest bet in chips, which in a limit game is its only one."""
    return [size * (rules.big_blind or 1) for size in rules.shape.bet_sizes]


def stakes(rules: Rules, midway: bool = False) -> tuple[str, ...]:
    """The forced bets, which a hand that starts `midway` lacks, and a limit game's sizes.

    >>> stakes(Rules(num_players=3, straddle=40, ante=5))
    ('Blinds 10/20', 'straddle 40', 'ante 5')
    >>> stakes(Rules(variant="leduc"))
    ('Ante 1', 'bets 2/4')
    """
    sizes = "/".join(f"{size:,}" for size in dict.fromkeys(bet_sizes(rules)))
    if midway:
        return (f"Bets {sizes}" if rules.shape.is_limit else f"Smallest bet {sizes}",)
    bets = [f"bets {sizes}"] if rules.shape.is_limit else []
    if not rules.shape.has_blinds:
        return f"Ante {rules.ante:,}", *bets
    extras = {
        "straddle": rules.straddle if rules.num_players > 2 else 0,
        "ante": rules.ante,
        "big blind ante": rules.big_blind_ante,
    }
    blinds = f"Blinds {rules.small_blind:,}/{rules.big_blind:,}"
    return blinds, *(f"{name} {chips:,}" for name, chips in extras.items() if chips), *bets


def made_hand(hole: str, board: str = "") -> BestHand:
    """`best_hand`, also in Kuhn and Leduc, where without a pair the one hole card decides.

    >>> made_hand("Qc", "Kd").name, made_hand("Qc", "Qd").name
    ('a queen', 'pair of queens')
    """
    if len(hole) > 2 or hole[0] in board:
        return best_hand(hole + board)
    return BestHand(hole, "high card", f"a {_FACES[hole[0]]}")


def _hands_at_showdown(hand: Hand, hole: Sequence[str | None]) -> dict[int, BestHand]:
    """The best five cards of each seat that reached a showdown, if the viewer can see them."""
    status, board = hand.status, hand.board
    if not (hand.at_showdown or any(hand.shown) or "mucked" in status):
        return {}
    return {
        seat: made_hand(cards, board)
        for seat, cards in enumerate(hole)
        if cards and HIDDEN not in cards + board and status[seat] in ("active", "all-in")
    }


def _notes(hand: Hand) -> list[str]:
    """By seat: whether it is due or out of the betting, or else what it last did in this round."""
    notes = [""] * hand.rules.num_players
    street = hand.street
    opened = street == "preflop" and hand.rules.shape.has_blinds
    if opened:
        notes = ["straddle" if bet else "" for bet in hand.bets]
        notes[hand.record["small_blind_seat"].item()] = "small blind"
        notes[hand.record["big_blind_seat"].item()] = "big blind"
    for move in hand.history:
        if move.street == street:
            notes[move.seat] = "bet" if move.kind == "raise" and not opened else move.kind
            opened |= move.kind == "raise"
    for seat, (status, stack) in enumerate(zip(hand.status, hand.stacks, strict=True)):
        if status != "active" and not (status == "all-in" and stack):  # It may have had chips back.
            notes[seat] = status
        elif hand.is_over or hand.at_showdown:
            notes[seat] = ""
    if hand.actor is not None:
        notes[hand.actor] = "show or muck" if hand.at_showdown else "to act"
    return notes


def _pot_scene(pots: Sequence[Pot], index: int, names: Sequence[str], made: dict[int, BestHand]) -> PotScene:
    pot = pots[index]
    label = f"Side pot {index}"
    if index == 0:
        label = "Pot" if len(pots) == 1 else "Main pot"
    best = next((made[winner] for winner in pot.winners if winner in made), None)
    winners = tuple(names[winner] for winner in pot.winners)
    return PotScene(label, pot.amount, winners, best.name if best else "", best.category if best else "")
