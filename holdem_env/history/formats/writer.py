"""What the writer of any format does, for `convert`."""

import abc
import collections

from holdem_env.history.replaying import Replay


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

    def finish(self) -> str:
        """What follows the last hand."""
        return ""
