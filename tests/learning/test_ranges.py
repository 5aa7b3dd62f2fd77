import numpy as np
import pytest
import torch

from holdem_env import Hand, InputError, agents
from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.evaluation import exact_exploitability, exact_value
from holdem_env.learning import TrainingError, load_recipe, train
from holdem_env.learning.range_play import RangeLearner
from holdem_env.learning.range_values import RangeValues
from holdem_env.learning.soap import Soap
from holdem_env.learning.yardstick import held_out_rivers
from holdem_env.sim.game import Game

NARROW = {"pot": 200, "stack": 200, "ranges": ["22+,AJo+", "random"], "bet_sizes": []}


def arbitrary_network(game):
    rng, widths = np.random.default_rng(0), [game.encoder.space.shape[0], 16, game.actions.count]
    layers = [(0.3 * rng.normal(size=(widths[i + 1], widths[i])), np.zeros(widths[i + 1])) for i in (0, 1)]
    return agents.Network(layers, observation=game.encoder, actions=game.actions, variant=game.rules.variant)


def short(name, updates_of=4, **changes):
    learner = {"steps": updates_of} | changes.pop("selfplay", {})
    return load_recipe(name, **{"seed": 1, "evaluations": 0, "selfplay": learner} | changes)


@pytest.mark.parametrize(
    "settings",
    [
        {"variant": "kuhn", "observation": "compact"},
        {"variant": "leduc", "observation": "compact"},
        {"actions": "push-fold", "stack": 200, "big_blind_ante": 20, "observation": "strength"},
        {"subgame": NARROW | {"board": "KsTs7s4d2c", "bet_sizes": [0.5]}, "observation": "vector"},
        pytest.param(
            {"subgame": NARROW | {"board": "KsTs7h4d"}, "observation": "strength"}, marks=pytest.mark.long
        ),
    ],
)
def test_the_values_of_the_first_decision_add_up_to_the_exact_value_of_the_game(settings):
    game = Game(**settings)
    values, agent = RangeValues(game), arbitrary_network(game)
    first, *_ = values.of(agent, values.draw_boards(48, np.random.default_rng(0)))
    rows = first.views.seen.rows == 0
    exact = exact_value(agent, agent, **settings)
    expected = exact.as_small_blind if "actions" in settings else exact.as_big_blind
    assert 100 * (first.policy * first.values)[rows].sum() / first.dealt[rows].sum() == pytest.approx(
        expected, abs=1e-3
    )


def test_a_call_in_kuhn_is_worth_what_the_bettors_range_makes_it():
    game = Game(variant="kuhn", observation="compact")
    agent, hands = arbitrary_network(game), [Hand(game.rules, 1, hole=[c, "Qc"]) for c in ("Jc", "Kc")]
    bluffs, value_bets = (agent.strategy(hand)["raise 1"] for hand in hands)
    (valued,) = RangeValues(game).of(agent, [()])
    views = valued.views
    (row,) = np.flatnonzero((views.seat == 1) & (views.to_call > 0) & (views.hole[:, 0] == parse_cards("Qc")))
    assert valued.opposing[row] == pytest.approx(bluffs + value_bets)
    assert valued.values[row, :2] == pytest.approx([-bluffs - value_bets, 2 * (bluffs - value_bets)])


def test_a_sampled_minibatch_has_the_gradient_of_all_rows_in_the_mean():
    def pull(minibatch, draws):
        recipe = short("leduc", selfplay={"minibatch": minibatch})
        learner, rng = RangeLearner(recipe.game, recipe.selfplay, 0), np.random.default_rng(0)
        valued = learner.values.of(arbitrary_network(learner.game), learner.values.draw_boards(6, rng))
        batches = [learner._batch(valued, 0.01, rng) for _ in range(draws)]
        assert len(batches[0].weights) == min(minibatch, 936)
        return sum((b.observations.T * b.weights) @ b.advantages[:, 1] for b in batches).numpy() / draws

    whole = pull(1000, 1)
    assert np.abs(pull(200, 100) - whole).max() < 0.02 * np.abs(whole).max()


def test_a_river_that_a_run_is_measured_on_is_never_drawn_under_any_suits(monkeypatch):
    game = Game(subgame="river")
    held_out = parse_cards(held_out_rivers(game)[0])
    assert held_out_rivers(game)[:30] == game.subgame.sample_boards(30, 0)
    waiting = [held_out, [card ^ 1 for card in held_out[::-1]], parse_cards("AsAhAdAc2c")]
    monkeypatch.setattr(RangeValues, "_draw_board", lambda *_: waiting.pop(0))
    assert [format_cards(board) for board in RangeValues(game).draw_boards(1, None)] == ["AsAhAdAc2c"]


def test_a_rare_texture_is_drawn_more_often_only_where_that_biases_no_earlier_street():
    def share_with(most_of_a_suit, **settings):
        boards = np.array(RangeValues(Game(**settings)).draw_boards(600, np.random.default_rng(0)))
        return np.mean([np.bincount(board % 4).max() >= most_of_a_suit for board in boards])

    assert share_with(4, subgame="river") > 0.1  # In play it is 0.045.
    assert share_with(3, variant="flop") == pytest.approx(0.052, abs=0.025)


def test_soap_solves_a_badly_conditioned_problem_that_adam_does_not():
    def error_after(make):
        generator = torch.Generator().manual_seed(0)
        turn = torch.linalg.qr(torch.randn(8, 8, generator=generator)).Q
        inputs, weights = turn * torch.logspace(0, -2, 8), torch.ones(8, 8, requires_grad=True)
        optimizer = make([weights])
        for rate in np.geomspace(0.3, 0.003, 100):
            optimizer.param_groups[0]["lr"] = rate
            optimizer.zero_grad()
            (weights @ inputs).square().sum().backward()
            optimizer.step()
        return weights.detach().norm()

    assert error_after(Soap) < error_after(torch.optim.Adam) / 5


def test_it_nearly_solves_kuhn(tmp_path):
    outcome = train(short("kuhn", 32, decisions=12 * 160), tmp_path)
    assert exact_exploitability(outcome.policy, variant="kuhn").bb_per_100 < 2  # Random play gives 46.


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    recipe = short("leduc", decisions=3 * 4 * 936, checkpoint_seconds=0, selfplay={"minibatch": 64})
    unbroken, update = train(recipe, tmp_path / "unbroken"), RangeLearner.update
    with monkeypatch.context() as patch:
        patch.setattr(RangeLearner, "update", lambda self, n, p: update(self, n, p) if n < 2 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            train(recipe, tmp_path / "broken")
    with pytest.raises(InputError, match=r"started with selfplay\.method = 'ranges'"):
        train(recipe.changed(selfplay={"method": "hands"}), tmp_path / "broken", resume=True)
    resumed = train(recipe, tmp_path / "broken", resume=True)
    for one, other in zip(*(agents.load(run.policy).layers for run in (unbroken, resumed)), strict=True):
        assert (one[0] == other[0]).all()


def test_weights_that_blow_up_end_the_run_with_its_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr("holdem_env.learning.range_play.scheduled", lambda *_: 1e30)
    with pytest.raises(TrainingError, match="lower learning_rate"):
        train(short("kuhn", decisions=1000), tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game": {"num_players": 3}}, "needs two players, not 3"),
        ({"game": {"stack_range": [100, 200]}}, "fixed and equal stacks"),
        ({"game": {"stack": [100, 200]}}, "fixed and equal stacks"),
        ({"game": {"episode": "match"}}, "not a match"),
        ({"game": {"showdown": "choose"}}, "no choice at the showdown"),
        ({"game": {"actions": "exact"}}, "not 'exact' actions"),
        ({"game": {"variant": "limit", "actions": "menu", "stack": 1000}}, "at most 2,000 public decisions"),
        ({"game": {"stack": 10}}, "no decision to make"),
        ({"selfplay": {"mix": [{"share": 0.5}]}}, "selfplay.mix has no meaning"),
        ({"selfplay": {"hidden": [8192] * 2000}}, "Lower the recipe's boards"),
    ],
)
def test_a_game_that_does_not_fit_is_refused_before_any_work(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(short("push-fold-v2", decisions=1, **changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "decisions", "most"), [("leduc", 5_000_000, 3), ("push-fold-v2", 500_000, 0.05)]
)
def test_the_recipes_reach_their_figures(tmp_path, name, decisions, most):
    recipe = load_recipe(name, decisions=decisions, seed=1, evaluations=0)
    assert exact_exploitability(train(recipe, tmp_path).policy, **recipe.table()).bb_per_100 < most
