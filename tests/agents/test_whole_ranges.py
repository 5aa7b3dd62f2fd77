import pickle

import numpy as np
import pytest

from holdem_env import Agent, Hand, Rules, Views, agents
from holdem_env.agents import CALL, CHECK, Network, range_policy
from holdem_env.agents.menus import masked_softmax, open_actions
from holdem_env.agents.turns import ask
from holdem_env.agents.whole_ranges import holdings_at
from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.encoding.alike import group_alike
from holdem_env.encoding.encoders import get_encoder
from holdem_env.ranges.holdings import HOLDINGS, RENAMED_CARDS
from holdem_env.support.errors import AgentError, InputError

BOARDS = ["AsKsQsJsTs", "2h7h9hKh2c", "9d8d7dAc9s", "KsKh7s7h2c", "Ac5d4h3s2c", "QdQcQhQs4d", "3s4sJdTd5s"]


def spots_on(board, variant="no-limit", seed=0):
    """Both seats' turns on every street, with and without a bet to call."""
    hand, hands = Hand(Rules(variant=variant), board=board, seed=seed), []
    while not hand.is_over:
        hands.append(hand.copy())
        hand.play("call" if hand.to_call else hand.min_raise_to)
    return Views.of(hands)


def random_network(widths, observation, activation="relu", variant="no-limit"):
    rng, inputs = np.random.default_rng(0), get_encoder(observation).space.low.size
    sizes = zip([inputs, *widths], [*widths, 9 if variant == "no-limit" else 3], strict=True)
    layers = [(rng.normal(size=(out, size)) * 2 / size**0.5, rng.normal(size=out)) for size, out in sizes]
    return Network(layers, observation=observation, activation=activation, variant=variant)


def one_by_one(agent, spot):
    """Each move's probability by holding, without any of the shortcuts."""
    holdings = holdings_at(spot)
    live = np.flatnonzero(~np.isin(holdings, spot.board).any(axis=1))
    views = spot.with_hole(holdings[live])
    if isinstance(agent, Network):
        moves = agent.actions.moves(views)
        shares = masked_softmax(agent.logits(agent.encoder.encode(views)), open_actions(moves))
    else:
        _, moves, shares = ask(agent, views)
    policy = {move: np.zeros(len(holdings)) for move in np.unique(moves[shares > 0]).tolist()}
    for move, by_holding in policy.items():
        by_holding[live] = (shares * (moves == move)).sum(axis=1)
    return policy


class BetsItsCards(Agent):
    """Has a size for each card, and names a check twice."""

    def policy(self, views):
        size = np.clip(views.min_raise_to + views.hole[:, 0], 0, views.max_raise_to)
        moves = np.stack([np.full(len(views), CALL), size, np.full(len(views), CALL)], axis=1)
        return moves, np.tile([0.25, 0.5, 0.25], (len(views), 1))


@pytest.mark.parametrize(
    ("make", "variant"),
    [
        (lambda: agents.load("heads-up-v1"), "no-limit"),
        (lambda: agents.load("tight-aggressive"), "no-limit"),
        (BetsItsCards, "no-limit"),
        (lambda: random_network([200, 7, 130], "vector"), "no-limit"),
        (lambda: random_network([12], "strength", variant="flop"), "flop"),
        (lambda: random_network([32], "strength", "tanh", variant="limit"), "limit"),
        (lambda: random_network([8], "planes", variant="flop"), "flop"),
        (lambda: random_network([32], "strength", variant="leduc"), "leduc"),
        (lambda: random_network([32], "compact", variant="kuhn"), "kuhn"),
    ],
)
def test_a_range_gets_the_answers_of_its_holdings(make, variant):
    agent, spots = make(), spots_on(None, variant, seed=3)
    policy = range_policy(agent, spots)
    for row in range(len(spots)):
        expected = one_by_one(agent, spots[row])
        assert sorted(policy.moves[row][policy.moves[row] != 0]) == list(expected)
        for move, by_holding in zip(policy.moves[row], policy.probabilities[row], strict=True):
            assert np.abs(by_holding - expected.get(move, 0)).max() < 2e-5


@pytest.mark.parametrize("board", [*BOARDS, *range(25)])
def test_holdings_in_a_group_encode_alike(board):
    encoder = get_encoder("strength")
    spots = spots_on(board) if isinstance(board, str) else spots_on(None, seed=board)
    for row in (0, 3, 5, 7):
        groups, firsts = group_alike(encoder, [card for card in spots.board[row] if card >= 0], HOLDINGS)
        observed = encoder.encode(spots[row].with_hole(HOLDINGS[groups >= 0]))
        assert (observed == encoder.encode(spots[row].with_hole(HOLDINGS[firsts]))[groups[groups >= 0]]).all()
        assert len(firsts) < 0.7 * len(observed)


@pytest.mark.parametrize("board", BOARDS)
def test_strength_is_blind_to_suits(board):
    encoder, spots = get_encoder("strength"), spots_on(board)
    holes = HOLDINGS[~np.isin(HOLDINGS, parse_cards(board)).any(axis=1)]
    for renamed in RENAMED_CARDS[[9, 23]]:
        twins = spots_on(format_cards(renamed[parse_cards(board)].tolist()))
        for row in (0, 3, 5, 7):
            observed = encoder.encode(spots[row].with_hole(holes))
            assert (observed == encoder.encode(twins[row].with_hole(renamed[holes]))).all()


def test_a_function_is_asked_once_about_holdings_that_encode_alike():
    asked = []

    def uniform(observations, masks):
        asked.append(len(observations))
        return masks / masks.sum(axis=1, keepdims=True)

    for observation in ("strength", "vector"):
        range_policy(agents.from_function(uniform, observation=observation), Views.of(Hand()))
    assert asked == [169, 1326]


def test_a_network_with_a_policy_of_its_own_is_not_taken_to_be_blind():
    class LovesSpades(Network):
        def policy(self, views):
            return np.where(views.hole[:, 0] % 4 == 3, views.max_raise_to, CALL), None

    agent = LovesSpades(random_network([8], "strength").layers, observation="strength")
    policy = range_policy(agent, Views.of(Hand()))
    assert (policy.probabilities[0, policy.moves[0] == 1000] == (HOLDINGS[:, 0] % 4 == 3)).all()


def test_many_holdings_at_each_spot_get_the_plain_networks_answers():
    agent, spots = agents.load("heads-up-v1"), spots_on("2c2d3c3d4c")
    rng = np.random.default_rng(0)
    views = spots[rng.integers(len(spots), size=600)].with_hole(rng.choice(HOLDINGS[HOLDINGS[:, 1] > 8], 600))
    moves, shares = agent.policy(views)
    plain = masked_softmax(agent.logits(agent.encoder.encode(views)), open_actions(moves))
    assert np.abs(shares - plain).max() < 2e-5


@pytest.mark.parametrize("observation", ["strength", "vector"])
def test_views_of_many_tables_share_only_what_they_have_in_common(observation):
    agent, rng = random_network([40, 20], observation), np.random.default_rng(0)
    hands = [
        Hand(Rules(num_players=3, showdown="choose"), board="2c2d3c3d4c", seed=seed) for seed in range(60)
    ]
    for hand in hands:
        for _ in range(rng.integers(14)):
            if not hand.at_showdown:
                hand.play("call")
    spots = Views.of(hands)
    views = spots[rng.integers(len(spots), size=3000)].with_hole(
        rng.choice(HOLDINGS[HOLDINGS[:, 1] > 8], 3000)
    )
    alone = np.concatenate([agent.policy(views[start : start + 15])[1] for start in range(0, 3000, 15)])
    assert spots.at_showdown.any()
    assert np.abs(agent.policy(views)[1] - alone).max() < 2e-5


def test_a_batch_follows_changes_to_the_layers():
    agent, observations = random_network([8], "vector"), np.ones((50, 320))
    before = agent.logits(observations)
    _, bias = agent.layers[-1]
    for change in (1, 2):
        bias += 1
        assert agent.logits(observations) == pytest.approx(before + change, abs=1e-4)
    agent.layers = [(np.zeros((9, 320), np.float32), np.zeros(9, np.float32))]
    assert not pickle.loads(pickle.dumps(agent)).logits(observations).any()
    assert not agent.logits(observations).any()


def test_what_has_no_policy_for_a_range_is_refused():
    class Checks(Agent):
        def policy(self, views):
            return np.full(len(views), CHECK), None

    with pytest.raises(AgentError, match="'check', which is not legal"):
        range_policy(Checks(), Views.of(Hand()))
    with pytest.raises(InputError, match="view 0 is not due"):
        range_policy("random", Views.of(Hand(), seat=1))
    with pytest.raises(InputError, match="same variant"):
        range_policy("random", Views.of([Hand(), Hand(Rules(variant="kuhn"))]))
    Checks.stateful = True
    with pytest.raises(InputError, match="has memory"):
        range_policy(Checks(), Views.of(Hand()))
