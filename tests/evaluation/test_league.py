import itertools

import numpy as np
import pytest

from holdem_env import InputError
from holdem_env.agents import CALL, FOLD, Agent
from holdem_env.evaluation import Interrupted, round_robin
from holdem_env.evaluation.league import rank
from holdem_env.history import replay_text
from tests.evaluation.players import Diarist, Fixed, tiring


class Sign(Agent):
    """Opens to its own amount, and folds in the big blind only to that of the sign that beats it."""

    def __init__(self, name, opens, fears):
        self.name, self.opens, self.fears = name, opens, fears

    def policy(self, views):
        moves = np.select(
            [views.current_bet == 20, views.current_bet == self.fears], [self.opens, FOLD], CALL
        )
        return moves, None


def test_a_cycle_shares_a_rank():
    signs = [Sign("rock", 40, 41), Sign("paper", 41, 42), Sign("scissors", 42, 40)]
    result = round_robin(["always-fold", *signs], hands=4000, seed=0)
    assert result.cycles == [["rock", "paper", "scissors"]]
    assert [agent.rank for agent in result.agents] == [2, 1, 1, 1]
    assert result.agents[2].beats == ["always-fold", "rock"]
    assert result.ranking[-1].bb_per_100 == -75
    rates = np.array(result.cross_table["bb_per_100"], float)
    np.testing.assert_allclose(rates, -rates.T)
    assert result.hands == 6 * 4000
    assert result.verdicts[0] == "These beat each other in a cycle: rock, paper, scissors."


def test_each_lead_is_judged_in_words_and_the_command_names_agents_in_its_columns(holdem):
    agents = ["always-fold", "all-in", "always-call"]
    _, out, _ = holdem("eval", *agents, "--round-robin", "--hands", 400, "--seed", 0)
    assert "Head to head, all-in and always-call are too close to call." in out
    assert "Head to head, always-call beats always-fold by more than the interval." in out
    assert "Ranks come from who beats whom" in out
    assert "#" not in out


def test_examples_come_from_every_pair_and_a_rate_has_one_interval():
    agents = ["always-fold", "all-in", "always-call", "random"]
    result = round_robin(agents, hands=100, seed=0, details=True)
    pairs = {frozenset(hand.players) for example in result.examples for hand in replay_text(example.phh)}
    assert pairs == set(map(frozenset, itertools.combinations(agents, 2)))
    for agent in result.agents:
        assert (agent.statistics.bb_per_100, agent.statistics.ci95) == (agent.bb_per_100, agent.ci95)


def test_ranks_follow_chains_and_leave_ties_level():
    beats = np.zeros((4, 4), bool)
    beats[3, 1] = beats[1, 0] = True
    assert rank(beats) == ([3, 2, 1, 1], [])


def test_at_a_larger_table_each_plays_alone_against_the_other():
    result = round_robin(["all-in", "always-fold"], hands=180, num_players=6, seed=0, details=True)
    assert result.cross_table["bb_per_100"] == [[None, 125], [-25, None]]
    assert [(agent.rank, agent.statistics.hands) for agent in result.agents] == [(1, 1080), (2, 1080)]


def test_ctrl_c_keeps_the_pairs_so_far():
    with pytest.raises(Interrupted) as stop:
        round_robin(["all-in", "always-fold", tiring(), "random"], hands=5000, details=True)
    result = stop.value.result
    assert result.cross_table["bb_per_100"][0][1] == 75
    assert result.agents[3].bb_per_100 is None


def test_duplicates_for_an_agent_with_memory_are_refused_before_any_pair_plays():
    never_asked = Fixed(fails_after=0, failure=AssertionError)
    with pytest.raises(InputError, match="'Diarist', which has memory"):
        round_robin([never_asked, "random", Diarist()], duplicate=True)


def test_matches_are_refused():
    with pytest.raises(InputError, match="single hands"):
        round_robin(["all-in", "random"], episode="match")
