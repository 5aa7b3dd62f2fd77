"""Made-up hands for the tests of histories."""

import random

from holdem_env import Hand, Rules
from holdem_env.history import replay_text

BOARD = "d db 2c7d9h, d db Js, d db 3s"


def phh(actions, /, hole="AsAh KdKc QdQc", **fields):
    """A hand's text. `actions` has commas between them; `fields` are TOML, as text or as Python lists."""
    players = len(hole.split())
    deal = [f"d dh p{number} {cards}" for number, cards in enumerate(hole.split(), 1)]
    defaults = {
        "variant": "'NT'",
        "antes": [0] * players,
        "blinds_or_straddles": [10, 20] + [0] * (players - 2),
        "min_bet": 20,
        "starting_stacks": [1000] * players,
        "actions": deal + (actions.split(", ") if actions else []),
    }
    return "".join(f"{name} = {value}\n" for name, value in (defaults | fields).items() if value is not None)


def one(text):
    """The replay of a text that holds one hand."""
    [result] = replay_text(text)
    return result


def replayed(*arguments, **fields):
    return one(phh(*arguments, **fields))


def random_hand(seed, **settings):
    """A finished hand under random house rules, with short stacks and all-ins aplenty."""
    rng = random.Random(seed)
    players = rng.randint(2, 10)
    drawn = {
        "stack": [rng.choice([rng.randint(1, 45), rng.randint(45, 400), 1000]) for _ in range(players)],
        "small_blind": rng.choice([7, 10, 10, 20]),
        "ante": rng.choice([0, 0, 5, 15]),
        "big_blind_ante": rng.choice([0, 0, 20]),
        "straddle": rng.choice([0, 0, 40]),
        "min_raise": rng.choice(["previous", "previous", "big_blind"]),
        "max_raises": rng.choice([None, None, 2]),
        "showdown": rng.choice(["show", "muck_losers", "choose"]),
    }
    hand = Hand(Rules(num_players=players, **drawn | settings), rng.randrange(players), seed)
    while not hand.is_over:
        hand.play(rng.choice(hand.legal_moves() + ([] if hand.at_showdown else ["call"] * 3)))
    return hand


def in_file_order(hand, by_seat):
    return by_seat[hand.button + 1 :] + by_seat[: hand.button + 1]
