"""The field `_site`, which holds what a poker site's hand has and PHH has no field for."""

from typing import Annotated, Any

import msgspec

from holdem_env.history.playback_state import MAX_AMOUNT
from holdem_env.support.errors import InputError

_Amount = Annotated[float, msgspec.Meta(ge=0, le=MAX_AMOUNT)]
_Change = Annotated[float, msgspec.Meta(ge=-MAX_AMOUNT, le=MAX_AMOUNT)]
_Board = Annotated[str, msgspec.Meta(pattern=r"^([2-9TJQKA][cdhs]){3,5}\Z")]


class SiteTerms(msgspec.Struct):
    """Amounts are in the file's units."""

    rake: _Amount  # all that the house took from the pot
    fees: dict[str, _Amount] = {}  # the parts of that, by name, if it is not all plain rake
    cap: _Amount = 0  # the most that a player can lose
    cash_drop: _Amount = 0  # what the house added to the pot
    cash_outs: list[_Change] = []  # by player: what the house paid beside the pot, less what it kept
    boards: Annotated[list[_Board], msgspec.Meta(max_length=3)] = []  # after the first, each whole
    hero: str = ""  # the player whose export it is
    cut_off: bool = False

    def as_field(self) -> dict[str, Any]:
        """Without what is zero or empty, but for the rake, by which the field is known."""
        return {"rake": 0} | {name: value for name, value in msgspec.structs.asdict(self).items() if value}


def site_terms(fields: dict[str, Any]) -> SiteTerms | None:
    """None unless the hand is a site's. A `_site` that is no table with a rake is some other program's."""
    value = fields.get("_site")
    if type(value) is not dict or "rake" not in value or value.keys() - SiteTerms.__struct_fields__:
        return None
    try:
        return msgspec.convert(value, SiteTerms)
    except msgspec.ValidationError as error:
        raise InputError(f"The field _site cannot be used: {error}.") from None
