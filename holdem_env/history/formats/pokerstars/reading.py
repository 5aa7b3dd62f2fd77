"""Cuts an export into hands, and gives each as the fields of PHH."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from holdem_env.history.formats.entries import Entry, NotPlayedError, Source, numbered_lines
from holdem_env.history.formats.phh.site_terms import SiteTerms
from holdem_env.history.formats.pokerstars.bookkeeping import Books
from holdem_env.history.formats.pokerstars.heading import HandStart, Heading, find_start, read_heading
from holdem_env.history.formats.pokerstars.money import as_number
from holdem_env.history.formats.pokerstars.seating import ForcedBets, forced_bets, players_in_order
from holdem_env.history.formats.pokerstars.transcript import SitePlayer, Transcript
from holdem_env.history.formats.sites import language_of, other_format, refusal
from holdem_env.support.errors import InputError, quote

Lines = list[tuple[int, str]]

MAX_LINES = 20_000  # in a hand; real ones have under 200
MAX_LINE_LENGTH = 1000

_BLANKS = " \t\0\x1a\ufeff"
_SEAT_COUNT = re.compile(r"\b([0-9]{1,2})-max", re.IGNORECASE)
_PART_OF_A_HAND = re.compile(
    r"^(?:\*\*\* \w|Seat \d|Total pot |actions *=)|: (?:folds|checks)$", re.MULTILINE
)
_WHOLE_LINE = re.compile(r"(?:folds|checks|all-in| pot|\*\*\*|(?i:cancell?ed)|^Seat .*)$")
_MOST_SHOWN = 3  # of warnings, and of faults


def _numbered_lines(blocks: Iterable[str]) -> Iterator[tuple[int, str]]:
    return numbered_lines((block.replace("\N{NO-BREAK SPACE}", " ") for block in blocks), MAX_LINE_LENGTH)


def opens_with_hand(start: str) -> bool:
    """Whether the very first words are a hand's. Then no player's name can pass for another format's line."""
    hand = find_start(start.lstrip(_BLANKS + "\n")[:MAX_LINE_LENGTH].partition("\n")[0].rstrip())
    return hand is not None and hand.column == 0


def is_pokerstars(start: str) -> bool:
    return any(find_start(line.strip(_BLANKS)) for _, line in _numbered_lines([start]) if "#" in line)


def read_pokerstars(source: Source) -> Iterator[Entry]:
    """A hand runs to the next one's first line, since blank lines get lost or doubled as files are saved."""
    start, first, lines = None, 1, Lines()
    for number, line in _numbered_lines(source.blocks):
        line = line.strip(_BLANKS)
        if "#" in line and (following := find_start(line)):
            if before := line[: following.column].strip(_BLANKS):
                lines.append((number, before))
            yield from _entries(start, first, lines) if start else _stray(lines)
            start, first, lines = following, number, []
        elif line and len(lines) <= MAX_LINES:
            lines.append((number, line))
    yield from _entries(start, first, lines) if start else _stray(lines)


def _stray(lines: Lines) -> Iterator[Entry]:
    """Text between hands, such as an e-mail's, is passed over, unless it is itself a hand or part of one."""
    if not lines:
        return
    text = "\n".join(line for _, line in lines[:200])
    if other_format(text) or language_of(text) or _PART_OF_A_HAND.search(text):
        problem = refusal(text) if language_of(text) else None
        site = other_format(text)
        if not problem and site not in (None, "PokerStars", "GGPoker"):
            problem = InputError(f"Here follow hands in the format of {site}. Give them a file of their own.")
        problem = problem or InputError(f"These lines have no hand's first line above them: {quote(text)}.")
        yield Entry("", lines[0][0], problem)


def _entries(start: HandStart, first: int, lines: Lines) -> Iterator[Entry]:
    """A hand, and whatever follows its summary."""
    end = _end_of_summary(lines)
    try:
        if end > MAX_LINES:
            raise InputError(f"The hand is over the limit of {MAX_LINES:,} lines.")
        yield _entry(start, first, lines[:end])
    except InputError as error:
        text = "\n".join([start.rest, *(line for _, line in lines[:4])])
        yield Entry(start.number, first, refusal(text) if language_of(text) else error)
    yield from _stray(lines[end:])


def _end_of_summary(lines: Lines) -> int:
    """The summary ends with the last of the lines on seats that follow one another."""
    texts, has_seats = [line for _, line in lines] + ["*** SUMMARY ***"], False
    for index in range(texts.index("*** SUMMARY ***"), len(lines)):
        is_seat = texts[index][:5] == "Seat "
        if has_seats and not is_seat:
            return index
        has_seats = is_seat
    return len(lines)


def _entry(start: HandStart, first: int, lines: Lines) -> Entry:
    heading, last = read_heading(start), lines[-1][1] if lines else ""
    has_total = any(line.startswith("Total pot ") for _, line in reversed(lines))
    if not has_total and not _WHOLE_LINE.search(last):
        lines = lines[:-1]  # Where a text is cut off, "bets 25" may be what is left of "bets 250".
    transcript, warnings = Transcript(lines), []
    if transcript.other_names and transcript.unknown:  # As when a file's names were only partly replaced.
        warnings.append("The list of seats and the summary have different names. The summary's are used.")
        transcript = Transcript(lines, transcript.other_names)
    if transcript.is_cancelled:
        raise NotPlayedError("The hand was cancelled, and every chip went back.", "cancelled")
    if transcript.has_protected_player:
        problem = "A player who lost the connection is treated as all-in, which no rule here allows."
        raise NotPlayedError(problem, "with all-in protection")
    if not transcript.is_dealt and not transcript.has_summary:
        raise NotPlayedError(f"This {start.site} hand is cut off before the cards are dealt.", "cut off")
    if not transcript.players:
        raise InputError("The hand lists no seats, such as 'Seat 1: Ann ($10 in chips)'.")

    order = players_in_order(transcript, heading)
    forced = forced_bets(transcript, heading, order)
    books = Books(transcript, heading, order, forced)
    actions = books.actions(is_whole=transcript.total is not None)
    terms = SiteTerms(
        rake=0,
        cap=as_number(heading.cap),
        cash_drop=as_number(transcript.cash_drop),
        boards=[board for run, board in sorted(transcript.boards.items()) if run],
        cut_off=transcript.total is None,
    )
    if len(dealt_face_up := [player.name for player in order if player.hole]) == 1:
        terms.hero = dealt_face_up[0]
    results = {}
    if transcript.total is not None:
        faults_in_play = list(books.faults)
        results = _results(books, transcript.total, order, forced, terms)
        if books.faults != faults_in_play and last.startswith("Total pot "):  # The cut is in that line.
            books.faults, results, terms.cut_off = faults_in_play, {}, True

    fields = _stakes(heading, order, forced, books) | {"actions": actions}
    if not any(books.blinds.values()) and transcript.moves and transcript.moves[0].kind == "deal":
        # A bomb pot starts on the flop. PHH cannot say that, so the first round is checked through.
        actions[len(order) : len(order)] = [f"p{number + 1} cc" for number in range(len(order))]
        fields["_first_street"] = "flop"
    fields |= _table(transcript, order) | heading.descriptions | results | {"_site": terms.as_field()}
    warnings += [f"Line {number}, {quote(line)}, is not understood." for number, line in transcript.unknown]
    # If both blinds differ, a tournament's level has changed since the hand's first line was written.
    is_new_level = heading.is_tournament and len(forced.oddities) > 1
    (warnings if is_new_level else books.faults).extend(forced.oddities)
    return Entry(
        start.number, first, fields, tuple(warnings[:_MOST_SHOWN]), " ".join(books.faults[:_MOST_SHOWN])
    )


def _stakes(heading: Heading, order: list[SitePlayer], forced: ForcedBets, books: Books) -> dict[str, Any]:
    listed = order[::-1] if len(order) == 2 else order  # PHH lists the forced bets of two in reverse.
    size, has_dead_money = as_number(forced.big_blind), any(forced.dead.values())
    fields: dict[str, Any] = {
        "variant": "FT" if heading.is_limit else "NT",
        "ante_trimming_status": forced.ante > 0 and not has_dead_money,
        "antes": [as_number(forced.ante + forced.dead[player]) for player in listed],
        "blinds_or_straddles": [as_number(books.blinds[player]) for player in listed],
    }
    if heading.is_limit:
        big_bet = heading.stakes[1] if forced.big_blind == heading.stakes[0] else 2 * forced.big_blind
        fields |= {"small_bet": size, "big_bet": as_number(big_bet)}
    else:
        fields["min_bet"] = size
    if forced.ante and has_dead_money:
        fields["_trimmed_ante"] = as_number(forced.ante)
    return fields | {"starting_stacks": [as_number(player.stack) for player in order]}


def _table(transcript: Transcript, order: list[SitePlayer]) -> dict[str, Any]:
    fields = {"players": [player.name for player in order], "seats": [player.seat for player in order]}
    seat_count = _SEAT_COUNT.search(transcript.about_table)
    about = {"seat_count": seat_count and int(seat_count[1]), "table": transcript.table}
    return fields | {name: value for name, value in about.items() if value}


def _results(
    books: Books, total: int, order: list[SitePlayer], forced: ForcedBets, terms: SiteTerms
) -> dict[str, Any]:
    """The fields that give the text's own result. What the house took and paid goes into `terms`."""
    shares, cash_outs, fees = books.settle(total)
    terms.rake = as_number(sum(fees.values()))
    if fees.keys() - {"Rake"}:
        terms.fees = {name: as_number(fee) for name, fee in fees.items()}
    if any(cash_outs.values()):
        terms.cash_outs = [as_number(cash_outs[player]) for player in order]
    kept = {player: player.stack - books.paid[player] - forced.dead[player] for player in order}
    return {
        "winnings": [as_number(shares[player]) for player in order],
        "finishing_stacks": [as_number(kept[one] + shares[one] + cash_outs[one]) for one in order],
    }
