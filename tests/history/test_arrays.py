"""Arrays for offline learning, and the script that clones from them."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from gymnasium import spaces

from holdem_env import Hand, InputError, Rules, Tables, Views, agents
from holdem_env.encoding import Actions
from holdem_env.history import Decisions, HandWriter, to_arrays
from tests.history.hands import BOARD, replayed

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"


@pytest.mark.parametrize(
    "settings",
    [
        dict(num_players=6, ante=2, straddle=40, stack_range=(100, 2000)),
        dict(num_players=3, observation="planes", bet_sizes=[0.3, 1], max_raises=2, big_blind_ante=20),
        dict(observation="tokens", actions="exact", min_raise="big_blind"),
        dict(actions="push-fold"),
    ],
)
def test_arrays_are_what_the_environment_gave_while_the_hands_were_played(settings):
    tables, hands, seen = Tables(1, **settings), [], []
    tables.on_hand_over(hands.append)
    turn = tables.reset(seed=0)
    while len(hands) < 30:
        actions = tables.sample_actions()
        seen.append(
            (turn.observation[0].copy(), turn.action_mask[0].copy(), actions[0], len(hands), turn.seat[0])
        )
        turn = tables.step(actions)
    keywords = {name: settings[name] for name in ("observation", "actions", "bet_sizes") if name in settings}
    decisions = to_arrays(hands, **keywords)
    observations, masks, actions, numbers, seats = map(np.array, zip(*seen, strict=True))
    np.testing.assert_array_equal(decisions.observations, observations)
    np.testing.assert_array_equal(decisions.masks, masks)
    np.testing.assert_array_equal(decisions.actions, actions)
    np.testing.assert_array_equal(decisions.hands, numbers)
    returns = [hands[number].payoffs[seat] / 20 for number, seat in zip(numbers, seats, strict=True)]
    np.testing.assert_allclose(decisions.returns, returns, rtol=1e-6)


@pytest.mark.parametrize(("size", "action"), [(40, 2), (51, 3), (85, 4), (95, 5), (300, 5), (900, 6)])
def test_a_raise_goes_to_the_size_closest_in_ratio(size, action):
    # The menu raises by 20, 25, 50, 100 and 980.
    decisions = to_arrays(replayed(f"p3 cbr {size}, p1 f, p2 f"), bet_sizes=["min", 0.5, 1, 2])
    assert (decisions.actions[0], decisions.moves[0]) == (action, size)


def test_a_free_fold_becomes_a_check_so_that_every_action_is_legal():
    decisions = to_arrays(replayed("p3 f, p1 cc, p2 f"))
    assert (decisions.actions.tolist(), decisions.moves[-1]) == ([0, 1, 1], agents.FOLD)


def test_a_player_sees_their_own_cards_from_the_start_and_nobody_elses():
    actions = f"p3 f, p1 cbr 1000, p2 cc, p1 sm AsAh, p2 sm {{}}, {BOARD}"
    one, other = (to_arrays(replayed(actions.format(cards), "???? " * 3)) for cards in ("KdKc", "5h4h"))
    assert (one.seats.tolist(), one.returns.tolist()) == ([0, 1], [50, -50])
    assert (one.observations == other.observations).all(axis=1).tolist() == [True, False]
    assert to_arrays(replayed("p3 f, p1 f", "???? " * 3), unknown_cards=True).seats.tolist() == [2, 0]


def test_own_encoders_continuous_actions_and_chosen_players():
    class Price:
        name, version, space = "price", 3, spaces.Box(0, np.inf, (1,))

        def encode(self, views):
            return (views.to_call / views.big_blind)[:, None]

    decisions = to_arrays(SAMPLES / "hands.phhs", observation=Price(), actions="continuous", players="José")
    assert (decisions.observations.tolist(), decisions.actions.shape) == ([[0.5], [0]], (2, 2))
    assert (decisions.encoding, decisions.returns.tolist()) == (("price", 3), [3, 3])


def test_hands_left_out_are_counted_and_faults_are_told():
    hands = [replayed("p3 f, p1 f"), replayed("p1 f"), replayed("p3 f, p1 f", starting_stacks="[inf, 9, 50]")]
    with pytest.warns(UserWarning, match="p3 was due"):
        assert to_arrays(hands).skipped == {"error": 1, "unknown stack": 1}
    with pytest.raises(InputError, match="cannot be read"):
        to_arrays("missing.phh")
    with pytest.raises(InputError, match="max_chips=5000"):
        to_arrays(replayed("p3 f, p1 f", starting_stacks=[5000] * 3), actions="exact")


def test_a_split_keeps_each_hand_whole():
    decisions = to_arrays([replayed("p3 f, p1 f")] * 300)
    rest, held = decisions.split(0.1)
    assert (len(rest), len(held)) == (540, 60)
    assert not set(rest.hands) & set(held.hands)


def test_saved_arrays_load_and_so_does_the_sample(tmp_path):
    decisions = to_arrays(SAMPLES / "hands.phhs", bet_sizes=["min", 1])
    decisions.save(tmp_path / "a.npz")
    for loaded in map(Decisions.load, [tmp_path / "a.npz", SAMPLES / "decisions-v1.npz"]):
        assert (loaded.menu, loaded.skipped) == (Actions("menu", ["min", 1]), {"undetermined": 1})
        for name in ("masks", "actions", "returns", "moves", "seats", "hands"):
            np.testing.assert_array_equal(getattr(loaded, name), getattr(decisions, name))
    np.testing.assert_array_equal(Decisions.load(tmp_path / "a.npz").observations, decisions.observations)


def test_newer_damaged_and_pickled_files_are_refused(tmp_path):
    with np.load(SAMPLES / "decisions-v1.npz") as sample:
        arrays = dict(sample)
    newer = json.dumps(json.loads(arrays["about"].item()) | {"format_version": 2})
    np.savez(tmp_path / "newer.npz", **arrays | {"about": newer})
    np.savez(tmp_path / "pickled.npz", **arrays | {"moves": arrays["moves"].astype(object)})
    (tmp_path / "cut.npz").write_bytes((SAMPLES / "decisions-v1.npz").read_bytes()[:500])
    for name, words in dict(
        newer="format version 2", pickled="damaged", cut="damaged", absent="missing"
    ).items():
        with pytest.raises(InputError, match=words):
            Decisions.load(tmp_path / f"{name}.npz")


@pytest.fixture(scope="module")
def script():
    pytest.importorskip("torch")
    return runpy.run_path(str(ROOT / "training" / "behaviour_cloning.py"))


def test_a_clone_loads_as_an_agent_and_plays_as_its_teacher_did(script, tmp_path):
    with HandWriter(tmp_path / "a.phhs") as writer:
        for seed in range(400):
            hand = Hand(Rules(), seed=seed)
            for move in ["all-in", "fold"] if set(hand.hole[0]) & set("AKQ") else ["fold"]:
                hand.play(move)
            writer.write(hand)
    settings = script["Settings"](out=str(tmp_path / "clone.safetensors"), learning_rate=0.01)
    scores = script["clone"]([tmp_path / "a.phhs"], settings)
    assert scores["accuracy"] > 0.95 > 0.8 > scores["commonest_legal_accuracy"]
    agent = agents.load(settings.out)
    assert agent.strategy(Hand(hole=["AsKd", None]))["raise 1000"] > 0.9
    assert agent.strategy(Hand(hole=["7s2d", None]))["fold"] > 0.9


@pytest.mark.long
def test_a_clone_of_the_pluribus_hands_beats_the_commonest_legal_move(script, shared, tmp_path):
    scores = script["clone"]([shared / "hands" / "pluribus"], script["Settings"](out=str(tmp_path / "clone")))
    assert scores["accuracy"] - scores["gain_ci95"] > scores["commonest_legal_accuracy"]


class SmallBlind:
    name, version, space = "small-blind", 1, spaces.Box(0, 100, (1,), np.int64)

    def encode(self, views):
        return views.small_blind[:, None]


@pytest.mark.parametrize(("blinds", "chips"), [([7, 20, 0], 7), ([0.29, 20, 0], 29), ([0, 20, 0], 0)])
def test_views_of_a_replayed_hand_know_the_small_blind(blinds, chips):
    result = replayed("p3 f, p1 f", blinds_or_straddles=blinds)
    assert set(Views.of([step.hand for step in result.steps()], 0).small_blind) == {chips}
    assert to_arrays(result, observation=SmallBlind()).observations.tolist() == [[chips]] * 2
