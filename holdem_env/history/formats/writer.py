"""What the writer of any format does, for `convert`."""

import abc
import collections
import re

from holdem_env.history.formats.phh.fields import plain_actions
from holdem_env.history.formats.phh.site_terms import SiteTerms, site_terms
from holdem_env.history.replaying import Replay

# The fields that a format holds in a form of its own, or that change nothing once a hand has been played.
_PLAY = {
    *("variant", "ante_trimming_status", "antes", "blinds_or_straddles", "min_bet", "small_bet", "big_bet"),
    *("starting_stacks", "actions", "finishing_stacks", "winnings", "players", "_trimmed_ante", "_site"),
    *("_min_raise", "_max_raises", "_showdown"),
}
_TERMS = {"fees": "the names of fees", "cap": "the chips beyond a cap", "cash_outs": "a cash-out"}


class Writer(abc.ABC):
    """Turns replayed hands into the text of one file, piece by piece.

    Attributes:
        written: How many hands the file has so far. The caller counts them.
        losses: How many of those lost each thing that the format has no place for, such as "commentary".
    """

    def __init__(self) -> None:
        self.written = 0
        self.losses = collections.Counter[str]()

    @abc.abstractmethod
    def add(self, result: Replay) -> str:
        """The text of a hand that is "ok" or "undetermined", after any heading that the file needs first.

        Raises:
            InputError: The format cannot hold the hand. The writer is as it was, and may be given others.
        """

    def count_losses(self, result: Replay, again: Replay) -> None:
        """Counts what a hand has that it lacks once it is written and read back as `again`."""
        ours, theirs = result.fields, again.fields
        lost = [f"the field {name}" for name in ours if name not in _PLAY and theirs.get(name) != ours[name]]
        if result.players != again.players and "players" in ours:
            lost.append("a name, which was changed")
        if any("#" in action for action in ours["actions"]):
            lost.append("commentary")
        if _cards(result) - _cards(again):
            lost.append("cards that were not shown")
        if result.rake != again.rake:
            lost.append("the rake")
        if terms := site_terms(ours):
            kept = site_terms(theirs) or SiteTerms(rake=0)
            lost += [words for name, words in _TERMS.items() if getattr(terms, name) != getattr(kept, name)]
        self.losses.update(lost)

    def finish(self) -> str:
        """What follows the last hand."""
        return ""


def _cards(result: Replay) -> set[bytes]:
    return set(re.findall(rb"[2-9TJQKA][cdhs]", plain_actions(result.fields["actions"])))
