import pytest

from holdem_env import InputError, best_hand, outs, pot_odds


@pytest.mark.parametrize(
    ("cards", "best", "name"),
    [
        ("7dAs", "As7d", "ace high"),
        ("6s6d", "6s6d", "pair of sixes"),
        ("2c 9d Jh 4s 7c Kd 5h", "KdJh9d7c5h", "king high"),
        ("Kd Ks 4h 4c 3d 3s 2h", "KsKd4h4c3s", "two pair, kings and fours"),
        ("7c 7d 7h As 2d 9c", "7h7d7cAs9c", "three of a kind, sevens"),
        ("Ac 2d 3h 4s 5c Kd Kh", "5c4s3h2dAc", "straight, five high"),
        ("Ac 2d 3h 4s 5c 6d", "6d5c4s3h2d", "straight, six high"),
        ("2h 5h 9h Jh Qh 3h As", "QhJh9h5h3h", "flush, queen high"),
        ("2c 2d 2h As Ad", "2h2d2cAsAd", "full house, twos full of aces"),
        ("9c 9d 9h 9s 2c 2d Kh", "9s9h9d9cKh", "four of a kind, nines"),
        ("As 2s 3s 4s 5s 6d Ks", "5s4s3s2sAs", "straight flush, five high"),
        ("Td Jd Qd Kd Ad 9d", "AdKdQdJdTd", "royal flush"),
    ],
)
def test_best_hand(cards, best, name):
    hand = best_hand(cards)
    assert hand.name == name
    assert hand.cards[::2] == best[::2]
    assert best_hand(hand.cards) == hand


def test_a_flush_draw_comes_in_378_times_of_1081():
    draw = outs("AsKs", "2s7s9d", to="flush")
    assert draw == (["Qs", "Js", "Ts", "9s", "8s", "6s", "5s", "4s", "3s"], 378, 1081)
    assert round(draw.chance, 3) == 0.35


@pytest.mark.parametrize(
    ("hole", "board", "options", "count"),
    [
        ("AsKs", "2s7s9d", {}, 15),
        ("AsKd", "2s7h9d", {}, 6),
        ("7c7d", "2s7h9d", {}, 7),
        ("AsAd", "2s7h9d", {}, 2),
        ("9c8d", "7h6s2dKc", {"to": "straight"}, 8),
        ("AsKs", "2s7s9d", {"to": "flush", "dead": "3s4s"}, 7),
        ("AsKs", "2s7s9s", {"to": "flush"}, 0),
        ("AsKs", "2s7s9dJc", {"against": ["7c7d"]}, 7),  # The 9s and the Js fill the set up.
        ("7c7d", "2s7s9dJc", {"against": ["AsKs"]}, 0),
    ],
)
def test_outs(hole, board, options, count):
    assert len(outs(hole, board, **options).cards) == count


def test_pot_odds():
    assert pot_odds(to_call=100, pot=200) == pytest.approx(1 / 3)
    assert pot_odds(to_call=0, pot=0) == 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: best_hand("As"), "2 to 7"),
        (lambda: best_hand("2c3c4c5c6c7c8c9c"), "2 to 7"),
        (lambda: outs("AsKs", ""), "three or four"),
        (lambda: outs("As", "2c3c4c"), "two cards"),
        (lambda: outs("AsKs", "As3c4c"), "twice"),
        (lambda: outs("AsKs", "2c3c4c", to="flsh"), "Did you mean 'flush'"),
        (lambda: outs("AsKs", "2c3c4c", to="flush", against=["QhQd"]), "not both"),
        (lambda: pot_odds(to_call=-1, pot=10), "to_call"),
        (lambda: pot_odds(to_call=1, pot=float("nan")), "pot must"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(InputError, match=words):
        call()
