"""The leaks that an exploiter found in hands which were played out: its winnings by how each hand ended."""

import collections
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand, move_log
from holdem_env.core.moves import NAMES, RAISE
from holdem_env.core.table import FOLDED
from holdem_env.evaluation.leaks.parts import Leaks, Tally
from holdem_env.evaluation.leaks.words import Act, Situation, ending, kind_of_board, street_name

_METHOD = (
    "Each hand's chips count where the exploiter's part in the betting ended. A fold pays the other player "
    "even when it is right, so compare the lines with each other, and with those of a better agent."
)
_FEWEST_BETS = 20  # that a share of folds is given for


class HandEnd:
    """Where one hand ended for the exploiter in `seat`, and the bets of its that the agent answered."""

    def __init__(self, hand: Hand, seat: int) -> None:
        table, shape = hand.record[0], hand.rules.shape
        street, acts = int(table["first_street"]), list[Act]()
        self.answers: list[tuple[Situation, bool, float]] = []  # with whether it folded, and the size
        log = move_log(hand).tolist()
        is_heads_up = hand.rules.num_players == 2
        for _, size, mover, its_street, kind, all_in in log:
            word = "raise" if kind == RAISE else NAMES[kind]
            if word in ("show", "muck"):
                break
            if its_street != street:
                if any(act.all_in and not act.by_agent for act in acts):
                    break
                street, acts = its_street, []
            if is_heads_up and acts and acts[-1].kind == "raise" and mover != seat:
                situation = Situation.after(street_name(shape, street), acts)
                self.answers.append((situation, word == "fold", acts[-1].size))
            acts.append(Act(mover != seat, word, 0.0 if shape.is_limit else size, all_in))
            if word == "fold" and mover == seat:
                break
        self.street = street_name(shape, street)
        self.board = kind_of_board(table["board"][: shape.board_sizes[street]].tolist())
        self.line = ending(self.street, acts if is_heads_up else _two_sided(acts, table["status"][seat]))


def _two_sided(acts: list[Act], status: int) -> list[Act]:
    """At a larger table, the others are taken as one agent, which folds only if the last bet wins."""
    for number, act in reversed(list(enumerate(acts))):
        replies = [reply for reply in acts[number + 1 :] if reply.by_agent != act.by_agent]
        if act.kind == "raise" and replies:
            before = [earlier for earlier in acts[:number] if earlier.kind != "fold"]
            return [*before, act, min(replies, key=lambda reply: reply.kind == "fold")]
    stayed = [act for act in acts if act.kind in ("check", "call")]
    return acts[-1:] if status == FOLDED else stayed or [act for act in acts if act.kind == "fold"]


class PlayedLeaks:
    """Takes an exploiter's hands, in groups that are independent of each other."""

    def __init__(self) -> None:
        self._tally = Tally()
        self._open: dict[int, collections.Counter[Any]] = collections.defaultdict(collections.Counter)
        self._answers: dict[Situation, np.ndarray] = collections.defaultdict(lambda: np.zeros(3))

    def add(self, group: int, end: HandEnd, won: float, estimate: float) -> None:
        """Takes the big blinds of one hand: those really won, and those with the luck taken out."""
        amounts: Any = self._open[group]
        for key in ("street", end.street), ("line", (end.street, end.line)), ("board", end.board):
            amounts[key] += 100 * won
        amounts["rest", "luck taken out"] += 100 * (estimate - won)
        amounts["hands"] += 1
        for situation, folded, size in end.answers:
            self._answers[situation] += 1, folded, size / (1 + size)

    def end_groups(self) -> None:
        """Counts the groups so far, which are whole."""
        for amounts in self._open.values():
            hands = amounts.pop("hands")
            self._tally.add(amounts, hands)
        self._open.clear()

    def leaks(self, is_raw: bool) -> Leaks:
        """The parts add up to the raw rate if `is_raw`, and else to the estimate."""
        tally, words = self._tally, {}
        for situation, (bets, folds, needed) in self._answers.items():
            if bets >= _FEWEST_BETS:
                line = situation.line.replace("facing", "folds to")
                bluff = f", where more than {needed / bets:.0%} pays for any bluff"
                sentence = f"Folds {folds / bets:.0%} of {bets:,.0f} times to {situation.wager}"
                words[situation.street, line] = sentence + bluff * bool(needed and situation.bet == "bet")
        rest = [] if is_raw else tally.parts("rest")
        lines = [
            tally.part(("line", key), ": ".join(key), words=words.get(key, "")) for key in tally.keys("line")
        ]
        return Leaks(_METHOD, tally.parts("street") + rest, lines + rest, tally.parts("board") + rest)
