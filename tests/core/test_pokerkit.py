"""PokerKit and the engine play the same random hands. docs/rules.md lists where they may differ."""

import itertools
import random
from collections import Counter

import pytest

from holdem_env.core.cards import format_cards
from tests.core.playing import played, random_hand, random_move, random_rules
from tests.reference import ReferenceHand

pokerkit = pytest.importorskip("pokerkit")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pokerkit")


class Duel:
    """One hand in both engines. The reference only describes the spot, to tell the departures apart."""

    def __init__(self, hand):
        self.hand, self.spot, self.departures = hand, ReferenceHand.like(hand), set()
        self.seats = self.spot.clockwise(hand.button)  # in PokerKit's order
        rules, players = hand.rules, hand.rules.num_players
        antes = [rules.ante] * players
        antes[1] += rules.big_blind_ante
        self.straddled = rules.straddle > 0 and players > 2
        self.short_blind = self._blind_is_short()
        by_hand = {"HOLE_DEALING", "BOARD_DEALING", "CARD_BURNING"}
        self.state = self._create_state(
            tuple(automation for automation in pokerkit.Automation if automation.name not in by_hand),
            not rules.big_blind_ante,
            antes,
            [rules.small_blind, rules.big_blind, *[rules.straddle] * self.straddled],
            [hand.starting_stacks[seat] for seat in self.seats],
            players,
        )
        for seat in self.seats:
            self.state.deal_hole(hand.hole[seat])

    def _create_state(self, automations, trimming, antes, blinds, stacks, players):
        return pokerkit.NoLimitTexasHoldem.create_state(
            automations, trimming, antes, blinds, self.hand.rules.big_blind, stacks, players
        )

    def _blind_is_short(self):
        rules, seat = self.hand.rules, self.spot.big_blind_seat
        if self.straddled:
            return rules.stacks[self.spot.clockwise(seat)[0]] - rules.ante < rules.straddle
        return rules.stacks[seat] - rules.ante < rules.big_blind

    def play(self, choose):
        """Plays until the end, or until a departure sets the two on different paths."""
        hand, state = self.hand, self.state
        while True:
            self._catch_up()
            if hand.is_over and not state.status:
                self._compare_stacks()
                return self.departures
            if not self._turns_agree():
                return self.departures
            move = choose(hand)
            amount = hand.max_raise_to if move == "all-in" else int(move[6:] or 0)
            if move == "fold" and hand.to_call:
                state.fold()
            elif amount and state.can_complete_bet_or_raise_to():
                state.complete_bet_or_raise_to(amount)
            else:
                move = "call"
                state.check_or_call()
            hand.play(move)
            self.spot.play(move)

    def _catch_up(self):
        state = self.state
        while state.status:
            if state.can_burn_card("??"):
                state.burn_card("??")
                dealt = len(state.board_cards)
                state.deal_board(format_cards(self.spot.board[dealt : max(3, dealt + 1)]))
            elif state.checking_or_calling_amount == 0 and self._seats_with_chips() == [state.actor_index]:
                self.departures.add("a check with nobody to bet against")
                state.check_or_call()
            else:
                return

    def _seats_with_chips(self):
        return [i for i in self.state.player_indices if self.state.statuses[i] and self.state.stacks[i]]

    def _turns_agree(self):
        hand, state, spot = self.hand, self.state, self.spot
        actor = None if state.actor_index is None else self.seats[state.actor_index]
        ours = (hand.actor, hand.to_call), (hand.min_raise_to, hand.max_raise_to)
        theirs = (
            (actor, state.checking_or_calling_amount or 0),
            (
                state.min_completion_betting_or_raising_to_amount,
                state.max_completion_betting_or_raising_to_amount,
            ),
        )
        if ours == theirs:
            assert hand.stacks == self._their_stacks()
            return True
        # Until somebody raises, a short blind is the bet for PokerKit, and moves the first turn too.
        if self.short_blind and state.street_index == 0 and not any(m.kind == "raise" for m in hand.history):
            self.departures.add("a short blind")
            return False
        if len(self.seats) == 2 and hand.rules.small_blind == hand.rules.big_blind and not hand.history:
            assert (hand.actor, actor) == (hand.button, spot.big_blind_seat)
            self.departures.add("equal blinds heads-up")
            return False
        assert ours[0] == theirs[0]
        return self._name_the_raise_departure(ours, theirs)

    def _name_the_raise_departure(self, ours, theirs):
        """Returns whether the two can play on together."""
        hand, spot = self.hand, self.spot
        size, _ = spot.full_raises()
        raises = [turn.bet_after - turn.bet_before for turn in spot.turns if turn.bet_after > turn.bet_before]
        no_full_raise_yet = max(raises, default=0) < size
        short_run = list(itertools.takewhile(lambda chips: chips < size, reversed(raises)))
        we_may, they_may = ours[1][0] is not None, theirs[1][0] is not None
        if self.short_blind and hand.street == "preflop" and we_may and they_may:
            # It measured the first raise from what was posted.
            assert theirs[1][0] > ours[1][0]
            self.departures.add("a short blind")
            return False
        if they_may and self.straddled and hand.street == "preflop" and no_full_raise_yet:
            assert not we_may or (theirs[1][0] < ours[1][0] and theirs[1][1] == ours[1][1])
            self.departures.add("a straddle sets no full raise")
        elif they_may and not we_may and raises and no_full_raise_yet and spot.own_turns(hand.actor):
            self.departures.add("a short first wager reopens")
        elif we_may and not they_may and len(short_run) >= 3:
            self.departures.add("closed after three short all-ins")
        else:
            pytest.fail(f"{ours} against {theirs}: {hand.rules}, button {hand.button}, {hand.history}")
        return True

    def _their_stacks(self):
        return [self.state.stacks[self.seats.index(seat)] for seat in range(len(self.seats))]

    def _compare_stacks(self):
        """Shares our pots out in PokerKit's way, which must then give its stacks to the chip."""
        stacks = self.hand.stacks
        for winners, group in itertools.groupby(self.hand.pots, key=lambda pot: pot.winners):
            amounts = [pot.amount for pot in group]
            for place, seat in enumerate(sorted(winners, key=self.seats.index)):
                ours = sum(chips // len(winners) + (place < chips % len(winners)) for chips in amounts)
                share, odd = divmod(sum(amounts), len(winners))
                stacks[seat] += share + odd * (place == 0) - ours
        assert stacks == self._their_stacks()
        if stacks != self.hand.stacks:
            self.departures.add("odd chips")


class LimitDuel(Duel):
    def _create_state(self, automations, trimming, antes, blinds, stacks, players):
        game, big_blind = self.spot.game, self.hand.rules.big_blind
        streets = tuple(
            pokerkit.Street(
                board > 0,
                () if board else (False, False),
                board,
                False,
                pokerkit.Opening.POSITION,
                size * big_blind,
                cap,
            )
            for board, size, cap in zip([0, 3, 1, 1], game.sizes, game.caps, strict=False)
        )
        deck, hands, limit = (
            pokerkit.Deck.STANDARD,
            (pokerkit.StandardHighHand,),
            pokerkit.BettingStructure.FIXED_LIMIT,
        )
        return pokerkit.State(
            automations, deck, hands, streets, limit, trimming, antes, blinds, 0, stacks, players
        )

    def _name_the_raise_departure(self, ours, theirs):
        hand, spot = self.hand, self.spot
        (size, count), own, we_may, they_may = (
            spot.full_raises(),
            spot.own_turns(hand.actor),
            ours[1][0],
            theirs[1][0],
        )
        raises = [turn.bet_after - turn.bet_before for turn in spot.turns if turn.bet_after > turn.bet_before]
        grown = spot.current_bet - own[-1].bet_after if own else size
        short_run = list(itertools.takewhile(lambda chips: chips < size, reversed(raises)))
        if self.short_blind and hand.street == "preflop" and raises:
            self.departures.add("a short blind")
            return False
        if we_may and not they_may and count < spot.cap <= len(raises):
            self.departures.add("every short all-in counts toward the cap")
        elif we_may and not they_may and size / 2 <= grown < size:
            self.departures.add("half a raise does not reopen")
        elif we_may and not they_may and len(short_run) >= 3:
            self.departures.add("closed after three short all-ins")
        elif they_may and not we_may and grown < size / 2 and max(raises) < size:
            self.departures.add("a short first wager reopens")
        else:
            pytest.fail(f"{ours} against {theirs}: {hand.rules}, button {hand.button}, {hand.history}")
        return True


def rules_that_both_know(rng, variant="no-limit"):
    while True:
        rules = random_rules(rng, min_raise="previous", max_raises=None, showdown="show", variant=variant)
        # PokerKit takes every ante before the blinds, and has one kind of ante at a time.
        if not rules.big_blind_ante or (
            not rules.ante and min(rules.stacks) >= rules.big_blind + rules.big_blind_ante
        ):
            return rules


@pytest.mark.parametrize("hands", [200, pytest.param(10_000, marks=pytest.mark.long)])
def test_random_hands_differ_only_as_known(hands):
    rng, found = random.Random(hands), Counter()
    for _ in range(hands):
        duel = Duel(random_hand(rng, rules_that_both_know(rng)))
        found.update(duel.play(lambda hand: random_move(rng, hand)) or ["none"])
    assert found["none"] > hands / 2, found
    assert found["a short blind"] < hands / 4, found


@pytest.mark.parametrize("hands", [150, pytest.param(3000, marks=pytest.mark.long)])
@pytest.mark.parametrize("variant", ["limit", "flop"])
def test_random_limit_hands_differ_only_as_known(variant, hands):
    rng, found = random.Random(hands), Counter()
    for _ in range(hands):
        duel = LimitDuel(random_hand(rng, rules_that_both_know(rng, variant)))
        found.update(duel.play(lambda hand: random_move(rng, hand)) or ["none"])
    print(found)
    assert found["none"] > hands / 2, found


@pytest.mark.parametrize(
    ("departure", "stacks", "moves", "settings"),
    [
        ("a short first wager reopens", [500, 33, 500], "call, all-in", {}),
        (
            "closed after three short all-ins",
            [110, 140, 150, 500, 500],
            "raise 80, call, all-in, all-in, all-in",
            {},
        ),
        ("a short blind", [500, 500, 15], "", {}),
        ("equal blinds heads-up", [500, 500], "", {"small_blind": 20}),
        ("a straddle sets no full raise", [500] * 4, "", {"straddle": 40}),
        ("odd chips", [26] * 4, "all-in", {"hole": "Ac3c Ad3d 4c5d Ah3h", "board": "2d6c8hTsQc"}),
        ("a check with nobody to bet against", [20, 500, 500], "call, fold", {}),
    ],
)
def test_each_departure_is_real(departure, stacks, moves, settings):
    script = iter(moves.split(", "))
    assert Duel(played(stacks, **settings)).play(lambda _: next(script, "") or "call") == {departure}
