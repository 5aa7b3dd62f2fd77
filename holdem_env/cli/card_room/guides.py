"""The pages that a player can ask for. Each fits on the screen with the legal moves under it."""

from rich.text import Text

from holdem_env.cli.card_room.wording import cards_text, paragraph
from holdem_env.core.hand_names import best_hand
from holdem_env.core.rules import Rules
from holdem_env.display.scene import stakes

_COMMANDS = {
    "fold, f": "give up the hand",
    "check, k, x": "pass, when there is nothing to call",
    "call, c": "match the bet, or check if there is none",
    "raise 60, r 60, bet 60": "make your total for this round 60",
    "raise by 40": "add 40 to the current bet",
    "pot, half pot, 75%": "raise by that share of the pot after a call",
    "min, 3bb": "the smallest raise; a raise to three big blinds",
    "all in": "bet or call with every chip",
    "show, muck": "at a showdown, turn your cards up or give up unseen",
    "hint": "your hand, its outs, and the shipped agent's play",
    "rules, rankings": "how the game is played, and what beats what",
    "cash out": "between hands, leave with your chips",
    "quit, Ctrl-C": "leave at once; an unfinished hand does not count",
}
_EXAMPLES = (
    *("9h8h7h6h5h", "QsQhQdQc4s", "KsKhKd8c8s", "AdJd9d6d3d", "Ts9h8d7c6s"),
    *("7s7h7dKc2s", "JsJh4d4cAs", "TsThKd6c3s", "AsQh9d5c3s"),
)
_RULES = (
    "You get two cards that only you see. Five shared cards follow, face up: three on the flop, one on the "
    "turn, one on the river. There is betting before the flop and after each of these. You win the pot if "
    "all others fold, or if at the showdown your best five of the seven cards beat theirs. Ties split it.",
    "The button (D) moves on each hand. The two players to its left post the blinds; with two players the "
    "button posts the small one. Before the flop the player after the blinds is first, later the player "
    "after the button. On your turn you fold, check if there is nothing to call, call, or raise.",
)
_SHOWDOWNS = {
    "show": "At a showdown every hand is shown.",
    "muck_losers": "At a showdown beaten hands stay hidden.",
    "choose": "At a showdown you may muck, which gives up the pot.",
}


def help_page() -> list[Text]:
    rows = [Text.assemble((f"  {words:<24}", "cyan"), meaning) for words, meaning in _COMMANDS.items()]
    return [Text("What you can type", "bold"), *rows]


def rankings_page(symbols: bool) -> list[Text]:
    rows = [
        Text.assemble(f"  {best_hand(cards).category:<18}", cards_text(cards, symbols)) for cards in _EXAMPLES
    ]
    ties = (
        "Between two hands of a kind the higher cards win: first those that make the hand, then the rest of "
        "the five. The ace is high, and low only in 5-4-3-2-A. Suits never rank. T is a ten."
    )
    return [Text("Hand rankings, from the best", "bold"), *rows, Text(), *paragraph(ties)]


def rules_page(rules: Rules, clock: float) -> list[Text]:
    least = "one big blind"
    if rules.min_raise == "previous":
        least = "the round's largest bet or raise (at least a big blind)"
    raising = (
        f"A raise adds {least} or more, and may be all your chips. An all-in for less is allowed, but does "
        "not reopen the betting. Once all-in you can win from each player only as much as you paid; the "
        "rest makes side pots. A player without chips is out."
    )
    house = [", ".join(stakes(rules)) + ".", _SHOWDOWNS[rules.showdown]]
    if rules.max_raises is not None:
        house.append(f"Bets and raises are capped at {rules.max_raises:,} a round.")
    if clock:
        house.append(f"After {clock:g} seconds you check if that is free, and fold if not.")
    lines = [Text("No-limit Texas Hold'em", "bold")]
    for text in (*_RULES, raising):
        lines += [*paragraph(text), Text()]
    return lines + paragraph(" ".join(house))
