"""Follows the chips of a hand by the text's own amounts, and notes where those contradict each other.

The replay then works the same hand out from its moves and cards alone, and the two results are compared.
"""

import re

from holdem_env.history.formats.pokerstars.heading import Heading
from holdem_env.history.formats.pokerstars.money import MONEY, as_text, parse_money
from holdem_env.history.formats.pokerstars.seating import ForcedBets
from holdem_env.history.formats.pokerstars.transcript import Event, SitePlayer, Transcript, read_cards
from holdem_env.history.verdict import MAX_RAKE
from holdem_env.support.errors import quote

_WON = re.compile(rf"(?:won|collected) \(({MONEY})\)")
_SIDE_DEAL = re.compile(rf"(Cashout Risk|EV Cashout) \(({MONEY})\)")
_REVEALED = re.compile(r"(showed|mucked) \[([^][]{0,40})\]")


class Books:
    """The actions of a hand in PHH, what each player paid and won, and the `faults` found on the way."""

    def __init__(self, transcript: Transcript, heading: Heading, order: list[SitePlayer], forced: ForcedBets):
        self._transcript, self._heading, self._order, self._forced = transcript, heading, order, forced
        self._label = {player: f"p{number}" for number, player in enumerate(order, 1)}
        self._in_play = {one: min(one.stack, heading.cap or one.stack) - forced.dead[one] for one in order}
        self._bets = dict(forced.live)
        self._level = max(map(abs, forced.blinds.values()))  # what a call comes to
        self._moved: set[SitePlayer] = set()  # in this round
        self._folded: set[SitePlayer] = set()
        self._shown: set[SitePlayer] = set()
        self._mucked: list[SitePlayer] = []
        self._hole = {player: player.hole for player in order}
        self._actions: list[str] = []
        self.blinds = dict(forced.blinds)
        self.paid = {player: forced.antes_paid[player] + forced.live[player] for player in order}
        self.faults = list(transcript.faults)
        for post in {post.player: post for post in transcript.posts if post.all_in}.values():
            self._check_stack(post)
        for move in transcript.moves:
            if move.player:
                self._follow(move, move.player)
            else:
                self._actions.append(f"d db {move.cards}")
                self._bets, self._level, self._moved = dict.fromkeys(order, 0), 0, set()

    def _behind(self, player: SitePlayer) -> int:
        return self._in_play[player] - self.paid[player]

    def _fault(self, event: Event, problem: str) -> None:
        assert event.player
        self.faults.append(f"Line {event.line}: {quote(event.player.name)} {problem}.")

    def _follow(self, move: Event, player: SitePlayer) -> None:
        label, bet = self._label[player], self._bets[player]
        if move.cards:
            self._reveal(player, move.cards, is_shown=move.kind == "show")
        if move.kind == "show":
            return
        has_no_move = not self._behind(player) or (player in self._moved and bet >= self._level)
        if move.kind == "muck" or (move.kind == "fold" and has_no_move):
            self._mucked.append(player)
            return
        self._moved.add(player)
        if move.kind == "fold":
            self._folded.add(player)
            self._actions.append(f"{label} f")
            return

        total, highest = move.amount if move.kind == "raise" else bet + move.amount, max(self._bets.values())
        self._bets[player] = total
        self.paid[player] += total - bet
        self._check_stack(move)
        if move.kind in ("check", "call") or (move.kind == "all-in" and total <= self._level):
            self._actions.append(f"{label} cc")
            self._check_call(move, player, highest)
            return
        self._actions.append(f"{label} cbr {as_text(total)}")
        is_exact = move.raised_by is not None and not self._heading.is_copy
        if is_exact and total - (move.raised_by or 0) not in (highest, self._level):
            sizes = f"by {as_text(move.raised_by or 0)} to {as_text(total)}"
            self._fault(move, f"raises {sizes}, but the bet was {as_text(highest)}")
        self._level = max(self._level, total)

    def _check_call(self, move: Event, player: SitePlayer, highest: int) -> None:
        total = self._bets[player]
        if total == self._level or (total < self._level and not self._behind(player)):
            return
        rivals = (other for other in self._order if other is not player and other not in self._folded)
        if total < self._level and all(self._bets[one] + self._behind(one) <= total for one in rivals):
            return  # Nobody could have matched any more.
        if total != highest:
            self._fault(move, f"has put in {as_text(total)} in this round, but the bet is {as_text(highest)}")
        elif total < self._level:  # This site lets a short big blind be called for what it is.
            self._level = total
            self.blinds = {other: min(blind, total) for other, blind in self.blinds.items()}

    def _check_stack(self, event: Event) -> None:
        assert event.player
        behind = self._behind(event.player)
        if behind < 0:
            self._fault(event, f"puts in {as_text(-behind)} more than the player has")
        elif behind and (event.all_in or event.cap):
            self._fault(event, f"is said to have no more to bet, but has {as_text(behind)} left")
        elif event.cap and event.cap != self._heading.cap:
            self._fault(event, f"reaches a cap of {as_text(event.cap)}, which the first line does not have")

    def _reveal(self, player: SitePlayer, cards: str, is_shown: bool) -> None:
        """A hand is shown only whole, by a player who has not folded. Other cards are merely known."""
        if is_shown and len(cards) == 4 and "?" not in cards and player not in self._folded:
            if player not in self._shown:
                self._shown.add(player)
                self._actions.append(f"{self._label[player]} sm {cards}")
            if not self._hole[player]:
                return
        elif is_shown and player not in self._folded:
            self._mucked.append(player)
        if len(cards.replace("?", "")) > len(self._hole[player].replace("?", "")):
            self._hole[player] = cards

    def actions(self, is_whole: bool) -> list[str]:
        """With `is_whole`, the hand has ended, and whoever has not shown by now never did."""
        contenders = [player for player in self._order if player not in self._folded]
        for player in self._order:
            if "[" in player.outcome and (revealed := _REVEALED.search(player.outcome)):
                self._reveal(player, read_cards(revealed[2], 2), is_shown=revealed[1] == "showed")
            if "mucked" in player.outcome:
                self._mucked.append(player)
        hiding = [player for player in contenders if len(contenders) > 1 and player not in self._shown]
        # One who "doesn't show" a pot that it has won, when all others have mucked, mucks last.
        mucks = sorted(dict.fromkeys(self._mucked), key=lambda player: player.collected > 0)
        ending = [f"{self._label[player]} sm" for player in mucks if player in hiding]
        if len(ending) == len(contenders):
            ending = ending[:-1]
        if is_whole:
            losers = (player for player in hiding if player not in mucks and not player.collected)
            ending += [f"{self._label[player]} sm ????" for player in losers]
        deal = [f"d dh {self._label[player]} {self._hole[player]:?<4}" for player in self._order]
        return deal + self._actions + ending

    def settle(self, total: int) -> tuple[dict[SitePlayer, int], dict[SitePlayer, int], dict[str, int]]:
        """Each player's share of the pot, what each had from the house beside it, and the house's fees."""
        order, transcript, fees = self._order, self._transcript, dict(self._transcript.fees)
        shares = {player: self._share(player) for player in order}
        cash_outs = {player: self._cash_out(player, shares[player]) for player in order}
        top, second = sorted(order, key=self.paid.__getitem__, reverse=True)[:2]
        uncalled, returned = self.paid[top] - self.paid[second], transcript.returned.total()
        put_in = sum(self.paid.values()) + sum(self._forced.dead.values()) + transcript.cash_drop
        self.paid[top] -= uncalled

        # Some exports have no line for an uncalled bet. Of those, some count it as part of the pot won.
        taken_back = uncalled if not returned and total != put_in else returned
        unmatched_ante = self._forced.antes_paid[top] - self._forced.antes_paid[second]
        allowed = [uncalled, uncalled - unmatched_ante]
        if self._moved <= self._folded and len(self._folded) == len(order) - 1:
            allowed.append(self._forced.live[top])  # Some converters hand back the whole blind of a walk.
        if transcript.returned and not (returned == transcript.returned[top] and returned in allowed):
            self.faults.append(
                f"The file returns {as_text(returned)} as uncalled, but the bets leave {as_text(uncalled)} "
                f"of {quote(top.name)} uncalled."
            )
        if total != put_in - taken_back:
            self.faults.append(
                f"The total pot is {as_text(total)} in the file, but the bets come to "
                f"{as_text(put_in - (returned or uncalled))}."
            )
        paid_out = sum(shares.values())
        if not fees and not self._heading.is_tournament and 0 < total - paid_out <= MAX_RAKE * total:
            fees["Rake"] = total - paid_out  # Early exports of GGPoker leave it unsaid.
        rake = sum(fees.values())
        if self._heading.is_copy and paid_out == total:
            fees, rake = {}, 0  # Some sites take their rake afterwards, and do not say from whom.
        if paid_out + rake != total:
            self.faults.append(
                f"The players collect {as_text(paid_out)} and the house takes {as_text(rake)}, but the total "
                f"pot is {as_text(total)}."
            )
        if transcript.pots and sum(transcript.pots) not in (paid_out, total):
            self.faults.append(f"The main and side pots do not add up to {as_text(paid_out)}.")
        shares[top] -= uncalled - taken_back
        return shares, cash_outs, {name: fee for name, fee in fees.items() if fee}

    def _share(self, player: SitePlayer) -> int:
        """A player who has cashed out collects nothing, and only the summary says what its cards won."""
        amounts = [*map(parse_money, _WON.findall(player.outcome))]
        if player.cashed_out is not None and amounts:
            return sum(amounts)
        if amounts and sum(amounts) != player.collected:
            self.faults.append(
                f"{quote(player.name)} collects {as_text(player.collected)}, but has "
                f"{as_text(sum(amounts))} in the summary."
            )
        return player.collected

    def _cash_out(self, player: SitePlayer, share: int) -> int:
        if player.cashed_out is not None:
            return player.cashed_out + player.collected - share
        if "Cashout" not in player.outcome:
            return player.side_deals
        deals = _SIDE_DEAL.findall(player.outcome)
        in_summary = sum(parse_money(amount) * (-1 if "Risk" in kind else 1) for kind, amount in deals)
        if deals and in_summary != player.side_deals:
            self.faults.append(f"The cash-out of {quote(player.name)} has another amount in the summary.")
        return player.side_deals
