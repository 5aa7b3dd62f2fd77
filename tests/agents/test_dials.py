import pickle
import re

import gymnasium
import numpy as np
import pytest

from holdem_env import Agent, Hand, InputError, Rules, Views
from holdem_env.agents import CALL, load, styled
from holdem_env.agents.turns import ask
from holdem_env.encoding import get_encoder
from holdem_env.evaluation import evaluate

STRENGTH = get_encoder("strength")
EXTREMES = [
    styled(looseness=0, aggression=0, bluffs=0, stickiness=0, bet_size=0.1),
    styled(looseness=1, aggression=1, bluffs=1, stickiness=1, bet_size=3),
    styled(looseness=1, aggression=1, bluffs=1, stickiness=0),
]


class Watched(Agent):
    """Checks every answer of an agent, and notes its first bets after the flop."""

    def __init__(self, agent):
        self.agent, self.weak_bets, self.sizes = agent, [], []

    def policy(self, views):
        moves, probabilities = self.agent.policy(views)
        assert probabilities.min() >= 0
        assert np.allclose(probabilities.sum(axis=1), 1)
        assert ask(self.agent, views).moves[probabilities > 0].all()
        may_bet = (views.street > 0) & (views.to_call == 0) & (views.max_raise_to > 0)
        is_weak = STRENGTH.encode(views)[:, STRENGTH.slices["rank"].start] < 0.3
        self.weak_bets += probabilities[may_bet & is_weak, 2].tolist()
        self.sizes += (moves[:, 2] / np.maximum(views.pot, 1))[may_bet].tolist()
        return moves, probabilities


def figures(**dials):
    agent = Watched(styled(**dials))
    result = evaluate([agent, "styled"], hands=3000, seed=0, estimator="raw", details=True)
    own = {"weak_bets": np.mean(agent.weak_bets), "size": np.median(agent.sizes)}
    return vars(result.agents[0].statistics) | own


@pytest.mark.parametrize(
    ("dial", "figure"), [("looseness", "vpip"), ("bluffs", "weak_bets"), ("bet_size", "size")]
)
@pytest.mark.parametrize("value", [0.25, 0.5, 0.9])
def test_a_dial_is_about_the_figure_that_it_names(dial, figure, value):
    assert figures(**{dial: value})[figure] == pytest.approx(value, abs=0.06)


@pytest.mark.parametrize(
    ("dial", "names"), [("aggression", ["aggression", "preflop_raise"]), ("stickiness", ["went_to_showdown"])]
)
def test_a_dial_raises_its_figures_and_leaves_vpip(dial, names):
    low, middle, high = (figures(**{dial: value}) for value in (0.1, 0.5, 0.9))
    for name in names:
        assert low[name] + 0.04 < middle[name] < high[name] - 0.04
    assert high["vpip"] == pytest.approx(low["vpip"], abs=0.06)


@pytest.mark.parametrize(
    "game",
    [
        dict(num_players=10, stack_range=(20, 6000)),
        dict(num_players=3, stack=40, ante=10),
        dict(num_players=3, showdown="choose"),
        dict(num_players=4, variant="limit"),
        dict(variant="flop"),
        dict(variant="leduc"),
        dict(variant="kuhn"),
        dict(subgame="turn"),
    ],
    ids=str,
)
def test_every_answer_is_legal_and_sums_to_one(game):
    for agent in [*EXTREMES, styled()]:
        result = evaluate([Watched(agent), "random"], hands=300, seed=0, estimator="raw", **game)
        assert result.agents[0].decisions > 100


@pytest.mark.parametrize("variant", ["no-limit", "limit", "flop", "leduc", "kuhn"])
@pytest.mark.parametrize("opponent", ["random", "always-call", "all-in"])
def test_the_default_style_beats_those_that_ignore_their_cards(variant, opponent):
    result = evaluate(["styled", opponent], hands=20_000, seed=0, estimator="raw", variant=variant).agents[0]
    assert result.bb_per_100 > result.ci95


@pytest.mark.parametrize("agent", EXTREMES, ids=str)
def test_no_style_folds_aces_or_the_nuts_and_each_shows(agent):
    hand = Hand(hole=[None, "AsAh"])
    hand.play("all-in")
    assert agent.strategy(hand) == {"call": 1}
    hand = Hand(Rules(showdown="choose"), hole=["AsKs", "7c2d"], board="QsJsTs3h4h")
    for move in ["call", *["check"] * 5, "raise 100"]:
        hand.play(move)
    assert "fold" not in agent.strategy(hand)
    hand.play("call")
    assert agent.strategy(hand) == {"show": 1}


def test_it_answers_views_that_have_no_turn():
    hand = Hand()
    for seat in range(2):
        assert styled().policy(Views.of(hand, seat))[1].sum() == pytest.approx(1)
    hand.play("fold")
    moves, probabilities = styled().policy(Views.of(hand, 1))
    assert moves[probabilities > 0].tolist() == [CALL]


def test_one_table_plays_it_as_a_batch_does():
    def rewards(opponent):
        env = gymnasium.make("holdem_env:Holdem-v0", opponents=opponent, episode="series")
        env.reset(seed=3)
        return [env.step(1)[1] for _ in range(150)]

    assert rewards(styled(bluffs=0.5)) == rewards(Watched(styled(bluffs=0.5)))


def test_a_name_or_a_pickle_gives_the_same_player():
    agent = styled(looseness=1 / 3, bluffs=0, bet_size=np.float32(2))
    assert load(agent.name).dials == pickle.loads(pickle.dumps(agent)).dials == agent.dials
    assert load("styled(looseness=0.7, bluffs=0)").dials == styled(looseness=0.7, bluffs=0).dials
    assert load("styled").dials == styled().dials == type(agent.dials)()
    assert load("styled:bluffs=0, looseness=.7").dials == styled(looseness=0.7, bluffs=0).dials


def test_the_command_takes_its_name(holdem):
    status, printed, _ = holdem("eval", "styled:looseness=0.7,bluffs=0", "held-out:seed=2", "--hands", "200")
    assert status == 0
    assert "held-out:seed=2" in printed


def test_a_run_folder_keeps_a_name_that_styles_also_use(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "population").mkdir()
    with pytest.raises(InputError, match="The folder 'population' holds no"):
        load("population")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("styled:looseness=40", "looseness must be a number from 0 to 1, not 40"),
        ("styled:bluffs=nan", "not nan"),
        ("styled:bet_size=0", "from 0.1 to 3"),
        ("styled:loseness=0.4", "Did you mean 'looseness'"),
        ("styled:0.4", "Choose from: looseness, aggression"),
        ("styled:bluffs=20%", "as in styled:bluffs=0.2, not '20%'"),
        ("styled:bluffs=0,bluffs=1", "gives bluffs twice"),
        ("population:size=2.5", "size must be a whole number"),
        ("styld", "Did you mean 'styled'"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(name)
