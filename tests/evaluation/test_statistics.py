import dataclasses

import pytest

from holdem_env import Hand, InputError, Rules
from holdem_env.evaluation import evaluate, statistics
from holdem_env.history import replay
from tests.evaluation.players import Bettor, Diarist, Pusher

NAMES = ["Ann", "Bo", "Cy"]  # on the button, and in the small and big blind


def played(moves):
    hand = Hand(Rules(num_players=3), hole=["AsAh", "Ks9s", "7d2c"], board="3c4d9hJsQd")
    for move in moves.split(", "):
        hand.play(move)
    return hand, NAMES


def test_a_three_bet_a_continuation_bet_and_a_showdown():
    found = statistics(
        [played("raise 60, raise 180, fold, call, raise 200, call, check, check, check, check")]
    )
    ann, bo, cy = map(found.get, NAMES)
    assert (ann.vpip, ann.preflop_raise, ann.three_bet, ann.continuation_bet) == (1, 1, None, None)
    assert (ann.fold_to_continuation_bet, ann.aggression, ann.won_at_showdown) == (0, 0, 1)
    assert (bo.three_bet, bo.continuation_bet, bo.went_to_showdown, bo.won_at_showdown) == (1, 1, 1, 0)
    assert (cy.vpip, cy.three_bet, cy.went_to_showdown) == (0, None, None)
    assert (ann.bb_per_100, ann.ci95, cy.by_position["BB"].bb_per_100) == (2000, None, -100)
    assert ann.preflop["BTN"]["re-raise"] == {"AA": {"fold": 0, "call": 1, "raise": 0}}
    assert bo.preflop == {"SB": {"raise": {"K9s": {"fold": 0, "call": 0, "raise": 1}}}}
    assert cy.preflop == {"BB": {"re-raise": {"72o": {"fold": 1, "call": 0, "raise": 0}}}}


def test_a_walk_is_no_chance_and_a_free_check_is_not_voluntary():
    assert statistics([played("fold, fold")])["Cy"].vpip is None
    cy = statistics([played("call, call, check, raise 20, fold, fold")])["Cy"]
    assert (cy.vpip, cy.fold_to_continuation_bet, cy.went_to_showdown) == (0, None, 0)
    assert list(cy.preflop["BB"]) == ["limp"]


def test_a_bet_into_the_raiser_leaves_no_continuation_bet():
    found = statistics([played("raise 60, fold, call, raise 20, raise 80, fold")])
    assert found["Ann"].continuation_bet is found["Cy"].fold_to_continuation_bet is None
    assert (found["Cy"].three_bet, found["Cy"].aggression) == (0, 0.5)
    assert statistics([played("all-in, fold, fold")])["Bo"].three_bet is None


@pytest.mark.parametrize(
    "positions", ["BTN BB", "BTN SB BB CO", "BTN SB BB UTG HJ CO", "BTN SB BB UTG UTG+1 UTG+2 UTG+3 LJ HJ CO"]
)
def test_positions_are_named_from_the_button(positions):
    names = positions.split()
    found = statistics([(Hand(Rules(num_players=len(names))), names)])
    assert [list(found[name].by_position) for name in names] == [[name] for name in names]


def test_the_arena_counts_as_its_recorded_hands_do(tmp_path):
    path = tmp_path / "hands.phhs"
    result = evaluate(
        [Bettor(), "random", "loose-passive"],
        hands=300,
        num_players=6,
        record=path,
        details=True,
        estimator="raw",
    )
    recorded = statistics(replay(path))
    for agent in result.agents:
        for position, own in agent.statistics.by_position.items():
            other = recorded[agent.name].by_position[position]
            assert dataclasses.replace(own, ci95=None) == dataclasses.replace(other, ci95=None)
        assert (agent.statistics.bb_per_100, agent.statistics.ci95) == pytest.approx(
            (agent.bb_per_100, agent.ci95)
        )
    assert [sum(row) for row in result.cross_table["bb_per_100"]] == pytest.approx(
        [a.bb_per_100 for a in result.agents]
    )


def test_charts_are_asked_where_that_is_allowed_and_observed_elsewhere():
    pusher, diarist = evaluate([Pusher(1), Diarist()], hands=100, details=True, seed=0).agents
    opening = pusher.statistics.preflop["BTN"]["unopened"]
    assert len(opening) == 169
    assert opening["A2s"] == opening["88"] == {"fold": 0.5, "call": 0, "raise": 0.5}
    assert 10 < len(diarist.statistics.preflop["BTN"]["unopened"]) <= 50


def test_the_curve_ends_at_the_result_and_stays_short():
    result = evaluate(["random", "always-call"], hands=10_002, details=True)
    curves, agent = result.winnings, result.agents[0]
    assert curves["hands"][-1] == 10_002
    assert 250 <= len(curves["hands"]) <= 502
    assert curves["estimate"][0][-1] == pytest.approx(agent.bb_per_100 * 100.02, abs=0.01)
    assert curves["raw"][0][-1] == pytest.approx(agent.raw_bb_per_100 * 100.02, abs=0.01)


def test_pluribus_opens_wider_in_late_position(shared):
    pluribus = statistics(replay(shared / "hands" / "pluribus"))["Pluribus"]
    assert 0.2 < pluribus.vpip < 0.32
    assert pluribus.by_position["UTG"].vpip < pluribus.by_position["BTN"].vpip


@pytest.mark.parametrize("hands", ["hands.phhs", [Hand()], [(Hand(), ["only one"])]])
def test_anything_but_named_hands_is_refused(hands):
    with pytest.raises(InputError, match="names"):
        statistics(hands)
