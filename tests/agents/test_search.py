import pickle

import numpy as np
import pytest

from holdem_env import Hand, Rules, Subgame, agents
from holdem_env.agents import Search, range_policy
from holdem_env.agents.search import agent as search_module
from holdem_env.encoding.views import Views
from holdem_env.evaluation import endgame_best_response, evaluate, exact_exploitability
from holdem_env.evaluation.blunders import fold_chances
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.support.errors import InputError

BOARD = "Ks7h2d9c4s"
TO_THE_TURN = "raise 60, call, check, check"


def quick(blueprint="heads-up-v1", **options):
    return Search(blueprint, **{"effort": 0.1} | options)


def played(moves, rules=None, hole=("KdQd", "9h8h"), board=BOARD):
    rules = rules or Rules()
    hand = Hand(rules, hole=[*hole, *[None] * (rules.num_players - 2)], board=board, seed=0)
    for move in moves.split(", "):
        hand.play(move)
    return hand


def test_before_the_turn_it_is_its_blueprint():
    hand, agent = played("raise 60, call"), agents.load("heads-up-search")
    assert agent.strategy(hand) == pytest.approx(agents.load("heads-up").strategy(hand))
    assert (agent.name, agent.solves) == ("heads-up-search", 0)


@pytest.mark.parametrize("safe", [True, False])
@pytest.mark.parametrize("sizes", [[0.5, 1], [0.37, 1.6]])
def test_a_best_response_wins_little_on_a_river_whatever_it_bets(safe, sizes):
    river = Subgame(board="KsTh7s4d2c", pot=200, stack=900, ranges=["random", "random"], bet_sizes=sizes)
    assert exact_exploitability(quick(effort=1, safe=safe), subgame=river).pct_of_pot < 1


def test_an_answer_depends_on_neither_the_order_of_questions_nor_the_cache(monkeypatch):
    lines = ("", ", raise 77", ", raise 77, call", ", raise 77, call, check, raise 301", ", check, check")
    hands = [played(TO_THE_TURN + line) for line in lines]
    agent = quick()
    expected = [agent.strategy(hand) for hand in hands]
    solves = agent.solves
    assert [agent.strategy(hand) for hand in hands] == expected
    range_policy(agent, Views.of(hands))
    assert agent.solves == solves

    assert len(pickle.dumps(agent)) < len(pickle.dumps(agent.blueprint)) + 2000
    assert [pickle.loads(pickle.dumps(agent)).strategy(hand) for hand in hands[3:]] == expected[3:]
    monkeypatch.setattr(search_module, "_KEPT_BYTES", max(plan.nbytes for plan in agent._kept.values()))
    forgetful = quick()
    assert [forgetful.strategy(hand) for hand in hands[::-1]] == expected[::-1]
    assert forgetful.solves > solves


def test_a_whole_range_agrees_with_each_holding_and_hidden_cards_change_nothing():
    agent, line = quick(), TO_THE_TURN + ", raise 77"
    (moves,), (probabilities,) = range_policy(agent, Views.of(played(line)))
    strategy = agent.strategy(played(line, hole=("AsAh", "3c2c"), board="2dKs7h9cQh"))
    assert list(strategy.values()) == pytest.approx(probabilities[:, HOLDING_OF[51, 50]])
    assert (len(moves), agent.solves) == (len(strategy), 2)


@pytest.mark.parametrize(
    "line",
    [
        "raise 333, call, check, check, check, check, check, all-in",  # No range has 3c5d after this.
        "call, check, check, check, raise 21, raise 43, raise 65, raise 87, call, raise 23, all-in",
    ],
)
def test_on_a_line_that_its_range_never_takes_it_calls_with_a_set_and_folds_nothing_at_all(line):
    agent = quick(effort=0.5)
    assert agent.strategy(played(line, hole=("AsQs", "9h9d")))["call"] > 0.95
    assert agent.strategy(played(line, hole=("AsQs", "3c5d")))["fold"] > 0.95


@pytest.mark.filterwarnings("ignore:The agent")
@pytest.mark.parametrize(
    "rules",
    [
        Rules(stack=[4000, 130], small_blind=5, ante=3, big_blind_ante=7),
        Rules(stack=10**9, min_raise="big_blind", showdown="choose"),
        Rules(max_raises=[2, 2, 1, 2], small_blind=1, big_blind=1, stack=30),
        Rules(num_players=4, stack=[900, 155, 2000, 401], small_blind=5, straddle=40),
    ],
)
def test_under_any_house_rules_every_move_is_legal(rules):
    agent, rng = quick("six-max-v1", effort=0.05), np.random.default_rng(0)
    for seed in range(4):
        hand = Hand(rules, seed % rules.num_players, seed)
        while not hand.is_over:
            assert sum(agent.strategy(hand).values()) == pytest.approx(1)  # It refuses an illegal move.
            if hand.at_showdown:
                hand.play("show")
            elif hand.min_raise_to and rng.random() < 0.4:
                hand.play(min(hand.min_raise_to + int(rng.integers(30)), hand.max_raise_to))
            else:
                hand.play("fold" if hand.to_call and hand.status.count("active") > 2 else "call")
    assert agent.solves > 4


def test_at_a_larger_table_it_searches_from_the_first_street_that_two_begin():
    agent, rules = quick("six-max-v1"), Rules(num_players=3, stack=[1000, 2000, 300])
    three_see_the_turn = "call, call, check, check, check, check, raise 41, fold"
    hand = played(three_see_the_turn, rules)
    assert agent.strategy(hand) == pytest.approx(agent.blueprint.strategy(hand))
    assert agent.solves == 0
    hand.play("call")
    assert f"raise {hand.max_raise_to}" in agent.strategy(hand)
    assert agent.solves == 1


def test_it_sits_in_an_evaluation_and_in_a_limit_game_only_follows_its_blueprint():
    agent = quick(effort=0.05)
    result = evaluate([agent, "random"], hands=60, seed=0, estimator="raw")
    assert (result.agents[0].illegal_moves, agent.solves > 0) == (0, True)
    agent = quick("always-call")
    assert agent.strategy(played("call, check, check, check", Rules(variant="limit"))) == {"check": 1}


def test_it_folds_no_hand_that_cannot_lose_though_its_blueprint_would():
    assert max(kind.worst for kind in fold_chances(quick("always-fold", effort=0.05), 20).values()) == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"effort": 0}, "effort"),
        ({"safe": "no"}, "True or False"),
        ({"blueprint": type("Mine", (agents.Agent,), {"stateful": True})()}, "has memory"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Search(**options)


@pytest.mark.long
@pytest.mark.parametrize("stack", [400, 4000])
def test_the_endgame_exploiter_wins_little_with_sizes_in_nobodys_menu(stack):
    settings = {"sizes": [0.33, 0.7, 1.4, 3], "raise_sizes": [0.7], "stack": stack, "leaks": True}
    result = endgame_best_response(quick(effort=1), spots=8, seed=0, **settings)
    assert 0 < result.pct_of_pot < 1.3
    assert sum(part.bb_per_100 for part in result.leaks.by_board) == pytest.approx(
        result.bb_per_100, abs=0.01
    )
