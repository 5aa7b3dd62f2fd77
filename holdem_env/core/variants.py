"""The games that the one engine plays, as data: a deck, the cards of each round, and the betting."""

import dataclasses
import functools
import itertools

from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.support.errors import InputError

STREETS = ("preflop", "flop", "turn", "river")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Shape:
    """What a variant is made of. The defaults are those of no-limit hold'em.

    Attributes:
        title: The game's name in words.
        deck: Its cards, as numbers.
        hole_cards: How many each player is dealt: one or two.
        board_cards: How many board cards come before each betting round.
        is_limit: Whether every bet and raise adds exactly its round's size.
        bet_sizes: Each round's smallest bet, in big blinds. In a game without blinds they are chips.
        max_raises: Each round's cap on bets and raises, blinds apart, where 0 is no cap.
        ante: In a game without blinds, the default ante. In any other it is 0.
        max_players: The most players.
    """

    title: str
    deck: tuple[int, ...] = tuple(range(52))
    hole_cards: int = 2
    board_cards: tuple[int, ...] = (0, 3, 1, 1)
    is_limit: bool = False
    bet_sizes: tuple[int, ...] = (1, 1, 1, 1)
    max_raises: tuple[int, ...] = (0, 0, 0, 0)
    ante: int = 0
    max_players: int = 10

    @property
    def has_blinds(self) -> bool:
        """False where antes are the only forced bets."""
        return self.ante == 0

    @property
    def streets(self) -> tuple[str, ...]:
        """The names of the betting rounds."""
        return STREETS[: len(self.board_cards)]

    @functools.cached_property
    def board_sizes(self) -> tuple[int, ...]:
        """How many board cards are face up in each round."""
        return tuple(itertools.accumulate(self.board_cards))

    def check_in_deck(self, cards: list[int]) -> None:
        """Refuses a card that this game does not have.

        Args:
            cards: Cards as numbers. A negative one is unknown, and passes.

        Raises:
            InputError: A card is not in the deck.
        """
        for card in cards:
            if card >= 0 and card not in self.deck:
                raise InputError(
                    f"The card {format_cards([card])} is not in the deck of {self.title}, which holds "
                    f"{' '.join(format_cards([card]) for card in self.deck)}."
                )


VARIANTS = {
    "no-limit": Shape(title="No-limit Texas Hold'em"),
    "limit": Shape(
        title="Limit Texas Hold'em", is_limit=True, bet_sizes=(1, 1, 2, 2), max_raises=(3, 4, 4, 4)
    ),
    "flop": Shape(
        title="Flop hold'em", board_cards=(0, 3), is_limit=True, bet_sizes=(1, 1), max_raises=(3, 3)
    ),
    "leduc": Shape(
        title="Leduc hold'em",
        deck=tuple(parse_cards("Jc Jd Qc Qd Kc Kd")),
        hole_cards=1,
        board_cards=(0, 1),
        is_limit=True,
        bet_sizes=(2, 4),
        max_raises=(2, 2),
        ante=1,
        max_players=2,
    ),
    "kuhn": Shape(
        title="Kuhn poker",
        deck=tuple(parse_cards("Jc Qc Kc")),
        hole_cards=1,
        board_cards=(0,),
        is_limit=True,
        bet_sizes=(1,),
        max_raises=(1,),
        ante=1,
        max_players=2,
    ),
}
