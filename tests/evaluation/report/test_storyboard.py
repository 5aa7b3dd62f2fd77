import pytest

from holdem_env import Hand, Rules
from holdem_env.evaluation.report.hand_sample import RecordedHands
from holdem_env.evaluation.report.storyboard import storyboard
from holdem_env.history import replay, replay_text, to_phh


def played(stack, hole, moves, players=None):
    hand = Hand(Rules(num_players=len(hole), stack=stack), 0, hole=hole, board="2c7d9hJsQs")
    for move in moves:
        hand.play(move)
    (replayed,) = replay_text(to_phh(hand, players=players or ["Ann", "Bo", "Cy"][: len(hole)]))
    return replayed


def ending(replayed):
    hand = storyboard(replayed, "typical")
    names, lines = hand["players"], hand["frames"][-1]["lines"]
    return [f"{' and '.join(sorted(names[seat] for seat in seats))} {text}" for seats, text in lines]


def test_a_split_pot_names_both_winners():
    assert ending(played(1000, ["AsKh", "AdKc"], ["all-in", "call"])) == [
        "Ann and Bo split the pot of 2,000 with ace high"
    ]


def test_side_pots_and_a_bet_that_nobody_could_call():
    assert ending(played([1000, 100, 300], ["3s4h", "AdAc", "JdQc"], ["all-in", "call", "call"])) == [
        "Ann takes back 700 that nobody called",
        "Cy wins the main pot of 300 with two pair, queens and jacks",
        "Cy wins side pot 1 of 400 with two pair, queens and jacks",
    ]
    assert ending(played([1000, 100, 300], ["3s4h", "KdTc", "AdAc"], ["all-in", "call", "call"]))[1:] == [
        "Bo wins the main pot of 300 with a straight, king high",
        "Cy wins side pot 1 of 400 with a pair of aces",
    ]


def test_a_pot_won_without_a_showdown_names_no_cards():
    assert ending(played(1000, ["AsAh", "KdKc"], ["raise 60", "fold"])) == [
        "Ann takes back 40 that nobody called",
        "Ann wins the pot of 40, since all others folded",
    ]


def test_a_player_of_only_small_pots_still_has_a_hand_in_the_sample():
    large = played(1000, ["AsAh", "KdKc"], ["all-in", "call"])
    small = played(1000, ["AsAh", "KdKc"], ["fold"], ["Di", "Ed"])
    sample = RecordedHands([large] * 30 + [small])
    assert small not in [hand for _, hand in sample.examples()]
    assert small in [hand for _, hand in sample.examples(["Di"])]


@pytest.mark.parametrize("folder", ["live", "pluribus/30"])
def test_whoever_gains_in_a_real_hand_is_named_as_a_winner(shared, folder):
    for replayed in replay(shared / "hands" / folder):
        gainers = {seat for seat, payoff in enumerate(replayed.payoffs) if payoff > 0}
        assert gainers <= set(storyboard(replayed, "typical")["winners"])
