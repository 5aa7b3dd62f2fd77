"""What each player of a replayed hand collects, pot by pot or board by board, after the rake."""

from typing import NamedTuple

from holdem_env.core.hand import Hand
from holdem_env.history.formats.phh.site_terms import site_terms
from holdem_env.history.replaying import Replay
from holdem_env.history.site_verdict import winnings_by_board


class Payout(NamedTuple):
    run: int  # which board, from 0
    pot: str  # its name
    shares: dict[int, int]  # chips, by seat


def payouts(result: Replay, last: Hand, staked: list[int], uncalled: list[int]) -> list[Payout]:
    """The highest side pot comes first. `staked` is what each seat left in the pot."""
    terms = site_terms(result.fields)
    if terms and terms.boards:
        boards = winnings_by_board(result.fields, terms.boards)
        parts = [
            Payout(run, "pot", {seat: chips // len(boards) for seat, chips in enumerate(won) if chips})
            for run, won in enumerate(boards)
        ]
    else:
        parts = _by_pot(last)
    won = [payoff + chips for payoff, chips in zip(last.payoffs, staked, strict=True)]
    # A player's shares bear the rake in proportion, and the largest takes up the odd chips.
    for seat, total in enumerate(_after_rake(result, won, uncalled)):
        if own := [part.shares for part in parts if seat in part.shares]:
            for shares in own:
                shares[seat] = shares[seat] * total // max(won[seat], 1)
            largest = max(own, key=lambda shares: shares[seat])
            largest[seat] += total - sum(shares[seat] for shares in own)
    return parts


def _by_pot(last: Hand) -> list[Payout]:
    pots = last.pots
    if not pots:  # All have folded to a lone blind.
        return [Payout(0, "pot", {seat: 0 for seat, status in enumerate(last.status) if status != "folded"})]
    sides = ["side pot"] if len(pots) == 2 else [f"side pot-{number}" for number in range(1, len(pots))]
    return [
        Payout(0, name, dict.fromkeys(pot.winners, pot.amount // len(pot.winners)))
        for name, pot in zip(["main pot" if sides else "pot", *sides], pots, strict=True)
    ][::-1]


def _after_rake(result: Replay, won: list[int], uncalled: list[int]) -> list[int]:
    """Each seat's winnings by the file's own result, if that has a rake."""
    fields, scale = result.fields, result.scale
    if not result.rake and not site_terms(fields):
        return won
    winnings = [round(amount * scale) for amount in fields.get("winnings", [])]
    if sum(winnings) + result.rake * scale == sum(won):
        return winnings
    if any(winnings) and sum(winnings) + result.rake * scale == sum(won) + sum(uncalled):
        return [chips - back for chips, back in zip(winnings, uncalled, strict=True)]
    stacks = zip(won, fields["finishing_stacks"], result.finishing_stacks or [], strict=True)
    return [chips + round(theirs * scale) - int((ours or 0) * scale) for chips, theirs, ours in stacks]
