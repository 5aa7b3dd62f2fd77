import json

import pytest
from typer.testing import CliRunner

from holdem_env import Hand, Rules, Subgame, agents
from holdem_env.cli.app import app
from holdem_env.evaluation import Interrupted, evaluate, review
from holdem_env.evaluation.reviewing.pricing import Pricer
from holdem_env.history import replay, replay_text, to_phh
from holdem_env.solving import solve
from holdem_env.support.errors import InputError

BOARD, TO_THE_RIVER = "KsQsJs4d2c", "call, check, check, check, check, check, "


def phh(moves, hole=("AsTs", "7c3d"), **rules):
    hand = Hand(Rules(num_players=len(hole), **rules), hole=list(hole), board=BOARD)
    for move in moves.split(", "):
        hand.play(move)
    return to_phh(hand, players=["Ann", "Bo", "Cy"][: len(hole)])


def rivers(text, **options):
    return review(replay_text(text), **{"from_street": "river", "reference": "always-call"} | options)


def test_folding_the_nuts_costs_the_pot():
    result = rivers(phh(TO_THE_RIVER + "all-in, fold", stack=200), player="Ann")
    (fold,) = result.decisions
    assert (fold.move, fold.best, fold.line, fold.hole) == ("fold", "call", ["raise 180"], "AsTs")
    assert fold.cost_bb == pytest.approx(fold.pot_bb) == 11
    assert (result.players[0].cost_bb, result.players[0].ci95) == (fold.cost_bb, None)
    assert result.skipped == {"before the river": 3}


def test_a_holding_that_the_reference_never_has_and_a_size_of_no_menu():
    moves = "raise 47, call, check, check, check, check, raise 33, raise 171, call"
    bet, _, call = rivers(phh(moves), reference="always-fold").decisions
    assert bet.move == "raise 33"
    assert "raise 33" in bet.values_bb
    assert call.best == "fold" or call.cost_bb > 0
    assert -138 / 20 <= call.values_bb["call"] < -6  # Seven high beats next to nothing.


def test_a_larger_table_with_an_odd_pot_and_unequal_stacks():
    moves = "call, fold, check, check, check, check, check, all-in, fold"
    text = phh(moves, ("AsTs", "8h8d", "7c3d"), stack=[100, 500, 900], small_blind=5, big_blind=10)
    shove, fold = rivers(text).decisions
    assert (shove.player, shove.move) == ("Cy", "raise 890")
    assert fold.cost_bb == pytest.approx((25 + 90) / 10)  # Only what Ann could match is at stake.


def test_what_cannot_be_priced_is_counted():
    (hand,) = replay_text(phh(TO_THE_RIVER + "all-in, fold", stack=200))
    three = phh(", ".join(["call", "call"] + ["check"] * 10), ("AsTs", "8h8d", "7c3d"))
    hands = [*replay_text(hand.to_phh(seat=0)), *replay_text(three), *replay_text("variant = 'PO'")]
    result = review(hands, from_street="river", reference="always-call")
    assert result.skipped == {
        "before the river": 15,
        "more than two players began the street": 3,
        "the player's cards are hidden": 1,
    }
    assert (len(result.decisions), result.hands, len(result.unread)) == (1, 2, 1)
    assert "hidden cards" in result.warnings[0]
    assert "'always-call'" in result.assumes[0]


def test_the_solvers_own_play_costs_about_nothing(tmp_path):
    subgame = Subgame(board="KsTh7s4d2c", pot=200, stack=300, ranges=["22+,A2s+,QJ", "66+,AT+,KJ+,J9s"])
    agent, path = solve(subgame, until=0.01).agent, tmp_path / "hands.phhs"
    evaluate([agent, agent], hands=60, seed=0, estimator="raw", subgame=subgame, record=path)
    result = review([*replay(path)][::2], reference=agent, subgame=subgame, until=0.05)
    assert len(result.decisions) >= 60
    assert sum(one.cost_bb for one in result.decisions) / len(result.decisions) < 0.001 * 10  # of the pot
    assert all(own.hands == 30 and 0 < own.ci95 < 2 for own in result.players)
    assert max(max(one.values_bb.values()) - min(one.values_bb.values()) for one in result.decisions) > 5


def test_ctrl_c_keeps_the_hands_that_are_done(monkeypatch):
    price, calls = Pricer.price, []

    def stopping(self, hand):
        calls.append(hand)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return price(self, hand)

    monkeypatch.setattr(Pricer, "price", stopping)
    hands = [*replay_text(phh(TO_THE_RIVER + "all-in, fold", stack=200))] * 3
    with pytest.raises(Interrupted) as stop:
        review(hands, from_street="river")
    assert (stop.value.result.hands, len(stop.value.result.decisions)) == (1, 2)


def test_bad_input(tmp_path):
    text = phh("fold")
    for options, message in [
        ({"player": "Anne"}, "most active are 'Bo', 'Ann'"),
        ({"from_street": "flop"}, "flop"),
        ({"until": 0}, "float32"),
    ]:
        with pytest.raises(InputError, match=message):
            rivers(text, **options)
    with pytest.raises(InputError, match=r"no hand to review.*missing"):
        review(tmp_path / "missing.phh")


def test_the_command_with_its_default_flags(tmp_path):
    path = tmp_path / "hand.phh"
    path.write_text(phh("call, check, check, check, all-in, fold", stack=100))
    lines = CliRunner().invoke(app, ["review", str(path), "--json"]).stdout.splitlines()
    fold = json.loads(lines[1])
    assert (fold["source"], fold["move"], fold["cost_bb"]) == (str(path), "fold", pytest.approx(6))
    assert fold["versions"]["game"] == "holdem_no_limit_v0"
    text = CliRunner().invoke(app, ["review", str(path), "--player", "Ann"]).stdout
    assert "6.00 bb" in text
    assert "fold (best: call)" in text
    assert f"{agents.load('heads-up').name!r} would have" in text


@pytest.mark.long
@pytest.mark.parametrize("folder", ["live", "limit", "online"])
def test_real_hands(shared, folder):
    result = review(shared / "hands" / folder, from_street="river")
    assert result.decisions
    assert not any(reason.startswith("not solved") for reason in result.skipped)
