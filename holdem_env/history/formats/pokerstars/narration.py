"""The lines of a replayed hand in PokerStars' words, from its seats to its summary."""

import itertools
from collections.abc import Iterator

from holdem_env.core.hand import Hand
from holdem_env.history.formats.phh.forced_bets import forced_bets
from holdem_env.history.formats.phh.site_terms import SiteTerms, site_terms
from holdem_env.history.formats.pokerstars.payouts import Payout, payouts
from holdem_env.history.formats.pokerstars.transcript import BOARD_SIZES, RUNS
from holdem_env.history.formats.pokerstars.wording import hand_in_words, spaced
from holdem_env.history.replaying import Replay
from holdem_env.support.errors import InputError

_TIMES = {2: "twice", 3: "three times", 4: "four times"}


class Narration:
    """Amounts are chips, and seats run from p1. `seats` holds the numbers to write for them."""

    def __init__(self, result: Replay, names: list[str], seats: list[int], symbol: str, hero: str | None):
        self._result, self._names, self.seats, self._symbol = result, names, seats, symbol
        self._steps = list(result.steps())
        self._last = last = self._steps[-1].hand
        self._terms = terms = site_terms(result.fields) or SiteTerms(rake=0)
        self._boards = [self._steps[-1].board, *terms.boards]
        if "?" in self._boards[0]:
            raise InputError("PokerStars' text needs every card of the board, and one is unknown.")
        self.cap = self._money(self._chips(terms.cap)) if terms.cap else ""
        self._stacks = [*map(self._chips, result.fields["starting_stacks"])]
        self._by_number = sorted(range(len(seats)), key=seats.__getitem__)
        self._holes = [hole if hole != "????" else None for hole in last.hole]

        # A site's hand tells the others' cards only where they were shown, as on a fold.
        self._shows_folds = hero is None and site_terms(result.fields) is not None
        self._face_up = self._by_number
        if hero or self._shows_folds:
            self._face_up = [seat for seat, name in enumerate(result.players) if name == (hero or terms.hero)]
        self._name_blinds()

        # These follow the lines as they are told.
        self._behind = last.starting_stacks
        self._put_in = [0] * len(seats)  # toward pots, before an uncalled bet goes back
        self._bets = [0] * len(seats)
        self._folds: dict[int, str] = {}  # in the summary's words

    def _name_blinds(self) -> None:
        """PHH has only their amounts. The first are the blinds, and any that are larger straddles."""
        self._forced = forced = forced_bets(self._last, self._last.starting_stacks)
        listed = [1, 0] if len(self.seats) == 2 else range(len(self.seats))
        self._antes = dict(zip(listed, forced["antes"], strict=True))
        self._blinds = blinds = dict(zip(listed, forced["blinds_or_straddles"], strict=True))
        rising = [seat for seat in listed if blinds[seat] > 0]
        if len(self.seats) == 2:
            rising.sort(key=blinds.__getitem__)
        self._big_blind = big_blind = forced.get("min_bet") or forced["small_bet"]
        sizes = [blinds[seat] for seat in rising[:2]]
        has_small = len(sizes) == 2 and (sizes[0] < big_blind or sizes[1] <= big_blind)
        roles = ["small blind", "big blind"] if has_small else ["big blind"]
        self._roles = dict(zip(rising, roles, strict=False))
        self._small_blind = blinds[rising[0]] if has_small else max(big_blind // 2, 1)
        stakes = (big_blind, forced["big_bet"]) if "big_bet" in forced else (self._small_blind, big_blind)
        with_cents = any(size % self._result.scale for size in stakes)
        self.stakes = "/".join(self._money(size, with_cents) for size in stakes)

    def _chips(self, amount: float) -> int:
        return round(amount * self._result.scale)

    def _money(self, chips: int, with_cents: bool = False) -> str:
        units, cents = divmod(chips, self._result.scale)
        return self._symbol + (f"{self._result.amount(chips):f}" if cents or with_cents else str(units))

    def lines(self) -> Iterator[str]:
        for seat in self._by_number:
            yield f"Seat {self.seats[seat]}: {self._names[seat]} ({self._money(self._stacks[seat])} in chips)"
        if self._terms.cash_drop:
            yield f"Cash Drop to Pot : total {self._money(self._chips(self._terms.cash_drop))}"
        yield from self._posts()
        yield "*** HOLE CARDS ***"
        for seat in self._face_up:
            if hole := self._holes[seat]:
                yield f"Dealt to {self._names[seat]} {spaced(hole)}"
        yield from self._betting()
        stacks = zip(self._last.starting_stacks, self._behind, self._uncalled(), strict=True)
        staked = [start - behind - back for start, behind, back in stacks]
        parts = payouts(self._result, self._last, staked, self._uncalled())
        yield from self._showdown(parts)
        yield from self._summary(parts)

    def _uncalled(self) -> list[int]:
        return [put_in - paid for put_in, paid in zip(self._put_in, self._last.paid, strict=True)]

    def _pays(self, seat: int, words: str, chips: int, dead: int = 0, is_bet: bool = True) -> Iterator[str]:
        """A line in which a player pays, if it has anything left. `words` may have {} for the amount."""
        if chips := min(chips, self._behind[seat]):
            live = max(chips - dead, 0)
            self._behind[seat] -= chips
            self._put_in[seat] += live
            self._bets[seat] += live if is_bet else 0
            is_capped = self._stacks[seat] > self._last.starting_stacks[seat]
            ending = f" and has reached the {self.cap} cap" if is_capped else " and is all-in"
            ending = "" if self._behind[seat] else ending
            yield f"{self._names[seat]}: {words.format(self._money(chips))}{ending}"

    def _posts(self) -> Iterator[str]:
        common = min(self._antes.values())
        is_trimmed = self._forced["ante_trimming_status"] or "_trimmed_ante" in self._forced
        dead = {seat: ante - common for seat, ante in self._antes.items()}
        # What a player posts to enter stands after the blinds: a big blind, a dead small one, or both.
        entering = [
            seat
            for seat, blind in self._blinds.items()
            if blind < 0 or (not blind and dead[seat] == self._small_blind and len(self._roles) == 2)
        ]
        for seat in self._by_number:
            yield from self._pays(
                seat, "posts the ante {}", common, 0 if is_trimmed else common, is_bet=False
            )
        for seat in self._by_number:
            if seat not in entering:
                yield from self._pays(seat, "posts the ante {}", dead[seat], dead[seat])
        for seat, role in self._roles.items():
            yield from self._pays(seat, f"posts {role} {{}}", min(self._blinds[seat], self._big_blind))
        for seat, blind in sorted(self._blinds.items(), key=lambda item: item[1]):
            if blind > (self._big_blind if seat in self._roles else 0):
                total = min(blind, self._bets[seat] + self._behind[seat])  # with any blind of its own
                yield from self._pays(seat, f"posts straddle {self._money(total)}", total - self._bets[seat])
        for seat in entering:
            live = -self._blinds[seat]
            what = "small & big blinds" if live and dead[seat] else "big blind" if live else "small blind"
            yield from self._pays(seat, f"posts {what} {{}}", live + dead[seat], dead[seat])

    def _betting(self) -> list[str]:
        lines, after_last_move, board = list[str](), 0, ""
        for before, step in itertools.pairwise(self._steps):
            has_moved = step.hand.record["move_count"] > before.hand.record["move_count"]
            if step.board != board and len(step.board) // 2 in BOARD_SIZES.values():
                lines += self._streets(0, len(board) // 2, len(step.board) // 2)
                board, self._bets = step.board, [0] * len(self._bets)
            elif has_moved and not before.hand.at_showdown:
                lines += self._move(before.hand, step.hand)
                after_last_move = len(lines)
        lines[after_last_move:after_last_move] = (
            f"Uncalled bet ({self._money(chips)}) returned to {name}"
            for name, chips in zip(self._names, self._uncalled(), strict=True)
            if chips
        )
        for run, other in enumerate(self._boards[1:], 1):
            shared = max(size for size in (0, 3, 4) if other[: 2 * size] == board[: 2 * size])
            lines += self._streets(run, shared, len(other) // 2)
        return lines

    def _streets(self, run: int, dealt: int, up_to: int) -> Iterator[str]:
        board = self._boards[run]
        for street, size in BOARD_SIZES.items():
            if dealt < size <= up_to:
                is_shared = all(other[: 2 * size] == board[: 2 * size] for other in self._boards)
                old = 0 if size == 3 else 2 * size - 2
                cards = " ".join(spaced(part) for part in (board[:old], board[old : 2 * size]) if part)
                yield f"*** {'' if is_shared else RUNS[run] + ' '}{street} *** {cards}"

    def _move(self, before: Hand, after: Hand) -> Iterator[str]:
        move = after.history[-1]
        seat, highest = move.seat, max(self._bets)
        if move.kind == "call":
            yield from self._pays(seat, "calls {}", before.to_call)
        elif move.kind == "raise":
            raises = f"raises {self._money(move.amount - highest)} to {self._money(move.amount)}"
            is_raise = highest or move.street == "preflop"
            yield from self._pays(seat, raises if is_raise else "bets {}", move.amount - self._bets[seat])
        elif move.kind == "check":
            yield f"{self._names[seat]}: checks"
        else:
            hole = self._shows_folds and seat not in self._face_up and self._holes[seat]
            yield f"{self._names[seat]}: folds{f' {spaced(hole)}' if hole else ''}"
            preflop = "before Flop" if move.amount else "before Flop (didn't bet)"
            self._folds[seat] = "folded " + (
                preflop if move.street == "preflop" else f"on the {move.street.title()}"
            )

    def _cash_out(self, seat: int) -> int:
        return self._chips(self._terms.cash_outs[seat]) if self._terms.cash_outs else 0

    def _showdown(self, parts: list[Payout]) -> Iterator[str]:
        shown, names = self._last.shown, self._names
        contenders = [seat for seat in range(len(names)) if seat not in self._folds]
        winners = [seat for seat in contenders if any(seat in part.shares for part in parts)]
        for run, board in enumerate(self._boards):
            if len(contenders) > 1:
                yield f"*** {RUNS[run] + ' ' if self._terms.boards else ''}SHOW DOWN ***"
            for seat in contenders:
                if shown[seat] and (hole := self._holes[seat]):
                    yield f"{names[seat]}: shows {spaced(hole)} ({hand_in_words(hole + board)})"
                elif seat not in winners and run == 0:
                    yield f"{names[seat]}: mucks hand"
            for part in parts:
                for seat, chips in part.shares.items():
                    if part.run == run and not self._cash_out(seat):
                        yield f"{names[seat]} collected {self._money(chips)} from {part.pot}"
        # One who has won a side pot may still muck for a lower one, and the order then matters.
        mucks = [
            step.seat for step in self._steps if step.action.endswith((" sm", " f")) and step.seat in winners
        ]
        yield from (f"{names[seat]}: mucks hand" for seat in mucks if seat is not None and not shown[seat])
        yield from (
            f"{names[seat]}: doesn't show hand" for seat in winners if not any(shown) and seat not in mucks
        )
        for seat in filter(self._cash_out, contenders):
            taken = sum(part.shares.get(seat, 0) for part in parts) + self._cash_out(seat)
            if taken < 0:
                raise InputError("PokerStars' text has no words for insurance that a loser pays.")
            yield f"{names[seat]} cashed out the hand for {self._money(taken)}"

    def _summary(self, parts: list[Payout]) -> Iterator[str]:
        total, sums = self._last.pot, [(part.pot, sum(part.shares.values())) for part in reversed(parts)]
        pots = "".join(f" {pot.capitalize()} {self._money(chips)}." for pot, chips in sums if pot != "pot")
        yield "*** SUMMARY ***"
        rake = total - sum(chips for _, chips in sums)
        yield f"Total pot {self._money(total)}{pots} | Rake {self._money(rake)}"
        if self._terms.boards:
            yield f"Hand was run {_TIMES[len(self._boards)]}"
            yield from (f"{RUNS[run]} Board {spaced(board)}" for run, board in enumerate(self._boards))
        elif self._boards[0]:
            yield f"Board {spaced(self._boards[0])}"
        for seat in self._by_number:
            roles = ["button" if seat == len(self.seats) - 1 else "", self._roles.get(seat, "")]
            who = " ".join([self._names[seat], *(f"({role})" for role in roles if role)])
            yield f"Seat {self.seats[seat]}: {who} {self._folds.get(seat) or self._outcome(seat, parts)}"

    def _outcome(self, seat: int, parts: list[Payout]) -> str:
        hole, runs = self._holes[seat], range(len(self._boards))
        won = [sum(part.shares.get(seat, 0) for part in parts if part.run == run) for run in runs]
        if not (hole and self._last.shown[seat]):
            if any(seat in part.shares for part in parts):
                return f"collected ({self._money(sum(won))})"
            return f"mucked {spaced(hole)}" if hole else "mucked"
        results = (
            f"{f'won ({self._money(chips)})' if chips else 'lost'} with {hand_in_words(hole + board)}"
            for chips, board in zip(won, self._boards, strict=True)
        )
        note = " (pot not awarded as player cashed out)" if any(won) else " (cashed out)."
        return f"showed {spaced(hole)} and {', and '.join(results)}{note if self._cash_out(seat) else ''}"
