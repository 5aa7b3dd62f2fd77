"""The pages that a player can ask for. Each fits on the screen with the legal moves under it."""

from collections.abc import Sequence

from rich.text import Text

from holdem_env.cli.card_room.wording import cards_text, paragraph, prize_text
from holdem_env.cli.output import counted
from holdem_env.core.rules import Rules
from holdem_env.core.tournament import DEFAULT_HANDS_PER_LEVEL
from holdem_env.display.scene import bet_sizes, made_hand, stakes
from holdem_env.sim.game import Game

_PLAIN_MOVES = {
    "fold, f": "give up the hand",
    "check, k, x": "pass, when there is nothing to call",
    "call, c": "match the bet, or check if there is none",
}
_LIMIT_RAISES = {"raise, r, bet, b": "add the round's fixed amount"}
_NO_LIMIT_RAISES = {
    "raise 60, r 60, bet 60": "make your total for this round 60",
    "raise by 40": "add 40 to the current bet",
    "pot, half pot, 75%": "raise by that share of the pot after a call",
    "min, 3bb": "the smallest raise; a raise to three big blinds",
    "all in": "bet or call with every chip",
}
_OTHER_COMMANDS = {
    "show, muck": "at a showdown, turn your cards up or give up unseen",
    "hint": "your hand, its chances, and an agent's play",
    "rules, rankings": "how the game is played, and what beats what",
    "cash out": "between hands, leave with your chips",
    "quit, Ctrl-C": "leave at once; an unfinished hand does not count",
}
_EXAMPLES = (
    *("9h8h7h6h5h", "QsQhQdQc4s", "KsKhKd8c8s", "AdJd9d6d3d", "Ts9h8d7c6s"),
    *("7s7h7dKc2s", "JsJh4d4cAs", "TsThKd6c3s", "AsQh9d5c3s"),
)
_SMALL_EXAMPLES = {"leduc": ("JdJc", "KcQd"), "kuhn": ("Kc", "Qc", "Jc")}
_HOLDEM = (
    "You get two cards that only you see. Five shared cards follow, face up: three on the flop, one on the "
    "turn, one on the river. There is betting before the flop and after each of these. You win the pot if "
    "all others fold, or if at the showdown your best five of the seven cards beat theirs. Ties split it."
)
_CARDS = {
    "no-limit": _HOLDEM,
    "limit": _HOLDEM,
    "flop": "You get two cards that only you see. Three shared cards follow, face up: the flop. There is "
    "betting before and after it, and no more cards come. You win the pot if all others fold, or if at the "
    "showdown your five cards beat theirs. Ties split it.",
    "leduc": "The deck has two jacks, two queens and two kings. You get one card that only you see, and one "
    "shared card follows, face up. There is betting before and after it. You win the pot if your opponent "
    "folds, or at the showdown with a pair, or else with the higher card. Ties split it.",
    "kuhn": "The deck has a jack, a queen and a king. You get one card that only you see, and there is one "
    "round of betting. You win the pot if your opponent folds, or at the showdown with the higher card.",
}
_ORDER_WITH_BLINDS = (
    "The button (D) moves on each hand. The two players to its left post the blinds; with two players the "
    "button posts the small one. Before the flop the player after the blinds is first, later the player "
    "after the button."
)
_ORDER_WITH_ANTES = (
    "Both players pay the ante. The button (D) moves on each hand, and acts last in every round."
)
_TURN = "On your turn you fold, check if there is nothing to call, call, or raise."
_SIDE_POTS = "Once all-in you can win from each player only as much as you paid; the rest makes side pots."
_SHOWDOWNS = {
    "show": "At a showdown every hand is shown.",
    "muck_losers": "At a showdown beaten hands stay hidden.",
    "choose": "At a showdown you may muck, which gives up the pot.",
}


def can_cash_out(game: Game) -> bool:
    return game.episode == "match" and not game.keywords.payouts


def help_page(game: Game) -> list[Text]:
    commands = (
        _PLAIN_MOVES | (_LIMIT_RAISES if game.rules.shape.is_limit else _NO_LIMIT_RAISES) | _OTHER_COMMANDS
    )
    if not can_cash_out(game):
        del commands["cash out"]
    rows = [Text.assemble((f"  {words:<24}", "cyan"), meaning) for words, meaning in commands.items()]
    return [Text("What you can type", "bold"), *rows]


def rankings_page(symbols: bool, variant: str) -> list[Text]:
    examples = _SMALL_EXAMPLES.get(variant, _EXAMPLES)
    rows = [
        Text.assemble(f"  {made_hand(cards).category:<18}", cards_text(cards, symbols)) for cards in examples
    ]
    ties = (
        "Between two hands of a kind the higher cards win: first those that make the hand, then the rest of "
        "the five. The ace is high, and low only in 5-4-3-2-A. Suits never rank. T is a ten."
    )
    if variant in _SMALL_EXAMPLES:
        ties = "Between two hands of a kind the higher hole card wins. Suits never rank."
    return [Text("Hand rankings, from the best", "bold"), *rows, Text(), *paragraph(ties)]


def rules_page(game: Game, rules: Rules, clock: float) -> list[Text]:
    """The game, at the level that has `rules`."""
    order = _ORDER_WITH_BLINDS if rules.shape.has_blinds else _ORDER_WITH_ANTES
    if game.subgame:
        order = (
            f"Each hand starts on the {game.subgame.street}, with {game.subgame.pot:,} chips in the pot, "
            "of which you paid half. The button (D) moves on each hand, and acts last."
        )
    house = [", ".join(stakes(rules, bool(game.subgame))) + ".", _SHOWDOWNS[rules.showdown]]
    if any(rules.raise_caps):
        house.append(f"Bets and raises are capped at {_by_round(rules.raise_caps)}.")
    if len(game.levels) > 1:
        hands = counted(game.keywords.hands_per_level or DEFAULT_HANDS_PER_LEVEL, "hand")
        house.append(f"The stakes go up every {hands}.")
    if game.keywords.payouts:
        house.append(f"Prizes: {', '.join(map(prize_text, game.keywords.payouts))}.")
    if clock:
        house.append(f"After {clock:g} seconds you check if that is free, and fold if not.")
    stacks = "A player without chips is out." if game.episode == "match" else "Stacks are reset each hand."
    lines = [Text(rules.shape.title, "bold")]
    for text in (_CARDS[rules.variant], f"{order} {_TURN}", f"{_raising(rules)} {_SIDE_POTS} {stacks}"):
        lines += [*paragraph(text), Text()]
    return lines + paragraph(" ".join(house))


def _raising(rules: Rules) -> str:
    if rules.shape.is_limit:
        sizes = _by_round(bet_sizes(rules))
        return f"Every bet and raise adds exactly {sizes}, or all your chips if you have less."
    least = "one big blind"
    if rules.min_raise == "previous":
        least = "the round's largest bet or raise (at least a big blind)"
    return (
        f"A raise adds {least} or more, and may be all your chips. An all-in for less is allowed, but does "
        "not reopen the betting."
    )


def _by_round(numbers: Sequence[int]) -> str:
    *earlier, last = (f"{number:,}" for number in numbers)
    return f"{last} a round" if set(earlier) <= {last} else f"{', '.join(earlier)} and {last}, round by round"
