import collections
import tracemalloc

import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules, Views
from holdem_env.agents import CALL, FOLD, Agent, load
from holdem_env.core.table import KEPT_MOVES
from holdem_env.evaluation import Interrupted, evaluate, exact_value
from holdem_env.evaluation.luck.estimators import ESTIMATORS
from holdem_env.evaluation.stats.intervals import Rate
from holdem_env.history import replay
from holdem_env.support.errors import AgentError
from tests.evaluation.players import Bettor, Diarist, Fixed, Secretive, ctrl_c_in_numba, overbettor, tiring


def figures(result):
    return [(agent.bb_per_100, agent.ci95) for agent in result.agents]


def test_all_in_takes_the_blinds_of_always_fold():
    assert figures(evaluate(["all-in", "always-fold"], hands=200)) == [(75, 0), (-75, 0)]


def test_the_last_agent_fills_the_table_and_is_scored_per_seat():
    result = evaluate(["all-in", "always-fold"], hands=595, num_players=6)
    assert figures(result) == [(125, 0), (-25, 0)]  # 1.5 big blinds a hand, less its own 1.5 in six
    assert [agent.seats for agent in result.agents] == [1, 5]
    assert (result.hands, result.groups) == (600, 100)


def test_an_agent_against_itself_is_even():
    first, second = evaluate(["random", "random"], hands=2000, seed=1).agents
    assert abs(first.bb_per_100) < first.ci95
    assert second.name == "random (2)"


@pytest.mark.parametrize("estimator", ["auto", "aivat", "all-in"])
def test_duplicate_deals_cancel_agents_that_never_mix(estimator):
    result = evaluate(["tight-aggressive"] * 3, hands=300, estimator=estimator, stack=[1000, 130, 400])
    assert figures(result) == [(0, 0)] * 3


class HighCards(Agent):
    """Goes all-in if its two ranks, each from 0 to 12, add up to `least`, and otherwise folds."""

    def __init__(self, least):
        self.least = least

    def policy(self, views):
        push = np.where(views.max_raise_to > 0, views.max_raise_to, CALL)
        moves = np.where((views.hole // 4).sum(axis=1) >= self.least, push, FOLD)
        return moves[:, None], np.ones((len(views), 1))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_zero_of_two_copies_hides_no_error_in_either_seat(estimator):
    game, copies = dict(actions="push-fold", stack=100), [HighCards(16), HighCards(16)]
    truth = exact_value(*copies, **game)
    result = evaluate(copies, hands=6000, seed=0, estimator=estimator, details=True, **game)
    assert figures(result) == [(0, 0)] * 2
    for agent in result.agents:
        for position, value in ("BTN", truth.as_small_blind), ("BB", truth.as_big_blind):
            seat = agent.statistics.by_position[position]
            assert abs(seat.bb_per_100 - value) < 1.7 * seat.ci95 < abs(value) / 2


def test_each_move_is_that_of_the_seats_own_agent_and_each_chip_is_counted_for_it(tmp_path):
    names, stacks = ["tight-aggressive", "always-call", "all-in"], [1000, 130, 400]
    result = evaluate(names, hands=150, seed=0, stack=stacks, record=tmp_path / "hands.phhs")
    agents, won, decisions = (
        {name: load(name) for name in names},
        collections.Counter(),
        collections.Counter(),
    )
    for recorded in replay(tmp_path / "hands.phhs"):
        dealt = recorded.hand
        hand = Hand(Rules(3, stack=dealt.starting_stacks), dealt.button, 0, dealt.hole, dealt.board)
        while not hand.is_over:
            name = recorded.players[hand.actor]
            moves, chances = agents[name].policy(Views.of(hand))
            hand.play(int(moves[0] if chances is None else moves[0, chances[0].argmax()]))
            decisions[name] += 1
        assert hand.history == dealt.history
        won.update(dict(zip(recorded.players, hand.payoffs, strict=True)))
    assert len({0, *won.values()}) == 4
    for agent in result.agents:
        assert agent.raw_bb_per_100 == pytest.approx(won[agent.name] / 20 / 1.5)
        assert agent.decisions == decisions[agent.name]


def test_the_seed_fixes_every_figure():
    runs = [evaluate([Bettor(), "random"], hands=100, seed=seed, details=True) for seed in (5, 5, 6)]
    assert runs[0] == runs[1]
    assert figures(runs[0]) != figures(runs[2])


def test_each_agent_plays_each_seats_cards_beside_varying_neighbours(tmp_path):
    names = ["always-call", "random", "all-in"]
    result = evaluate(names, hands=90, seed=0, record=tmp_path / "hands.phhs", estimator="raw")
    owners, won, neighbours = collections.defaultdict(list), collections.Counter(), set()
    for hand in replay(tmp_path / "hands.phhs"):
        assert hand.status == "ok"
        neighbours.add(tuple(hand.players[:2]))
        for name, cards, chips in zip(hand.players, hand.hand.hole, hand.payoffs, strict=True):
            owners[tuple(hand.hand.hole), cards].append(name)
            won[name] += chips
    assert [sorted(found) for found in owners.values()] == [sorted(names)] * 90
    assert len(neighbours) == 6
    assert [a.bb_per_100 for a in result.agents] == pytest.approx([won[n] / 20 / 0.9 for n in names])


def test_a_memory_is_asked_about_real_turns_at_distinct_tables_and_sees_no_deal_twice():
    diarist = Diarist()
    result = evaluate([diarist, Bettor()], hands=400, seed=0)
    assert not result.duplicate
    assert sum(map(len, diarist.seen)) == result.agents[0].decisions
    boards, hands = collections.Counter(), {}
    for views in diarist.seen:
        assert len(set(views.table_id.tolist())) == len(views)
        for table, new, hole, board in zip(
            views.table_id, views.new_episode, views.hole, views.board, strict=True
        ):
            if new:
                hands[table] = hole.tolist(), object()
            assert hands[table][0] == hole.tolist()
            boards[tuple(board), hands[table][1]] += board[4] >= 0
    rivers = [board for (board, _), count in boards.items() if count]
    assert len(rivers) == len(set(rivers)) > 100
    with pytest.raises(InputError, match="'Diarist', which has memory"):
        evaluate([diarist, "random"], duplicate=True)


def test_an_agent_without_probabilities_is_asked_about_real_turns_only():
    secretive = Secretive(Bettor())
    result = evaluate([secretive, Bettor()], hands=200, details=True)
    assert secretive.asked == result.agents[0].decisions
    assert result.estimator == "aivat"
    assert evaluate([secretive, Secretive(Bettor())], hands=200).estimator == "aivat-light"


def test_until_stops_soon_after_the_interval_is_narrow_enough():
    result = evaluate(["random", "always-call"], until=10, seed=0)
    assert 7 < result.agents[0].ci95 <= 10
    assert evaluate(["random", "always-call"], until=0.01, hands=500).hands == 500


def test_matches_give_shares_of_wins():
    result = evaluate(["all-in", "always-fold"], matches=60, stack=100, seed=0)
    pusher, folder = result.agents
    assert (result.matches, result.matches_cut_off) == (60, 0)
    assert pusher.win_share > 0.8
    assert pusher.win_share + folder.win_share == pytest.approx(1)
    assert pusher.raw_bb_per_100 * result.hands / 100 == pytest.approx((2 * pusher.win_share - 1) * 60 * 5)


def test_a_match_that_is_cut_off_goes_to_the_chip_leader_and_no_share_is_certain():
    result = evaluate(["all-in", "always-fold"], matches=60, max_hands=4, details=True)
    assert (result.hands, result.matches_cut_off, result.agents[0].win_share) == (240, 60, 1)
    assert 0.05 < result.agents[0].win_share_ci95 < 0.12


def test_illegal_moves_are_counted_or_raised_under_the_agents_name():
    cheat, caller = evaluate([overbettor(), "always-call"], hands=100).agents
    assert (cheat.illegal_moves, caller.illegal_moves) == (cheat.decisions, 0)
    assert figures(evaluate([overbettor(), "always-fold"], hands=100, on_illegal="nearest"))[0] == (75, 0)
    with pytest.raises(AgentError, match="'overbettor' chose 'raise 1000000000'"):
        evaluate([overbettor(), "always-call"], on_illegal="error")
    with pytest.raises(AgentError, match="'broken' failed: KeyError"):
        evaluate(["random", Fixed(name="broken", fails_after=50, failure=KeyError)])


def test_ctrl_c_keeps_the_whole_groups_so_far():
    with pytest.raises(Interrupted) as stop:
        evaluate([tiring(), "random"], hands=10**6, seed=0, estimator="raw", details=True)
    partial = stop.value.result
    assert partial.interrupted
    assert partial.agents[0].statistics.hands == partial.hands
    assert figures(partial) == figures(
        evaluate([Fixed(), "random"], hands=partial.hands, seed=0, estimator="raw")
    )
    with pytest.raises(Interrupted) as stop:
        evaluate([Fixed(fails_after=0), "random"])
    assert stop.value.result is None


def test_ctrl_c_in_an_agents_kernel_is_no_failure_of_the_agent():
    with pytest.raises(Interrupted) as stop:
        evaluate([Fixed(fails_after=500, failure=ctrl_c_in_numba), "random"], estimator="raw")
    assert stop.value.result.hands >= 60
    with pytest.raises(AgentError, match="failed: SystemError"):
        evaluate([Fixed(fails_after=500, failure=SystemError), "random"], estimator="raw")


class MinRaiser(Agent):
    def policy(self, views):
        return np.where(views.min_raise_to > 0, views.min_raise_to, CALL)[:, None], np.ones((len(views), 1))


def test_hands_longer_than_a_records_ring_are_scored_and_counted(tmp_path):
    path = tmp_path / "hands.phhs"
    result = evaluate(
        [MinRaiser()] * 2, hands=60, seed=0, stack=1600, details=True, duplicate=False, record=path
    )
    hands = list(replay(path))
    assert min(len(hand.hand.history) for hand in hands) > KEPT_MOVES
    won = sum(hand.payoffs[hand.players.index("MinRaiser")] for hand in hands)
    assert result.agents[0].raw_bb_per_100 == pytest.approx(won / 20 / 0.6) != 0
    assert figures(evaluate([MinRaiser()] * 2, hands=60, stack=1600)) == [(0, 0), (0, 0)]
    assert result.agents[0].statistics.vpip == result.agents[0].statistics.went_to_showdown == 1


def test_memory_stays_flat():
    def peak(hands):
        tracemalloc.start()
        evaluate(["all-in", "always-fold"], hands=hands, details=True)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(12_000) * 1.1 > peak(120_000)


def test_rates_add_up_to_students_interval():
    amounts = np.random.default_rng(0).normal(1e6, 3, (30, 1))
    rate = Rate.of(amounts[:7], np.full((7, 1), 2)) + Rate.of(amounts[7:], np.full((23, 1), 2))
    assert rate.mean == pytest.approx(amounts.mean() / 2)
    assert rate.ci95 == pytest.approx(2.04523 * amounts.std(ddof=1) / 2 / 30**0.5, rel=1e-4)


@pytest.mark.parametrize(
    ("agents", "arguments", "message"),
    [
        (["random"], {}, "at least two agents"),
        ("random", {}, "must be a list"),
        ({"random": Bettor(), "all-in": Bettor()}, {}, "must be a list"),
        (["random", "randon"], {}, "Did you mean 'random'"),
        (["random"] * 3, dict(num_players=2), "3 agents do not fit in 2 seats"),
        (["random"] * 11, {}, "11 agents do not fit in 10 seats"),
        (["random"] * 2, dict(hands=10), "too few for an interval.*at least 60"),
        (["random"] * 2, dict(hands=59), "too few for an interval"),
        (["random"] * 2, dict(hands=-5), "not -5"),
        (["random"] * 2, dict(hands=100.5), "not 100.5"),
        (["random"] * 2, dict(hand=100), "Did you mean 'hands'"),
        (["random"] * 2, dict(hands=100, matches=100), "not a mix"),
        (["random"] * 2, dict(until=float("nan")), "until must be"),
        (["random"] * 2, dict(record=True), "record must name a file.*not True"),
        (["random"] * 2, dict(seed=-1), "seed must be"),
        (["random"] * 2, dict(estimator="aviat"), "Did you mean 'aivat'"),
        (["random", "always-call"], dict(actions="push-fold"), "'always-call' does not fit a push/fold game"),
    ],
)
def test_bad_input_is_refused_with_the_reason(agents, arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(agents, **arguments)
