import hashlib
import warnings

import gymnasium
import numpy as np
import pytest

from holdem_env import Hand, Rules, Tables, agents
from holdem_env.agents.shipped import NEWEST, SHIPPED, TRAINED
from holdem_env.encoding.views import Views
from holdem_env.evaluation import evaluate, fold_chances
from holdem_env.wrappers.sb3 import HoldemVecEnv

SEATS = {name: 6 if name.startswith("six-max") else 2 for name in TRAINED}
# What each agent does on average over the spots of `seeded_spots`. A change of engine or encoding moves it.
MEAN_STRATEGY = {
    "heads-up-v1": [0.0942, 0.538, 0.0633, 0.0352, 0.0758, 0.0728, 0.0588, 0.0444, 0.0174],
    "six-max-v1": [0.4487, 0.4218, 0.05, 0.0165, 0.0021, 0.0027, 0.0021, 0.0053, 0.0508],
    "heads-up-v2": [0.0977, 0.495, 0.0918, 0.0631, 0.1439, 0.0664, 0.017, 0.0112, 0.0139],
    "six-max-v2": [0.529, 0.3114, 0.0323, 0.0195, 0.0099, 0.0084, 0.0028, 0.0001, 0.0866],
}
DIGESTS = {
    "heads-up-v1": "c635bb4b67aa78e2143c5320b14e6e34c63dc5789f58460af455152d61df6287",
    "six-max-v1": "5241a030965d41df172f7454a8443c9d58e28ba9f10775f3eef65e0d616858cc",
    "heads-up-v2": "f5adcebd7ccfdbf34c15213afd58391f4262cb24738c6cc226771c934f6c29fe",
    "six-max-v2": "175753ee51431011b2295c97b833a46e246d3ec229aeabdaec05843f72cbe66c",
}


@pytest.mark.parametrize("name", TRAINED)
def test_published_weights_never_change(name):
    assert hashlib.sha256((SHIPPED / f"{name}.safetensors").read_bytes()).hexdigest() == DIGESTS[name]


@pytest.mark.parametrize("name", NEWEST)
def test_a_name_without_a_version_is_the_newest_and_results_say_which(name):
    newest = max(version for version in TRAINED if version.startswith(name))
    result = evaluate([name, "always-call"], hands=200, seed=0, estimator="all-in")
    assert agents.load(name).name == result.agents[0].name == newest


def seeded_spots(players):
    """Mostly calls, so that the spots reach every street."""
    tables, rng = Tables(600, num_players=players), np.random.default_rng(0)
    tables.reset(seed=0)
    for _ in range(4 * players - 1):
        tables.step(np.where(rng.random(600) < 0.8, 1, tables.sample_actions()))
    return tables.views()


@pytest.mark.parametrize(("name", "players"), SEATS.items())
def test_it_plays_as_it_did_when_it_was_measured(name, players):
    strategy = agents.load(name).policy(seeded_spots(players))[1].mean(axis=0)
    assert strategy == pytest.approx(MEAN_STRATEGY[name], abs=2e-4)


@pytest.mark.parametrize(("name", "players"), SEATS.items())
@pytest.mark.parametrize("opponent", ["loose-passive", "random"])
def test_it_beats_a_baseline(name, players, opponent):
    own = evaluate([name, opponent], num_players=players, hands=6000, seed=0, estimator="aivat-light").agents[
        0
    ]
    assert own.bb_per_100 > own.ci95


@pytest.mark.parametrize("name", TRAINED)
def test_it_calls_an_all_in_with_aces_and_folds_junk(name):
    assert (SHIPPED / f"{name}.safetensors").stat().st_size <= 5_000_000
    for cards, move in (("AsAh", "call"), ("7c2d", "fold")):
        hand = Hand(hole=[None, cards])
        hand.play("all-in")
        assert agents.load(name).strategy(hand)[move] > 0.95


@pytest.mark.parametrize("name", ["heads-up-v2", "six-max-v2", "heads-up-search"])
def test_it_never_folds_a_hand_that_cannot_lose(name):
    for board in ("AsKsQsJsTs", "AsKdQhJcTs", "AsAdAhAcKs"):
        hand = Hand.from_street("river", pot=200, stack=900, board=board, hole=["3c2d", "3d2c"])
        hand.play("all-in")
        assert agents.load(name).strategy(hand).get("fold", 0) == 0
    if name in SEATS:
        assert all(kind.worst == 0 for kind in fold_chances(name, 200, 0, SEATS[name]).values())


def test_six_max_opens_as_charts_do_and_hardly_limps():
    hand = Hand(Rules(num_players=6, stack=2000), seed=0)
    for chart in (0.176, 0.214, 0.278, 0.435):
        (moves,), (chances,) = agents.range_policy(agents.load("six-max-v2"), Views.of(hand))
        assert chances[moves > 0].sum(axis=0).mean() == pytest.approx(chart, abs=0.05)
        assert chances[moves == agents.CALL].mean() < 0.02
        hand.play("fold")


@pytest.mark.parametrize("name", TRAINED)
def test_it_is_an_opponent_whatever_the_learner_sees_and_does(name):
    settings = {"opponents": name, "observation": "planes", "actions": "push-fold"}
    single = gymnasium.make("Holdem-v0", **settings)
    single.reset(seed=0)
    assert single.step(1)[2]
    for batch in (gymnasium.make_vec("Holdem-v0", 64, **settings), HoldemVecEnv(64, **settings)):
        batch.reset()
        assert batch.step(np.ones(64, int))[2].all()


@pytest.mark.parametrize(
    ("name", "rules"), [("heads-up-v1", Rules(num_players=5)), ("six-max-v1", Rules(stack=10**6))]
)
def test_at_a_strange_table_it_plays_legally_and_warns_once(name, rules):
    agent = agents.load(name)
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        for seed in range(10):
            hand = Hand(rules, seed=seed)
            while not hand.is_over:
                hand.play(agents.choose_move(agent, hand, seed))
    assert len(said) == 1
    assert "was trained for" in str(said[0].message)
