import numpy as np
import pytest

from holdem_env import agents
from holdem_env.evaluation import gains
from holdem_env.evaluation.exploiters.response.responses import value_between
from holdem_env.evaluation.exploiters.response.rivers import draw_river
from holdem_env.evaluation.exploiters.response.starts import Start
from holdem_env.evaluation.exploiters.targets import load_target
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError

LIMPED = Start(0, (100, 100), (47, 22, 1, 28), (agents.CALL, agents.CHECK, agents.CHECK, agents.CHECK))


def targets(*names):
    return tuple(load_target(name, Game(stack=100), "test") for name in names)


def test_with_every_line_and_every_river_the_estimate_is_the_exact_difference(monkeypatch):
    monkeypatch.setattr(gains, "_RIVERS", 48)
    monkeypatch.setattr(gains, "_RARE", 1e-12)
    one, other = targets("always-call", "always-call"), targets("always-call", "tight-aggressive")
    hand, ranges = LIMPED.replay(one[0])
    exact = value_between(hand, ranges, *one) - value_between(hand, ranges, *other)
    estimate = gains._difference(LIMPED, one, other, np.random.default_rng(0)) * hand.pot
    assert estimate == pytest.approx(exact, abs=1e-3)
    assert abs(exact) > 1


def test_a_drawn_river_says_how_likely_a_river_is_and_how_the_pot_grows():
    class Halves(agents.Agent):
        def policy(self, views):
            moves = np.where(views.to_call[:, None] > 0, [agents.CALL, agents.FOLD], [agents.CHECK, 20])
            return moves, np.full(moves.shape, 0.5)

    river = draw_river(*targets(Halves()), LIMPED, seed=0)
    # Two checks have the chance 1/4, and a bet and a call, which double the pot, 3/8.
    assert (river.chance, river.growth) == pytest.approx((5 / 8, 1))
    assert (len(river.start.board), river.turn_pot) == (5, 40)


def test_only_a_searching_agent_has_a_gain():
    with pytest.raises(InputError, match=r"agents\.Search"):
        gains.search_gain("heads-up", "random")


@pytest.mark.long
def test_searching_gains_much_over_a_blueprint_that_only_calls():
    gain = gains.search_gain(agents.Search("always-call", effort=0.2), "loose-passive", spots=10)
    assert gain.bb_per_100 > gain.ci95
