"""The game once more, slowly and plainly, for the tests to hold the engine against.

It shares no code or method with the engine. Whatever it can, it works out afresh from the list of moves.
Cards are numbers, `4 * rank + suit`.
"""

import functools
import itertools
from collections import Counter
from typing import NamedTuple

STREETS = ["preflop", "flop", "turn", "river"]


class Game(NamedTuple):
    """A row of the manual's table of variants. `sizes` are in big blinds, or without blinds in chips."""

    hole_cards: int
    board_cards: int
    sizes: list | None
    caps: list


GAMES = {
    "no-limit": Game(2, 5, None, [None] * 4),
    "limit": Game(2, 5, [1, 1, 2, 2], [3, 4, 4, 4]),
    "flop": Game(2, 3, [1, 1], [3, 3]),
    "leduc": Game(1, 1, [2, 4], [2, 2]),
    "kuhn": Game(1, 0, [1], [1]),
}


def five_card_strength(cards):
    """The category, from 0 for high card to 8, and then the ranks that break ties."""
    counts = Counter(card // 4 for card in cards)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    shape = [counts[rank] for rank in ranks]
    if ranks == [12, 3, 2, 1, 0]:
        ranks = [3, 2, 1, 0, -1]
    straight = len(ranks) == 5 and ranks[0] - ranks[4] == 4
    flush = len({card % 4 for card in cards}) == 1
    made = [
        True,
        shape == [2, 1, 1, 1],
        shape == [2, 2, 1],
        shape == [3, 1, 1],
        straight,
        flush,
        shape == [3, 2],
        shape == [4, 1],
        straight and flush,
    ]
    return max(category for category in range(9) if made[category]), ranks


def strength(cards):
    """Of the best five among five to seven cards, or of one or two cards. Higher is better."""
    if len(cards) < 5:
        ranks = sorted((card // 4 for card in cards), reverse=True)
        return int(len(set(ranks)) < len(ranks)), ranks
    return max(map(five_card_strength, itertools.combinations(cards, 5)))


@functools.lru_cache(64)  # A showdown asks about each seat many times.
def _known_strength(*cards):
    return strength(cards)


class Turn(NamedTuple):
    """A move of this round."""

    seat: int
    bet_before: int
    bet_after: int


class ReferenceHand:
    """One hand. `hole` is a pair of cards per seat and `board` is all five.

    `stacks` replaces those of `rules`, and may hold 0 for a seat that is not dealt in. With a later
    `street`, two players start there with `pot` in the middle.
    """

    def __init__(self, rules, button, hole, board, stacks=None, street="preflop", pot=0):
        self.rules, self.button, self.game = rules, button, GAMES[rules.variant]
        self.hole = [cards[: self.game.hole_cards] for cards in hole]
        self.board = list(board)[: self.game.board_cards]
        self.starting_stacks = list(stacks or rules.stacks)
        self.stacks = list(self.starting_stacks)
        self.dealt_in = [seat for seat, stack in enumerate(self.stacks) if stack > 0]
        self.bets, self.paid, self.dead = [0] * len(self.stacks), [0] * len(self.stacks), 0
        self.folded, self.mucked, self.shown = [], [], []
        self.street, self.turns = street, []
        self.actor, self.at_showdown, self.is_over = None, False, False
        self.pots = []  # once the betting is over: (chips, the seats that can still win them)
        self.winners = []  # by pot, once the hand is over

        heads_up = len(self.dealt_in) == 2
        small = button if heads_up else self.clockwise(button)[0]
        self.big_blind_seat = big = self.clockwise(small)[0]
        for seat in self.dealt_in:
            self.paid[seat] += self._take(seat, pot // 2 if pot else rules.ante)
        if pot or not rules.big_blind:
            self.opening_bet = 0
            self._move_on(button)
            return
        self._bet(small, rules.small_blind)
        self._bet(big, rules.big_blind)
        self.dead = self._take(big, rules.big_blind_ante)
        self.opening_bet, last = rules.big_blind, big
        if rules.straddle and not heads_up:
            self.opening_bet, last = rules.straddle, self.clockwise(big)[0]
            self._bet(last, rules.straddle)
        self._move_on(last)

    @classmethod
    def like(cls, hand):
        """The start of a `Hand`, with the same cards."""
        table = hand.record[0]
        cards = table["hole"].tolist(), table["board"].tolist()
        middle = (hand.street, hand.pot) if table["first_street"] else ()
        return cls(hand.rules, hand.button, *cards, hand.starting_stacks, *middle)

    def clockwise(self, seat):
        """The seats dealt in, starting left of `seat`."""
        return [s for s in self.dealt_in if s > seat] + [s for s in self.dealt_in if s <= seat]

    @property
    def in_hand(self):
        return [seat for seat in self.clockwise(self.button) if seat not in self.folded + self.mucked]

    @property
    def payoffs(self):
        return [end - start for end, start in zip(self.stacks, self.starting_stacks, strict=True)]

    # Betting

    @property
    def current_bet(self):
        return self.turns[-1].bet_after if self.turns else self.opening_bet

    def full_raises(self):
        """What a full raise must add now, and how many have been made this round."""
        if self.game.sizes:
            size = self.game.sizes[STREETS.index(self.street)] * (self.rules.big_blind or 1)
            return size, sum(turn.bet_after - turn.bet_before >= size / 2 for turn in self.turns)
        follows = self.rules.min_raise == "previous"
        size, count = max(self.rules.big_blind, self.opening_bet if follows else 0), 0
        for turn in self.turns:
            if turn.bet_after - turn.bet_before >= size:
                count += 1
                size = turn.bet_after - turn.bet_before if follows else size
        return size, count

    @property
    def cap(self):
        caps = self.rules.max_raises or self.game.caps
        return caps if isinstance(caps, int) else caps[STREETS.index(self.street)]

    def _opponents(self, seat):
        return [other for other in self.in_hand if other != seat]

    def _reach(self, seat):
        return self.bets[seat] + self.stacks[seat]

    def _owed(self, seat):
        deepest = max(map(self._reach, self._opponents(seat)))
        return max(0, min(self.current_bet, self._reach(seat), deepest) - self.bets[seat])

    def own_turns(self, seat):
        return [turn for turn in self.turns if turn.seat == seat]

    def _is_due(self, seat):
        if seat not in self.in_hand or self.stacks[seat] == 0:
            return False
        opponent_has_chips = any(self.stacks[other] for other in self._opponents(seat))
        return self._owed(seat) > 0 or (not self.own_turns(seat) and opponent_has_chips)

    @property
    def to_call(self):
        return 0 if self.actor is None or self.at_showdown else self._owed(self.actor)

    @property
    def raise_limits(self):
        """The actor's smallest and largest raise, or (None, None)."""
        seat, (size, count) = self.actor, self.full_raises()
        if seat is None or self.at_showdown or self._reach(seat) <= self.current_bet:
            return None, None
        if all(self._reach(other) <= self.current_bet for other in self._opponents(seat)):
            return None, None
        reopening = size / 2 if self.game.sizes else size
        if self.own_turns(seat) and self.current_bet - self.own_turns(seat)[-1].bet_after < reopening:
            return None, None
        if count == self.cap:
            return None, None
        smallest = min(self.current_bet + size, self._reach(seat))
        return smallest, smallest if self.game.sizes else self._reach(seat)

    def is_legal(self, move):
        low, high = self.raise_limits
        if self.is_over:
            return False
        if self.at_showdown:
            return move in ("show", "muck")
        if move.startswith("raise"):
            return low is not None and low <= int(move.split()[1]) <= high
        if move == "all-in":
            return high == self._reach(self.actor) or self.to_call == self.stacks[self.actor]
        return move in ("fold", "call") or (move == "check" and self.to_call == 0)

    def play(self, move):
        assert self.is_legal(move), move
        seat, before = self.actor, self.current_bet
        if self.at_showdown:
            self._show(seat) if move == "show" else self._muck(seat)
            self._show_down()
            return
        if move == "fold":
            self.folded.append(seat)
        elif move == "all-in":
            self._bet(seat, self.stacks[seat])
        elif move.startswith("raise"):
            self._bet(seat, int(move.split()[1]) - self.bets[seat])
        else:
            self._bet(seat, self.to_call)
        self.turns.append(Turn(seat, before, max(before, self.bets[seat])))
        self._move_on(seat)

    def _take(self, seat, chips):
        chips = min(chips, self.stacks[seat])
        self.stacks[seat] -= chips
        return chips

    def _bet(self, seat, chips):
        chips = self._take(seat, chips)
        self.bets[seat] += chips
        self.paid[seat] += chips

    def _move_on(self, last):
        due = [seat for seat in self.clockwise(last) if len(self.in_hand) > 1 and self._is_due(seat)]
        if due:
            self.actor = due[0]
            return
        self.bets, self.turns, self.opening_bet = [0] * len(self.bets), [], 0
        if len(self.in_hand) > 1 and self.street != STREETS[len(self.game.caps) - 1]:
            self.street = STREETS[STREETS.index(self.street) + 1]
            self._move_on(self.button)
        else:
            self._make_pots()
            self._show_down()

    # Showdown

    def _make_pots(self):
        second, most = sorted(self.paid)[-2:]
        top = self.paid.index(most)
        self.stacks[top] += most - second
        self.paid[top] = second

        left = list(self.paid)
        caps = sorted({self.paid[seat] for seat in self.in_hand})
        for floor, cap in itertools.pairwise([0, *caps]):
            # What folded players paid above the last cap has no other pot to go to.
            taken = left if cap == caps[-1] else [min(chips, cap - floor) for chips in left]
            left = [chips - part for chips, part in zip(left, taken, strict=True)]
            chips = sum(taken) + (self.dead if cap == caps[0] else 0)
            if chips:
                self.pots.append((chips, [seat for seat in self.in_hand if self.paid[seat] >= cap]))

    def _strength(self, seat):
        return _known_strength(*self.hole[seat], *self.board)

    def _contested(self, seat):
        return [seats for _, seats in self.pots if seat in seats and len(seats) > 1]

    def _show(self, seat):
        self.shown.append(seat)

    def _muck(self, seat):
        self.mucked.append(seat)
        for seats in self._contested(seat):
            seats.remove(seat)

    def _is_beaten(self, seat):
        better = {other for other in self.shown if self._strength(other) > self._strength(seat)}
        return all(better & set(seats) for seats in self._contested(seat))

    def _show_down(self):
        for seat in self.in_hand:
            if seat in self.shown or not self._contested(seat):
                continue
            if self.rules.showdown == "choose":
                self.actor, self.at_showdown = seat, True
                return
            self._muck(seat) if self.rules.showdown == "muck_losers" and self._is_beaten(
                seat
            ) else self._show(seat)

        for chips, seats in self.pots:
            values = {seat: self._strength(seat) if len(seats) > 1 else 0 for seat in seats}
            winners = [seat for seat in seats if values[seat] == max(values.values())]
            for place, seat in enumerate(winners):
                self.stacks[seat] += chips // len(winners) + (place < chips % len(winners))
            self.winners.append(sorted(winners))
        self.actor, self.at_showdown, self.is_over = None, False, True


def next_button(stacks, button, big_blind_seat):
    """The button of a match's next hand, from the chips now and the seats of the last hand."""

    def after(seat):
        seats = [other for other, stack in enumerate(stacks) if stack > 0]
        return min(seats, key=lambda other: (other - seat - 1) % len(stacks))

    return after(after(big_blind_seat)) if sum(stack > 0 for stack in stacks) == 2 else after(button)
