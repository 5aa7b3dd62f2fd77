"""Holds a site's hand against its own amounts. It states its rake, so every chip must be accounted for."""

import itertools

import numpy as np

from holdem_env.history import playback_state as state
from holdem_env.history.formats.phh.fields import Fields, checked_list, pack_numbers, plain_actions
from holdem_env.history.formats.phh.site_terms import SiteTerms
from holdem_env.history.playback import play_back
from holdem_env.history.verdict import Judge, Verdict, in_units
from holdem_env.support.errors import InputError, quote


def winnings_by_board(fields: Fields, boards: list[str]) -> list[list[int]]:
    """For the first board and each of `boards`, the chips that each seat would win with the whole pot."""
    tables, playbacks, numbers = state.new_scratch()
    players, table = pack_numbers(fields, numbers), tables[0]
    actions = plain_actions(fields["actions"]).decode().split("\n")
    first = "".join(action[5:] for action in actions if action.startswith("d db"))
    _check_boards(first, boards)
    winnings = []
    for board in (first, *boards):
        cards = iter(board)
        dealt = (
            "d db " + "".join(itertools.islice(cards, len(action) - 5)) if action[:4] == "d db" else action
            for action in actions
        )
        play_back(tables, playbacks, numbers, "\n".join(dealt).encode(), -1)
        if playbacks[0].outcome != state.SETTLED:
            raise InputError(f"The board {board} has a card that is already out, or its winner is unknown.")
        staked = table.paid + playbacks[0].dead
        winnings.append((table.stack - table.starting_stack + staked)[:players].tolist())
    return winnings


def _check_boards(first: str, boards: list[str]) -> None:
    """Later boards have the first one's cards up to some point, and after that cards of their own."""
    seen = {first[at : at + 2] for at in range(0, len(first), 2)}
    for board in boards:
        own = [board[at : at + 2] for at in range(0, len(board), 2) if board[: at + 2] != first[: at + 2]]
        if len(board) != len(first) or not own or seen.intersection(own):
            raise InputError(f"The board {board} is unfinished, or repeats a card of another board.")
        seen.update(own)


def _shared(winnings: list[list[int]]) -> list[int]:
    """Each board is worth an equal part of every pot. Odd chips go to the earlier boards' winners."""
    won = [sum(chips) // len(winnings) for chips in zip(*winnings, strict=True)]
    winners = dict.fromkeys(seat for on_board in winnings for seat, chips in enumerate(on_board) if chips)
    due = [seat for seat in winners if sum(on_board[seat] for on_board in winnings) % len(winnings)]
    for seat in due[: sum(winnings[0]) - sum(won)]:
        won[seat] += 1
    return won


def _in_chips(fields: Fields, name: str, players: int, scale: int) -> list[int]:
    try:
        return [round(amount * scale) for amount in checked_list(fields, name, players)]
    except (KeyError, OverflowError, ValueError):
        given = quote(fields.get(name))
        raise InputError(f"In a site's hand, {name} must list each player's amount, not {given}.") from None


class SiteJudge(Judge):
    """A judge that also knows sites' hands."""

    def __init__(self, tables: np.ndarray, playbacks: np.ndarray) -> None:
        super().__init__(tables, playbacks)
        self._small_blind = tables["small_blind"]

    def site_verdict(
        self, fields: Fields, terms: SiteTerms, names: list[str], scale: int
    ) -> tuple[Verdict, list[int]]:
        """The verdict on the settled hand in the table, and its finishing stacks before any rake."""
        players = len(names)
        staked, won = (self._paid + self._dead)[:players].tolist(), self._won(self._stacks.tolist()[:players])
        if terms.boards:
            won = _shared(winnings_by_board(fields, terms.boards))
        starting = self._starting.tolist()[:players]
        if terms.cap:
            starting = [state.in_chips(float(stack), scale) for stack in fields["starting_stacks"]]
        stacks = [start - paid + chips for start, paid, chips in zip(starting, staked, won, strict=True)]
        collected = _in_chips(fields, "winnings", players, scale)
        finishing = _in_chips(fields, "finishing_stacks", players, scale)
        cash_outs = [0] * players
        if terms.cash_outs:
            cash_outs = _in_chips(fields["_site"], "cash_outs", players, scale)
        rake, differences = round(terms.rake * scale), []
        for seat, name in enumerate(names):
            paid = starting[seat] + collected[seat] + cash_outs[seat] - finishing[seat]
            if paid != staked[seat]:
                differences.append((f"{quote(name)} puts in", paid, staked[seat]))
            is_same = collected[seat] == won[seat]
            if not (is_same or self._is_fair_share(seat, collected, won, rake, 1 + len(terms.boards))):
                differences.append((f"{quote(name)} wins", collected[seat], won[seat]))
        if sum(collected) + rake != sum(won):
            differences.append(("the pot with its rake is", sum(collected) + rake, sum(won)))
        if not differences:
            return Verdict(True, _remarks(terms, names, cash_outs, scale), rake), stacks
        message = "; ".join(
            f"{what} {in_units(theirs, scale)} in the file and {in_units(ours, scale)} in the replay"
            for what, theirs, ours in differences
        )
        return Verdict(False, f"The results differ: {message}.", rake), stacks

    def _is_fair_share(self, seat: int, collected: list[int], won: list[int], rake: int, boards: int) -> bool:
        """Sites differ in which pot bears the rake and who gets an odd chip, but in nothing else."""
        if not won[seat]:
            return False
        paid, sharers = self._paid.tolist(), self._sharers.item()
        pots = len({paid[other] for other, chips in enumerate(won) if chips})
        odd_chips = boards * len(won) if boards > 1 else self._odd_chips.item()
        chip = 1
        if boards > 1 or sharers >> seat & 1:
            chip = self._smallest_chip(len(won), [*collected, rake, self._small_blind.item()])
            odd_chips += pots * boards * (chip - 1)
        if not -odd_chips <= won[seat] - collected[seat] <= rake + odd_chips:
            return False
        # Two who paid alike and split a pot have split all the same pots.
        equals = [other for other in range(len(won)) if sharers >> other & 1 and paid[other] == paid[seat]]
        is_split = boards == 1 and seat in equals
        return not is_split or all(abs(collected[other] - collected[seat]) <= pots * chip for other in equals)


def _remarks(terms: SiteTerms, names: list[str], cash_outs: list[int], scale: int) -> str:
    def shown(amount: float) -> str:
        return str(in_units(round(amount * scale), scale))

    remarks = []
    if terms.rake:
        fees = "a rake and fees" if terms.fees else "a rake"
        remarks.append(f"The file's result is after {fees} of {shown(terms.rake)}.")
    if terms.cash_drop:
        remarks.append(f"The house added {shown(terms.cash_drop)} to the pot.")
    if terms.boards:
        remarks.append(f"The pot is shared between {len(terms.boards) + 1} boards.")
    remarks += [
        f"A cash-out changes the result of {quote(name)} by {in_units(chips, scale):+}."
        for name, chips in zip(names, cash_outs, strict=True)
        if chips
    ]
    return " ".join(remarks)
