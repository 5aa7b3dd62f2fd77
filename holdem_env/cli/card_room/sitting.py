"""One sitting at the table: the hands of a match, and the questions put to the person."""

import dataclasses
import time
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from holdem_env.agents import Agent
from holdem_env.cli.card_room import guides, wording
from holdem_env.cli.card_room.hints import hint
from holdem_env.cli.card_room.screens import Frame, Screen
from holdem_env.cli.card_room.seating import PERSON
from holdem_env.cli.card_room.series import Series
from holdem_env.cli.card_room.typed_moves import looks_like_a_move, not_understood, read_move, tidy
from holdem_env.core.hand import Hand
from holdem_env.core.match import Match
from holdem_env.display.scene import printable_names, scene_of, stakes
from holdem_env.display.text import table_lines
from holdem_env.history import HandWriter
from holdem_env.sim.game import Game
from holdem_env.sim.hand_by_hand import HandByHand
from holdem_env.support.errors import IllegalMoveError

_QUIT = ("quit", "q", "exit")
_CASH_OUT = ("cash out", "cashout", "cash-out", "cash", "leave")
_DEAL = ("", "deal", "d", "next", "n", "y", "yes")
_REMINDER = Text("Also: hint, rules, rankings, help, quit", "dim")
_NO_CASH = "In a tournament, chips only win places and cannot be cashed. To leave, type quit."
_AFTER_TIME_OUT = 1.0  # seconds in which a move that comes too late is dropped


@dataclasses.dataclass
class Sitting:
    match: Match | Series
    game: Game
    names: Sequence[str]
    agents: dict[int, Agent]  # by seat
    seed: int
    clock: float  # seconds for a move; 0 for no limit
    pace: float  # seconds before an agent's move
    reveal: bool
    writer: HandWriter | None

    def __post_init__(self) -> None:
        self.finished: list[Hand] = []
        self.time_outs = 0
        self._rng = np.random.default_rng(self.seed)
        self._opponents = HandByHand(self.game, self.agents)
        self.shown_names = printable_names(self.names, len(self.names))
        self._events: list[Text] = []
        self._next_move: str | None = None  # read from a pipe before its hand was dealt

    def play(self, screen: Screen) -> None:
        """Plays until the match is over for the person, or they leave, or the input ends."""
        self._screen = screen
        try:
            while True:
                hand = self._play_hand()
                if self.match.is_over or (isinstance(self.match, Match) and not self.match.stacks[PERSON]):
                    prompt = "The match is over. Enter shows the summary" if screen.is_live else ""
                    screen.ask(self._frame(hand), prompt, None)
                    return
                if not self._stays(hand):
                    if isinstance(self.match, Match):
                        self.match.cash_out(PERSON)
                    return
        except EOFError:
            pass

    def _play_hand(self) -> Hand:
        hand, symbols = self.match.deal(), self._screen.symbols
        self._events = [Text(f"Hand {self.match.hands_dealt:,}", "bold")]
        if self.finished and hand.rules != self.finished[-1].rules:
            self._events.append(Text(f"The stakes go up. {', '.join(stakes(hand.rules))}.", "bold yellow"))
        # A subgame starts with a board, and the blinds may have put all in.
        self._events += wording.street_lines(hand, "preflop", symbols)
        try:
            while (seat := hand.actor) is not None:
                move: str | int | None
                if seat == PERSON:
                    move = self._persons_move(hand)
                else:
                    watching = hand.status[PERSON] != "folded"
                    self._screen.watch(self._frame(hand), self.pace if watching else self.pace / 3)
                    move = self._opponents.choose_move(hand, self._rng)
                if move is None:
                    self._time_out(hand)
                else:
                    self._events += wording.play_and_tell(hand, move, self.shown_names[seat], symbols)
        finally:
            if hand.is_over:
                self.finished.append(hand)
                if self.writer is not None:
                    self.writer.write(hand, hand=len(self.finished))
        self._opponents.end_hand(hand, is_last=self.match.hands_dealt == self.match.max_hands)
        return hand

    def _time_out(self, hand: Hand) -> None:
        self.time_outs += 1
        move = hand.default_move
        assert move is not None
        told = wording.play_and_tell(hand, move, self.shown_names[PERSON], self._screen.symbols)
        told[0].append(" (out of time)", "red")
        self._events += told
        frame = self._frame(hand)._replace(answer=[Text(f"Time is up, so you {move}.", "bold red")])
        self._screen.watch(frame, _AFTER_TIME_OUT)

    def _frame(self, hand: Hand) -> Frame:
        scene = scene_of(hand, None if self.reveal and hand.is_over else PERSON, self.names)
        title = f"Hand {self.match.hands_dealt:,}"
        if self.match.max_hands:
            title += f" of {self.match.max_hands:,}"
        return Frame(table_lines(scene, self._screen.symbols, title), list(self._events))

    def _page(self, words: str, hand: Hand) -> list[Text]:
        """The page that `words` ask for, if any."""
        if words in ("help", "h", "?"):
            return guides.help_page(self.game)
        if words == "rules":
            return guides.rules_page(self.game, hand.rules, self.clock)
        if words in ("rankings", "ranking", "ranks", "hands", "hand rankings"):
            return guides.rankings_page(self._screen.symbols, hand.rules.variant)
        return []

    def _ask(self, frame: Frame, prompt: str, seconds: float | None) -> str | None:
        line, self._next_move = self._next_move, None
        if line is not None:
            self._screen.ask(frame, "", None)
            return line
        line = self._screen.ask(frame, prompt, seconds)
        if line is not None and tidy(line) in _QUIT:
            raise EOFError  # To quit is to end the input.
        return line

    def _persons_move(self, hand: Hand) -> str | None:
        """Asks until the person gives a legal move. Returns None if their time runs out first."""
        table, choices = self._frame(hand), wording.choices(hand)
        left = self.clock
        answer: list[Text] = []
        page: list[Text] = []
        while True:
            reply = page or answer
            frame = table._replace(answer=reply, choices=choices if reply else [*choices, _REMINDER])
            timed = self.clock and not page  # The clock stops for reading, but not for a hint or a slip.
            prompt = "Your move, or Enter to go back" if page else "Your move"
            start = time.monotonic()
            line = self._ask(frame, prompt, left if timed else None)
            if line is None:
                return None
            left -= time.monotonic() - start if timed else 0
            words = tidy(line)
            page, answer = self._page(words, hand), []
            if words in ("hint", "outs"):
                answer = hint(hand, self._screen.symbols)
            elif words in _CASH_OUT:
                answer = _objection(
                    _NO_CASH
                    if self.game.keywords.payouts
                    else "You can cash out between hands. Finish this one, or type quit."
                )
            elif words and not page:
                try:
                    return read_move(line, hand)
                except IllegalMoveError as error:
                    answer = _objection(str(error))
            if self.clock and left <= 0:
                return None

    def _stays(self, hand: Hand) -> bool:
        """Whether the person wants another hand. There is no clock here."""
        table, has_prizes = self._frame(hand), bool(self.game.keywords.payouts)
        way_out = "cash out" if guides.can_cash_out(self.game) else "quit"
        answer: list[Text] = []
        page: list[Text] = []
        while True:
            going_back = bool(page) and self._screen.is_live
            prompt = "Enter goes back" if going_back else f"Enter deals the next hand; or {way_out}"
            self._next_move = None
            line = self._ask(table._replace(answer=page or answer), prompt, None) or ""
            words = tidy(line)
            if words in _CASH_OUT and not has_prizes:
                return False
            if words in _DEAL and (words or not going_back):
                return True
            is_move = looks_like_a_move(words, hand.rules.shape.is_limit)
            if is_move and not self._screen.is_live:
                self._next_move = line  # A script cannot know where each hand will end.
                return True
            page, answer = self._page(words, hand), []
            if is_move or words == "hint":
                answer = _objection("This hand is over.")
            elif words in _CASH_OUT:
                answer = _objection(_NO_CASH)
            elif words and not page:
                answer = _objection(not_understood(line))


def _objection(text: str) -> list[Text]:
    return wording.paragraph(text, "bold red")
