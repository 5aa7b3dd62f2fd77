import itertools
import pickle

import gymnasium
import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules, Views, agents
from holdem_env.agents import Network, Towers, range_policy
from holdem_env.agents.towers import tower_widths
from holdem_env.encoding.tower_inputs import CARD_INPUTS, SPOT_INPUTS
from holdem_env.evaluation import fold_chances
from holdem_env.ranges.holdings import HOLDINGS

LINE = ["raise 50", "call", "check", "raise 60", "call", "check", "check", "raise 90"]


def random_layers(spot=(32,), cards=(16, 48), features=16):
    rng = np.random.default_rng(0)
    shapes = [
        (b, a) for widths in tower_widths(spot, cards, features, 9) for a, b in itertools.pairwise(widths)
    ]
    return [(rng.normal(size=shape) / shape[1] ** 0.5, rng.normal(size=shape[0]) / 4) for shape in shapes * 4]


@pytest.fixture(scope="module")
def towers():
    return Towers(random_layers(), 2)


def spots():
    """A hand at each of its decisions, on all four streets."""
    hand, found = Hand(seed=5), []
    for move in LINE:
        found.append(hand.copy())
        hand.play(move)
    return [*found, hand]


def climb(layers, inputs):
    for weight, bias in layers[:-1]:
        inputs = np.maximum(weight @ inputs + bias, 0)
    return layers[-1][0] @ inputs + layers[-1][1]


def test_the_logits_are_the_product_of_the_two_towers_of_the_street(towers):
    views, (spot, cards) = Views.of(spots()), towers.by_street()
    observations = towers.encoder.encode(views)
    expected = [
        climb(spot[street], seen[SPOT_INPUTS]).reshape(9, 16) @ climb(cards[street], seen[CARD_INPUTS])
        for street, seen in zip(views.street, observations, strict=True)
    ]
    assert set(views.street) == {0, 1, 2, 3}
    np.testing.assert_allclose(towers.logits(observations), expected, atol=1e-5)


def test_the_spot_tower_sees_no_hole_card_and_the_card_tower_no_bet(towers):
    hand = spots()[-1]
    live = HOLDINGS[~np.isin(HOLDINGS, Views.of(hand).board).any(axis=1)]
    seen = towers.encoder.encode(Views.of(hand).with_hole(live))
    assert (seen[:, SPOT_INPUTS] == seen[0, SPOT_INPUTS]).all()
    other = spots()[-2]
    other.play("all-in")
    np.testing.assert_array_equal(*towers.encoder.encode(Views.of([hand, other]))[:, CARD_INPUTS])


def test_a_range_a_batch_and_a_single_hand_get_the_same_answers(towers):
    for hand in spots():
        spot = Views.of(hand)
        live = np.flatnonzero(~np.isin(HOLDINGS, spot.board).any(axis=1))
        moves, split = towers.policy(spot.with_hole(HOLDINGS[live]))
        np.testing.assert_allclose(
            split[::7], towers.policy(spot.with_hole(HOLDINGS[live[::7]]))[1], atol=1e-5
        )
        whole = range_policy(towers, spot)
        for move, shares in zip(whole.moves[0], whole.probabilities[0], strict=True):
            np.testing.assert_allclose(shares[live], (split * (moves == move)).sum(axis=1), atol=1e-5)


def test_it_makes_no_dominated_fold_in_a_batch_or_at_one_table():
    layers = random_layers()
    for street in range(4):  # Both towers now say to fold.
        layers[5 * street + 1][1][0] = layers[5 * street + 4][1][0] = 6
    folder = Towers(layers, 2)
    assert all(kind.worst == 0 for kind in fold_chances(folder, spots=20).values())
    rng = np.random.default_rng(0)
    for hole, folds in (("AsAh", False), ("KsKh", True)):
        assert (agents.choose_move(folder, Hand(hole=[hole, None]), rng) == "fold") == folds


def test_as_the_opponent_at_one_table_it_plays_as_when_it_is_asked(towers):
    class Asked(Towers):
        def policy(self, views):
            return super().policy(views)

    def hands(opponent):
        env = gymnasium.make("holdem_env:Holdem-v0", opponents=opponent)
        for seed in range(40):
            env.reset(seed=seed)
            while not env.step(1)[2]:
                pass
            yield env.unwrapped.hand.history

    assert list(hands(towers)) == list(hands(Asked(towers.layers, 2)))


def test_it_is_saved_loaded_and_pickled_whole(towers, tmp_path):
    towers.save(tmp_path / "towers.safetensors")
    views = Views.of(spots())
    path = tmp_path / "towers.safetensors"
    for copy in (agents.load(path), Network.load(path), pickle.loads(pickle.dumps(towers))):
        assert isinstance(copy, Towers)
        np.testing.assert_array_equal(copy.policy(views)[1], towers.policy(views)[1])


def test_it_exports_as_onnx(towers, tmp_path):
    pytest.importorskip("onnxruntime")
    towers.save(tmp_path / "towers.onnx")
    exported = agents.load(tmp_path / "towers.onnx")
    for hands in (spots(), spots()[-1:]):
        views = Views.of(hands)
        np.testing.assert_allclose(exported.policy(views)[1], towers.policy(views)[1], atol=1e-5)


def test_it_plays_at_a_full_table(towers):
    assert sum(towers.strategy(Hand(Rules(num_players=10))).values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("layers", "spot_layers", "keywords", "message"),
    [
        (random_layers()[:-1], 2, {}, "not two towers"),
        (random_layers(), 3, {}, "not two towers"),
        (random_layers(), 5, {}, "not two towers"),
        ([], 2, {}, "not two towers"),
        (random_layers(spot=(20,)), 2, {}, "multiples of 16"),
        (random_layers(), 2, {"actions": "push-fold"}, "2 actions"),
        (random_layers(), 2, {"observation": "vector"}, "observe 'strength'"),
        (random_layers(), "two", {}, "spot_layers"),
    ],
)
def test_layers_that_do_not_fit_are_refused(layers, spot_layers, keywords, message):
    with pytest.raises(InputError, match=message):
        Towers(layers, spot_layers, **keywords)
