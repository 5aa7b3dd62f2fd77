"""How PHH names each game, and which fields give its bet sizes."""

from holdem_env.support.errors import InputError, quote

# PHH has no code for the last three. Under these names, other readers refuse them and misread nothing.
CODES = {"no-limit": "NT", "limit": "FT", "flop": "flop", "leduc": "leduc", "kuhn": "kuhn"}
# The smallest bet comes first. In Leduc and Kuhn the sizes are fixed by the game.
BET_FIELDS = {
    "no-limit": ("min_bet",),
    "limit": ("small_bet", "big_bet"),
    "flop": ("small_bet",),
    "leduc": (),
    "kuhn": (),
}

_BY_CODE = {code.upper(): variant for variant, code in CODES.items()}
_OTHER_GAMES = {
    "NS": "no-limit short-deck hold'em",
    "PO": "pot-limit Omaha",
    "FO/8": "fixed-limit Omaha high/low",
    "F7S": "seven card stud",
    "F7S/8": "seven card stud high/low",
    "FR": "razz",
    "N2L1D": "no-limit deuce-to-seven single draw",
    "F2L3D": "fixed-limit deuce-to-seven triple draw",
    "FB": "badugi",
}


def variant_named(code: object) -> str:
    """The `Rules.variant` that a file's field `variant` stands for."""
    key = str(code).strip().upper()
    if key in _BY_CODE:
        return _BY_CODE[key]
    name = f" ({_OTHER_GAMES[key]})" if key in _OTHER_GAMES else ""
    ours = ", ".join(map(repr, CODES.values()))
    raise InputError(f"The variant {quote(code)}{name} is not supported. The ones that are: {ours}.")
