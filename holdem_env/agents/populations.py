"""Sets of opponents, of which a table meets one for each episode."""

from collections.abc import Iterable, Iterator
from typing import Any, overload

import numpy as np

from holdem_env.agents.base import Agent, check_views, end_programs
from holdem_env.agents.dials import Dials, Styled, styled, styled_policy
from holdem_env.agents.language.agent import unread_replies
from holdem_env.agents.named_settings import kind_in, name_with, settings_in
from holdem_env.agents.turns import ask, tell
from holdem_env.core.moves import CALL
from holdem_env.core.rules import Rules
from holdem_env.encoding.views import Views
from holdem_env.support.errors import InputError, quote, whole_number

_LOWEST = Dials(looseness=0.08, aggression=0.1, bluffs=0.0, stickiness=0.0, bet_size=0.4)
_HIGHEST = Dials(looseness=0.98, aggression=0.95, bluffs=0.7, stickiness=1.0, bet_size=1.2)
_MOST_PLAYERS = 10_000

# Each may be followed by settings, as in "styled:looseness=0.7,bluffs=0".
STYLE_NAMES = ("styled", "population", "held-out")


class Population(Agent):
    """Several agents as one. Environments and evaluations draw a member for each seat and episode.

    It can be indexed and iterated over like a list. A view is answered by member `table_id % len(self)`,
    and all the `styled` members share one compiled call.

    Args:
        members: Agents, such as `load` and `styled` give.
        name: What results call it.

    Attributes:
        held_out: Further players to test against, if `population` set some aside, and otherwise None.

    Raises:
        InputError: There are no members, or one is not an `Agent`.

    >>> Population([styled(looseness=0.2), styled(looseness=0.8)])[1]
    <Agent 'styled:looseness=0.8'>
    """

    # Who plays is hidden state, so no exploiter may take one member's answers for those of the whole.
    stateful = True
    held_out: "Population | None"

    def __init__(self, members: Iterable[Agent], name: str = "population") -> None:
        is_list = isinstance(members, Iterable) and not isinstance(members, str)
        self._members = tuple(members) if is_list else ()
        if not self._members:
            raise InputError(f"A population needs a list of at least one agent, not {quote(members)}.")
        for member in self._members:
            if not isinstance(member, Agent) or isinstance(member, Population):
                raise InputError(
                    f"A member of a population must be a single Agent, not {quote(member)}. agents.load "
                    "makes one from a name or a path, and [*one, *other] joins two populations."
                )
        self.name = name
        self.held_out = None
        self._names = np.array([member.name for member in self._members], object)
        self._is_styled = np.array([type(member) is Styled for member in self._members])
        self._dials = np.array([member.dials if type(member) is Styled else Dials() for member in self])

    @property
    def forgets_each_hand(self) -> bool:
        """Whether no member can carry cards from one deal to another, so that deals may be duplicated."""
        with_memory = [member for member in self if member.stateful or member._hears_ends()]
        return all(getattr(member, "forgets_each_hand", False) for member in with_memory)

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[Agent]:
        return iter(self._members)

    @overload
    def __getitem__(self, index: int) -> Agent: ...
    @overload
    def __getitem__(self, index: slice) -> "Population": ...
    def __getitem__(self, index: Any) -> Agent:
        return Population(self._members[index]) if isinstance(index, slice) else self._members[index]

    def names_at(self, table_ids: np.ndarray) -> np.ndarray:
        """Says who plays.

        Args:
            table_ids: The `table_id` of some views.

        Returns:
            The name of the member that answers each, in an array of objects.
        """
        return self._names[table_ids % len(self)]

    def check_rules(self, rules: Rules) -> None:
        for member in self:
            member.check_rules(rules)

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        check_views(views)
        numbers = views.table_id % len(self)
        is_styled = self._is_styled[numbers]
        self._unread_replies: dict[int, str] = {}
        if is_styled.all():
            return styled_policy(views, self._dials, numbers)
        answers = [(is_styled, *styled_policy(views[is_styled], self._dials, numbers[is_styled]))]
        for number in np.unique(numbers[~is_styled]).tolist():
            member, rows = self._members[number], np.flatnonzero(numbers == number)
            answer = ask(member, views[rows])
            answers.append((rows, answer.given, answer.probabilities))
            self._unread_replies |= {int(rows[index]): why for index, why in unread_replies(member).items()}
        shape = len(views), max(own_moves.shape[1] for _, own_moves, _ in answers)
        moves, probabilities = np.full(shape, CALL), np.zeros(shape)
        for rows, own_moves, own_probabilities in answers:
            columns = slice(own_moves.shape[1])
            moves[rows, columns], probabilities[rows, columns] = own_moves, own_probabilities
        return moves, probabilities

    def end_hand(self, views: Views) -> None:
        numbers = views.table_id % len(self)
        for number in np.unique(numbers).tolist():
            if self._members[number]._hears_ends():
                tell(self._members[number], views[numbers == number])

    def end_programs(self) -> None:
        """Internal. The end of a run calls it, to end the outside programs that members started."""
        end_programs(self._members)

    def _hears_ends(self) -> bool:
        return any(member._hears_ends() for member in self)


def population(size: int = 50, seed: int = 0, *, held_out: int = 50) -> Population:
    """A varied set of `styled` players, and more of them that are held out for testing.

    Each dial's range is cut into as many equal steps as there are players, and each step goes to one
    player. So even a small set runs from tight to loose, and from timid to wild.

    >>> opponents = population(50, seed=0)
    >>> len(opponents), len(opponents.held_out), opponents.held_out[0] in opponents
    (50, 50, False)

    Args:
        size: How many players there are to train against.
        seed: The same seed and sizes give the same players.
        held_out: How many more are set aside. An environment that is given the population never draws them.

    Returns:
        The players to train against. Its `held_out` is the population of the others.

    Raises:
        InputError: A size is not from 1 to 10,000, or the seed is not a whole number of at least 0.
    """
    size = whole_number("size", size, 1, _MOST_PLAYERS)
    held_out = whole_number("held_out", held_out, 1, _MOST_PLAYERS)
    seed = whole_number("seed", seed, 0)
    rng = np.random.default_rng(seed)
    seen = _spread(size, rng)
    unseen = _spread(held_out, rng)
    while not set(seen).isdisjoint(unseen):
        unseen = _spread(held_out, rng)
    arguments = dict(size=size, seed=seed, held_out=held_out)
    drawn = Population(map(Styled, seen), name_with("population", population, arguments))
    drawn.held_out = Population(map(Styled, unseen), name_with("held-out", population, arguments))
    return drawn


def from_style_name(name: str) -> Agent:
    """The agent of a name that starts with one of `STYLE_NAMES`."""
    kind = kind_in(name)
    if kind == "styled":
        return styled(**settings_in(name, styled))
    drawn = population(**settings_in(name, population))
    assert drawn.held_out is not None
    return drawn if kind == "population" else drawn.held_out


def _spread(count: int, rng: np.random.Generator) -> list[Dials]:
    """A Latin hypercube, in hundredths so that names stay short."""
    # Only `random` is used, as NumPy may change how it shuffles.
    steps, within = rng.random((2, count, len(Dials._fields)))
    shares = (steps.argsort(axis=0) + within) / count
    return [Dials(*row) for row in (_LOWEST + shares * np.subtract(_HIGHEST, _LOWEST)).round(2).tolist()]
