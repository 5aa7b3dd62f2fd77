"""Holds a replayed hand's result against the one in its file."""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from holdem_env.core.table import FOLDED
from holdem_env.history.formats.phh.fields import Fields, checked_list
from holdem_env.history.playback_state import UNKNOWN_STACK

Amount = int | Decimal

MAX_RAKE = 0.15  # of the pot: the dearest card rooms take a tenth, and a little more for a jackpot


def in_units(chips: int, scale: int) -> Amount:
    """Chips in the file's units, exactly, whatever the precision that `decimal` is set to."""
    return chips if scale == 1 else Decimal(f"{chips}e-{len(str(scale)) - 1}")


class Verdict(NamedTuple):
    agrees: bool
    message: str = ""
    rake: int = 0  # chips


AGREED = Verdict(True)


class Judge:
    """Judges the hand that is in a table and its playback. Amounts are chips, by seat."""

    def __init__(self, tables: np.ndarray, playbacks: np.ndarray) -> None:
        # Views made once: looking a field up takes longer than reading it.
        self._starting, self._paid = tables["starting_stack"][0], tables["paid"][0]
        self._status, self._pot = tables["status"][0], tables["pot"]
        self._stacks = tables["stack"][0]
        self._dead, self._wagered = playbacks["dead"][0], playbacks["wagered"][0]
        self._sharers, self._odd_chips = playbacks["sharers"], playbacks["odd_chips"]

    def verdict(self, fields: Fields, stacks: list[int], scale: int) -> Verdict:
        verdict = AGREED
        if "finishing_stacks" in fields and (scale > 1 or fields["finishing_stacks"] != stacks):
            verdict = self._by_stacks(checked_list(fields, "finishing_stacks", len(stacks)), stacks, scale)
        # Some sources fill `winnings` with zeros where they do not know.
        if verdict.agrees and fields.get("winnings", []) not in ([], [0] * len(stacks)):
            second = self._by_winnings(checked_list(fields, "winnings", len(stacks)), stacks, scale)
            verdict = verdict if second is AGREED else second
        return verdict

    def folded_agree(self, fields: Fields, stacks: list[int], scale: int) -> Verdict:
        """Whoever wins an undetermined hand, a player who folded has lost what they paid."""
        recorded = checked_list(fields, "finishing_stacks", len(stacks))
        gaps = self._stack_gaps(recorded, stacks, scale)
        gaps = [gap if self._status[seat] == FOLDED else 0 for seat, gap in enumerate(gaps)]
        return _difference("finishing_stacks", recorded, stacks, gaps, scale) if any(gaps) else AGREED

    def _won(self, stacks: list[int]) -> list[int]:
        parts = zip(stacks, self._starting.tolist(), self._paid.tolist(), self._dead.tolist(), strict=False)
        return [stack - starting + paid + dead for stack, starting, paid, dead in parts]

    def _stack_gaps(self, recorded: list[float], stacks: list[int], scale: int) -> list[float]:
        known = (self._starting != UNKNOWN_STACK).tolist()
        gaps = _gaps(recorded, stacks, scale)
        return [gap if known[seat] and recorded[seat] != math.inf else 0 for seat, gap in enumerate(gaps)]

    def _by_stacks(self, recorded: list[float], stacks: list[int], scale: int) -> Verdict:
        gaps = self._stack_gaps(recorded, stacks, scale)
        verdict = self._explain(gaps, self._won(stacks), scale)
        return verdict or _difference("finishing_stacks", recorded, stacks, gaps, scale)

    def _by_winnings(self, recorded: list[float], stacks: list[int], scale: int) -> Verdict:
        won = self._won(stacks)
        gaps = _gaps(recorded, won, scale)
        if verdict := self._explain(gaps, won, scale):
            return verdict
        # Some sites count an uncalled bet as won.
        uncalled = (self._wagered - self._paid).tolist()
        verdict = self._explain([gap - back for gap, back in zip(gaps, uncalled, strict=False)], won, scale)
        return verdict or _difference("winnings", recorded, won, gaps, scale)

    def _explain(self, gaps: list[float], won: list[int], scale: int) -> Verdict | None:
        """Accounts for what the file gives each seat beyond our result, by rake and odd chips, if it can."""
        if not any(gaps):
            return AGREED
        rake, sharers = -sum(gaps), self._sharers.item()
        if not -0.5 < rake <= MAX_RAKE * self._pot.item() + 0.5:
            return None
        rake = round(rake)
        slack = self._odd_chip_slack(gaps, won) if sharers else 0
        moved = False
        for seat, gap in enumerate(gaps):
            if gap and not (-min(rake, won[seat]) - 0.5 < gap < 0 and rake):
                if not (sharers >> seat & 1 and -slack - rake <= gap <= slack):
                    return None
                moved = True
        notes = [f"The file's result is after a rake of {in_units(rake, scale)}."] if rake else []
        if moved:
            how = "halves" if any(gap % 1 == 0.5 for gap in gaps) else "has another rule for"
            notes.append(f"The file {how} an odd chip. Here it goes whole to the first winner from p1.")
        return Verdict(True, " ".join(notes), rake)

    def _odd_chip_slack(self, gaps: list[float], won: list[int]) -> int:
        """How far another way of handing out odd chips can move a share of a split pot."""
        theirs = [round(share + gap) for share, gap in zip(won, gaps, strict=True)]
        chip = self._smallest_chip(len(won), theirs)
        coarse = (chip - 1) * (self._sharers.item().bit_count() - 1) if any(w % chip for w in won) else 0
        return max(self._odd_chips.item(), coarse)

    def _smallest_chip(self, players: int, amounts: list[int]) -> int:
        """By the bets and these amounts. A table whose smallest chip is 25 cannot split 75 as we do."""
        return math.gcd(*amounts, *self._paid[:players].tolist(), *self._dead[:players].tolist()) or 1


def _gaps(recorded: list[float], ours: list[int], scale: int) -> list[float]:
    """The file's amounts less ours, in chips, without the noise of floats."""
    gaps = [theirs * scale - mine for theirs, mine in zip(recorded, ours, strict=True)]
    return [round(gap, 2) if gap else 0 for gap in gaps]


def _difference(name: str, recorded: list[float], ours: list[int], gaps: list[float], scale: int) -> Verdict:
    seats = [
        f"p{seat + 1} has {recorded[seat]} in the file and {in_units(ours[seat], scale)} in the replay"
        for seat, gap in enumerate(gaps)
        if gap
    ]
    return Verdict(False, f"{name} differ: {'; '.join(seats)}.")
