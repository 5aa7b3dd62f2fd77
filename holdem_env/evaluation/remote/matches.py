"""Seats one of our agents at a table elsewhere, and plays until there are enough hands."""

import contextlib
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents.base import end_programs
from holdem_env.core.hand import Hand
from holdem_env.core.moves import CHECK, FOLD
from holdem_env.core.rules import Rules
from holdem_env.evaluation.arena.players import load_players
from holdem_env.evaluation.luck.remote_hands import aivat_light_correction, all_in_correction
from holdem_env.evaluation.plan import given_or_fresh, open_record
from holdem_env.evaluation.remote.results import RemoteMatch, Winnings
from holdem_env.evaluation.remote.resuming import resume, saved_fields
from holdem_env.history.formats.acpc.games import game_lines, read_acpc_game
from holdem_env.protocols import slumbot
from holdem_env.protocols.acpc_playing import AcpcTable, host_and_port
from holdem_env.protocols.mirror import OUR_SEAT
from holdem_env.protocols.peers import ACPC_TIMEOUT, PeerError, checked_timeout
from holdem_env.sim.game import Game
from holdem_env.sim.hand_by_hand import HandByHand
from holdem_env.support.errors import whole_number
from holdem_env.support.interrupts import keeps_result, raise_with_result
from holdem_env.support.progress import progress_bar
from holdem_env.support.settings import check_names

SLUMBOT_HANDS = 1000
AGENT_SETTINGS = ("actions", "bet_sizes", "observation", "on_illegal", "max_hands")
_ENDLESS_SERIES = 10**9


def play_acpc(
    agent: Any,
    address: str,
    game: str | os.PathLike[str] | Rules,
    *,
    hands: int | None = None,
    seed: int | None = None,
    record: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    progress: bool = False,
    **settings: Any,
) -> RemoteMatch:
    """Seats an agent at a dealer that speaks the ACPC protocol.

    Args:
        agent: Anything that `agents.load` takes.
        address: The dealer's "HOST:PORT".
        game: The dealer's game file, since the protocol does not tell the game, or the same as `Rules`.
        hands: The hands after which to leave. By default the dealer ends the match.
        seed: Fixes the agent's random choices.
        record: A PHH file to which every hand is added.
        timeout: The seconds to wait for each message; 60 by default.
        progress: Whether to show a progress bar on standard error.
        **settings: `actions`, `bet_sizes`, `observation` and `on_illegal`, as in `evaluate`. The agent sees
            the match as one series, or with `max_hands` as series of that length.

    Returns:
        The agent's result.

    Raises:
        InputError: An argument cannot be used, or the game is none of ours. Nothing has been contacted.
        PeerError: The dealer failed. The error's `result` is that of the hands that were finished.
        AgentError: The agent failed. The error has a `result` too.
        Interrupted: After Ctrl-C. It holds the result so far.
    """
    rules = game if isinstance(game, Rules) else read_acpc_game(game)
    game_lines(rules)
    host_and_port(address)
    timeout = checked_timeout(timeout, ACPC_TIMEOUT)
    hands = None if hands is None else whole_number("hands", hands, 1)
    run = _Run(agent, rules, seed, settings, Winnings("all-in", "raw"))
    writer = open_record(record)
    names = [run.player.name, *(f"opponent {seat}" for seat in range(1, rules.num_players))]
    with contextlib.closing(AcpcTable(address, rules, timeout)) as table:

        def play_hand() -> bool:
            if (hand := table.play_hand(run.decide)) is None:
                if hands or not run.winnings.hands:
                    when = f"after {run.winnings.hands:,} of {hands:,} hands" if hands else "before any hand"
                    raise PeerError(f"The dealer closed the connection {when}.")
                return False
            if writer:
                writer.write(hand, players=names, comments=run.notes(hand).comments)
            run.end_hand(hand, run.score(hand, _as_the_dealer_counts(hand)))
            return True

        return run.play(play_hand, hands, progress)


def play_slumbot(
    agent: Any,
    url: str,
    *,
    hands: int | None = None,
    seed: int | None = None,
    record: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    progress: bool = False,
    **settings: Any,
) -> RemoteMatch:
    """Plays Slumbot: heads-up no-limit, with blinds of 50 and 100 and stacks of 20,000.

    It is tested against a stand-in, and has not met the real service.

    Args:
        agent: Anything that `agents.load` takes.
        url: The service's address, to which "/slumbot/api" is added unless it ends in "/api". No other
            address is contacted.
        hands: The hands to reach, with those that `record` holds; 1,000 by default.
        seed: Fixes the agent's random choices.
        record: A PHH file to which every hand is added. If it holds an earlier run, that run goes on.
        timeout: The seconds to wait for each reply; 20 by default.
        progress: Whether to show a progress bar on standard error.
        **settings: As for `play_acpc`.

    Returns:
        The agent's result over all the hands of the run.

    Raises:
        InputError: An argument cannot be used, or `record` holds other hands. Nothing has been contacted.
        PeerError: The service failed. The error's `result` is that of the hands that were finished.
        AgentError: The agent failed. The error has a `result` too.
        Interrupted: After Ctrl-C. It holds the result so far.
    """
    hands = whole_number("hands", SLUMBOT_HANDS if hands is None else hands, 1)
    table = slumbot.SlumbotTable(url, checked_timeout(timeout, slumbot.SLUMBOT_TIMEOUT))
    run = _Run(agent, slumbot.RULES, seed, settings, Winnings("aivat-light", "all-in", "raw"))
    if writer := open_record(record):
        resume(writer.path, run.player.name, run.winnings)
    table.unfinished = run.winnings.unfinished

    def play_hand() -> bool:
        try:
            hand = table.play_hand(run.decide)
        finally:
            run.winnings.unfinished = table.unfinished
        chips = run.score(hand, hand.payoffs[OUR_SEAT])
        luck = aivat_light_correction(hand, OUR_SEAT, run.notes(hand).fold_chances, run.rng)
        if luck is not None:
            chips["aivat-light"] = chips["raw"] + luck
        if writer:
            names = [run.player.name, slumbot.SLUMBOT]
            fields = saved_fields(run.player.name, chips, table.unfinished)
            writer.write(hand, players=names, comments=run.notes(hand).comments, **fields)
        run.end_hand(hand, chips)
        return True

    return run.play(play_hand, hands, progress)


def _as_the_dealer_counts(hand: Hand) -> float:
    """Our chips, where a split pot is divided into fractions. Heads-up, every pot is even."""
    if hand.rules.num_players == 2 or not hand.shown[OUR_SEAT]:
        return hand.payoffs[OUR_SEAT]
    won = sum(pot.amount / len(pot.winners) for pot in hand.pots if OUR_SEAT in pot.winners)
    return won - hand.paid[OUR_SEAT]


class _Notes(NamedTuple):
    """On the agent's turns in one hand, by the move's number."""

    strategies: dict[int, tuple[np.ndarray, np.ndarray]]  # the moves, and their probabilities
    comments: dict[int, str]  # on moves that were replaced

    @property
    def fold_chances(self) -> dict[int, float]:
        return {number: chances[moves == FOLD].sum() for number, (moves, chances) in self.strategies.items()}


class _Run:
    """An agent in `OUR_SEAT`, and what it has won there."""

    def __init__(
        self, agent: Any, rules: Rules, seed: int | None, settings: dict[str, Any], winnings: Winnings
    ) -> None:
        check_names("setting", settings, AGENT_SETTINGS)
        self._game = Game(rules=rules, episode="series", **{"max_hands": _ENDLESS_SERIES, **settings})
        self._seed, self.winnings = given_or_fresh(seed), winnings
        [self.player] = load_players([agent], self._game)
        self._series = HandByHand(self._game, {OUR_SEAT: self.player})
        self._hands = 0  # since the run was started or resumed
        self._latest: Hand | None = None
        self._notes = _Notes({}, {})

    def play(self, play_hand: Callable[[], bool], hands: int | None, progress: bool) -> RemoteMatch:
        """Calls `play_hand` until there are enough hands, or it returns False."""
        winnings = self.winnings
        self.rng = np.random.default_rng([self._seed, winnings.hands])  # A resumed run draws other numbers.
        try:
            with progress_bar("Playing", progress) as report:
                while winnings.hands < (hands or np.inf) and play_hand():
                    report(winnings.hands / (hands or np.inf), f"{winnings.hands:,} hands")
                report(1, f"{winnings.hands:,} hands")
        except BaseException as error:
            if not keeps_result(error):
                raise
            raise_with_result(error, self._result(interrupted=True))
        finally:
            end_programs([self.player])
        result = self._result(interrupted=False)
        assert result is not None
        return result

    def _result(self, interrupted: bool) -> RemoteMatch | None:
        return self.winnings.result(self.player, self._game.rules, self._seed, interrupted)

    def decide(self, hand: Hand) -> int:
        """The agent's move. Both kinds of table refuse a fold where a check is free."""
        moves, probabilities, chosen = self.player.decide(self._series.view(hand, OUR_SEAT), self.rng)
        notes, number, move = self.notes(hand), hand.record["move_count"].item(), chosen.item()
        notes.strategies[number] = moves, probabilities
        for _, reason in self.player.replaced():
            notes.comments[number] = f"replaced: {reason}"
        return CHECK if move == FOLD and not hand.to_call else move

    def notes(self, hand: Hand) -> _Notes:
        """Those of the latest hand."""
        if hand is not self._latest:
            self._latest, self._notes = hand, _Notes({}, {})
        return self._notes

    def score(self, hand: Hand, won: float) -> dict[str, float]:
        """Our chips in a hand that is over, by estimator."""
        luck = all_in_correction(hand, OUR_SEAT, self.rng)
        return {"raw": won} if luck is None else {"raw": won, "all-in": won + luck}

    def end_hand(self, hand: Hand, chips: dict[str, float]) -> None:
        self.winnings.add(chips)
        self._hands += 1
        self._series.end_hand(hand, is_last := self._hands % self._game.max_hands == 0)
        if is_last:
            self._series = HandByHand(self._game, {OUR_SEAT: self.player})
