import warnings

import numpy as np
import pytest

from holdem_env import Agent, Hand, InputError, Rules, Tables, equity
from holdem_env.agents import ALL_IN, FOLD, load
from holdem_env.agents.turns import ask, sample_columns
from holdem_env.core.cards import parse_cards
from holdem_env.evaluation.exploiters.exact import exact_exploitability, exact_value
from holdem_env.ranges import matchups
from holdem_env.ranges.holdings import HOLDING_OF, HOLDINGS


class PushesSpades(Agent):
    """Depends on suits, and on the order of its cards."""

    def policy(self, views):
        goes = np.where(views.hole[:, 0] % 4 == 3, 0.9, 0.2)
        stay = np.where(views.max_raise_to > 0, ALL_IN, -2)
        return np.column_stack([np.full(len(views), FOLD), stay]), np.column_stack([1 - goes, goes])


class Samples(Agent):
    def __init__(self, share):
        self.share, self.rng = share, np.random.default_rng(0)

    def policy(self, views):
        return np.where(self.rng.random(len(views)) < self.share, ALL_IN, FOLD), None


class Remembers(PushesSpades):
    stateful = True


def holding(text):
    return HOLDING_OF[tuple(parse_cards(text))]


@pytest.mark.parametrize(
    ("one", "other", "wins", "losses"),
    [
        ("AsAh", "KdKc", 1_388_072, 317_694),
        ("AsAh", "KsKh", 1_410_336, 292_660),
        ("AsKs", "QhQd", 787_966, 917_606),
    ],
)
def test_the_table_has_the_known_counts(one, other, wins, losses):
    assert matchups.wins()[holding(one), holding(other)] == wins
    assert matchups.wins()[holding(other), holding(one)] == losses


def test_shares_agree_with_equity_whatever_the_suits():
    for one, other in [("7d2h", "7h3d"), ("Tc9c", "Jc8d"), ("5s5d", "Ad5h")]:
        assert matchups.pot_shares(holding(one))[holding(other)] == pytest.approx(equity([one, other])[0])


@pytest.mark.parametrize("rows", [[0], pytest.param(list(range(169)), marks=pytest.mark.long)])
def test_the_script_makes_the_shipped_table(rows):
    assert (matchups.count_wins(rows) == np.load(matchups.TABLE_FILE)[rows]).all()


@pytest.mark.parametrize(
    ("stack", "value", "pushes", "calls"),
    [(5, 0.056, 71, 62), (10, -0.045, 58, 37), (15, -0.127, 46, 29), (20, -0.183, 40, 22)],
)
def test_the_known_equilibria(stack, value, pushes, calls):
    result = exact_value("push-fold-nash", "push-fold-nash", stack=20 * stack)
    assert result.as_small_blind / 100 == pytest.approx(value, abs=0.001)
    assert result.bb_per_100 == pytest.approx(0, abs=1e-9)
    tables = Tables(1, stack=20 * stack, actions="push-fold")
    tables.reset(seed=0)
    for share in (pushes, calls):
        goes = load("push-fold-nash").policy(tables.views().with_hole(HOLDINGS))[1][:, 1]
        assert 100 * goes.mean() == pytest.approx(share, abs=1.5)
        tables.step([1])


@pytest.mark.parametrize(
    "stacks", [[*range(40, 401, 40), 147], pytest.param(range(40, 401), marks=pytest.mark.long)]
)
def test_nash_cannot_be_exploited_at_any_stack(stacks):
    for stack in stacks:
        assert -1e-9 < exact_exploitability("push-fold-nash", stack=stack).bb_per_100 < 0.001


@pytest.mark.parametrize(
    "rules",
    [
        {"stack": 200, "ante": 3},
        {"stack": 200, "big_blind_ante": 15},
        {"stack": 300, "small_blind": 4, "big_blind": 30},
        {"stack": 200, "small_blind": 20},
        {"stack": [130, 900]},
        {"stack": [15, 900]},
        {"stack": [7, 30], "big_blind_ante": 20},
        {"stack": 10**12, "small_blind": 3 * 10**10, "big_blind": 7 * 10**10},
    ],
)
def test_nash_is_solved_for_the_tables_blinds_and_antes(rules):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert -1e-9 < exact_exploitability("push-fold-nash", **rules).bb_per_100 < 0.005


def test_a_best_response_to_all_in_by_hand():
    # It is always called and always pushed at, so each holding goes in when that beats giving up its blind.
    showdown = 10 * (2 * matchups.pot_shares(np.arange(1326)).sum(axis=1) / 1225 - 1)
    result = exact_exploitability("all-in", stack=200)
    assert result.as_small_blind == pytest.approx(100 * np.maximum(showdown, -0.5).mean())
    assert result.as_big_blind == pytest.approx(100 * np.maximum(showdown, -1).mean())
    assert result.ci95 == 0


def test_a_value_agrees_with_real_hands():
    agents, rng = (load("push-fold-nash"), PushesSpades()), np.random.default_rng(0)
    rules = {"stack": 120, "ante": 2}
    tables, won = Tables(8192, **rules), []
    turn = tables.reset(seed=0)
    for _ in range(40):
        moves = np.zeros(len(tables), np.int64)
        for seat, agent in enumerate(agents):
            answer = ask(agent, tables.views(turn.seat == seat))
            columns = sample_columns(answer.probabilities, rng.random(len(answer.moves)))
            moves[turn.seat == seat] = answer.moves[np.arange(len(columns)), columns]
        turn = tables.play(moves)
        won.append(100 * turn.rewards[turn.hand_over, 0])
    won, value = np.concatenate(won), exact_value(*agents, **rules).bb_per_100
    assert won.mean() == pytest.approx(value, abs=3.5 * won.std() / len(won) ** 0.5)
    assert 10 < value < exact_exploitability(agents[1], **rules).bb_per_100


def test_an_agent_without_probabilities_is_judged_only_if_it_is_sure():
    assert exact_exploitability(Samples(1), stack=200) == exact_exploitability("all-in", stack=200)
    with pytest.raises(InputError, match="no probabilities"):
        exact_exploitability(Samples(0.5))


@pytest.mark.parametrize(
    ("agent", "settings", "reason"),
    [
        ("always-call", {}, "'always-call' may choose 'call'.*'fold' and 'raise 1000'"),
        ("random", {}, "agents that play push/fold"),
        (Remembers(), {}, "memory"),
        ("all-in", {"num_players": 3}, "two players, not 3"),
        ("all-in", {"episode": "match"}, "single hands"),
        ("all-in", {"stack_range": (100, 200)}, "fixed stacks"),
        ("all-in", {"showdown": "choose"}, "showdown"),
        ("all-in", {"stak": 100}, "Did you mean 'stack'"),
    ],
)
def test_what_does_not_apply_is_refused(agent, settings, reason):
    with pytest.raises(InputError, match=reason):
        exact_exploitability(agent, **settings)


def test_nash_answers_a_limp_or_a_small_raise_and_warns_once():
    agent = load("push-fold-nash")

    def reply(cards, move):
        hand = Hand(Rules(stack=200), hole=[None, cards])
        hand.play(move)
        return agent.strategy(hand)

    with pytest.warns(UserWarning, match="solved for two players") as caught:
        replies = [reply(cards, move) for move in ("call", "raise 50") for cards in ("AsAh", "7c2d")]
    assert replies == [{"raise 200": 1}, {"check": 1}, {"raise 200": 1}, {"fold": 1}]
    assert len(caught) == 1


@pytest.mark.filterwarnings("ignore:push-fold-nash")
@pytest.mark.parametrize("players", [2, 3, 9])
def test_nash_is_legal_anywhere(players):
    tables = Tables(
        32,
        num_players=players,
        stack=[300, 15, 80][: min(players, 3)] * max(players // 3, 1),
        showdown="choose",
    )
    turn, agent = tables.reset(seed=0), load("push-fold-nash")
    for _ in range(40):
        answer = ask(agent, tables.views(~turn.forced))
        assert answer.moves[answer.probabilities > 0].all()
        turn = tables.step(tables.sample_actions())
