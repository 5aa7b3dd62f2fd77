"""Hands spelled out in a line, and random tables that reach the rules' corners often."""

from holdem_env import Hand, Rules
from holdem_env.core.cards import format_cards
from holdem_env.core.rules import MAX_CHIPS, MIN_RAISES, SHOWDOWNS
from holdem_env.core.variants import VARIANTS


def played(stacks, moves="", hole=None, board=None, button=0, seed=0, **settings):
    """A hand after `moves`, which have commas between. `hole` has spaces between the seats."""
    rules = Rules(num_players=len(stacks), stack=stacks, **settings)
    hand = Hand(rules, button=button, seed=seed, hole=hole and hole.split(), board=board)
    for move in filter(None, moves.split(", ")):
        hand.play(move)
    return hand


def random_rules(rng, **fixed):
    players, big_blind = fixed.get("num_players", rng.randint(2, 10)), rng.choice([1, 2, 5, 20])
    depths = rng.choice([[1, 2, 4], [2, 4, 8], [2, 3, 4, 30], [10, 100]])
    settings = {
        "num_players": players,
        "stack": [rng.randint(1, big_blind * rng.choice(depths)) for _ in range(players)],
        "small_blind": rng.randint(1, big_blind),
        "big_blind": big_blind,
        "ante": rng.choice([0, 0, rng.randint(1, big_blind)]),
        "big_blind_ante": rng.choice([0, 0, rng.randint(1, 2 * big_blind)]),
        "straddle": rng.choice([0, 0, 0, rng.randint(2 * big_blind, 3 * big_blind)]),
    }
    if rng.random() < 0.1:
        scale = MAX_CHIPS // max(*settings["stack"], 3 * big_blind)
        settings["stack"] = [stack * scale - rng.randint(0, 1) for stack in settings["stack"]]
        for name in ("small_blind", "big_blind", "ante", "big_blind_ante", "straddle"):
            settings[name] *= scale
    settings["min_raise"] = rng.choice(MIN_RAISES)
    settings["max_raises"] = rng.choice([None, None, None, 1, 2, 3])
    settings["showdown"] = rng.choice(SHOWDOWNS)
    return Rules(**settings | fixed)


def random_limit_rules(rng, variant, **fixed):
    """Often with stacks of a few bets, so that short all-ins are common."""
    rounds = len(VARIANTS[variant].streets)
    caps = rng.choice([None, None, None, 2, [rng.randint(1, 4) for _ in range(rounds)]])
    fixed = {"variant": variant, "min_raise": "previous", "max_raises": caps} | fixed
    if VARIANTS[variant].has_blinds:
        return random_rules(rng, **fixed)
    stacks = [rng.randint(1, rng.choice([8, 40])) for _ in range(2)]
    return Rules(stack=stacks, ante=rng.choice([1, 1, 3]), showdown=rng.choice(SHOWDOWNS), **fixed)


def random_hand(rng, rules):
    """Half are dealt from the top ranks alone, where ties are common."""
    if rules.shape.hole_cards == 1:
        return Hand(rules, rng.randrange(2), seed=rng.randrange(10**6))
    cards = rng.sample(range(rng.choice([0, 24]), 52), 5 + 2 * rules.num_players)
    hole = [format_cards(cards[5 + 2 * seat : 7 + 2 * seat]) for seat in range(rules.num_players)]
    board = format_cards(cards[: rules.shape.board_sizes[-1]])
    return Hand(rules, rng.randrange(rules.num_players), seed=0, hole=hole, board=board)


def random_move(rng, hand):
    """Any legal move. Short stacks like to go all-in, and folds are rare."""
    if hand.at_showdown:
        return rng.choice(["show", "muck"])
    low, high = hand.min_raise_to, hand.max_raise_to
    moves = ["fold"] + ["call"] * 6
    if hand.is_legal("all-in"):
        moves += ["all-in"] * (8 if low == high else 1)
    if low is not None:
        moves += [f"raise {low}", f"raise {rng.randint(low, min(high, 2 * low))}"]
    return rng.choice(moves)
