"""Who was dealt in, in what order, and what each had to post."""

import re
from typing import NamedTuple

from holdem_env.history.formats.pokerstars.heading import Heading
from holdem_env.history.formats.pokerstars.money import as_text
from holdem_env.history.formats.pokerstars.transcript import Event, SitePlayer, Transcript
from holdem_env.support.errors import InputError, quote

_BUTTON = re.compile(r"Seat #([0-9]{1,2}) is the button")
_TOOK_PART = re.compile(r"\b(?:folded|showed|mucked)\b")


class ForcedBets(NamedTuple):
    big_blind: int
    ante: int  # what all were asked for
    dead: dict[SitePlayer, int]  # beyond that: a big-blind ante, or a missed blind
    blinds: dict[SitePlayer, int]  # in full, even if the player was short; negative for a post
    antes_paid: dict[SitePlayer, int]
    live: dict[SitePlayer, int]  # the blinds as they were paid
    oddities: list[str]  # blinds that are not those of the first line


def players_in_order(transcript: Transcript, heading: Heading) -> list[SitePlayer]:
    """Those who were dealt in, from the button's left."""
    active = {event.player for event in transcript.posts + transcript.moves}

    def was_dealt_in(player: SitePlayer) -> bool:
        if player in active or player.hole:
            return True
        if "out of hand" in player.note:  # The summary may still say that it folded.
            return False
        if _TOOK_PART.search(player.outcome):
            return True
        # In a hand that is cut off, some are yet to move. A tournament deals to those who sit out.
        is_out = "sitting out" in player.note and not heading.is_tournament
        return not transcript.has_summary and not is_out and player.stack > 0

    players = sorted(filter(was_dealt_in, transcript.players.values()), key=lambda player: player.seat)
    if len(players) < 2:
        raise InputError("Fewer than two of the seats take part in the hand.")
    button = _button(transcript, players)
    return sorted(players, key=lambda player: player.seat <= button)


def _button(transcript: Transcript, players: list[SitePlayer]) -> int:
    """The button's seat, which may be empty."""
    stated = _BUTTON.search(transcript.about_table)
    if stated and (len(players) > 2 or int(stated[1]) in (player.seat for player in players)):
        return int(stated[1])
    blind = next((post for post in transcript.posts if post.kind in ("small", "big")), None)
    if not blind or not blind.player:
        raise InputError("No line says which seat is the button, and no blind tells.")
    if len(players) > 2:
        return blind.player.seat - 1
    # Heads-up with a dead button, it shows in who moves first on the flop. Else the small blind has it.
    for dealt, move in zip(transcript.moves, transcript.moves[1:], strict=False):
        if dealt.kind == "deal" and move.player and move.kind in ("check", "bet", "fold"):
            return move.player.seat - 1
    return blind.player.seat - (blind.kind == "big")


def forced_bets(transcript: Transcript, heading: Heading, order: list[SitePlayer]) -> ForcedBets:
    posts = transcript.posts
    small, big = (next((post for post in posts if post.kind == kind), None) for kind in ("small", "big"))
    if not small:  # The first may be a newcomer's post in the small blind's seat. The summary tells.
        named = (post for post in posts if post.player and "(big blind)" in post.player.outcome)
        big = next((post for post in named if post.kind == "big"), big)
    if small and big and small.line > big.line and order[order.index(big.player) - 1] is not small.player:  # type: ignore[arg-type]
        small = None  # It is a missed blind, in a hand that has no small blind of its own.
    # A limit game is named by its bets, of which the smaller is the big blind. Some sites give its blinds.
    is_by_bets = heading.is_limit and not (big and big.amount == heading.stakes[1])
    small_blind, big_blind = (0, heading.stakes[0]) if is_by_bets else heading.stakes
    too_small = [post for post in posts if post.kind == "big" and post is not big and post.amount < big_blind]
    oddities = [
        f"Line {post.line}: {quote(post.player.name)} posts {as_text(post.amount)}, but the first line has "
        f"a blind of {as_text(size)}."
        for post, size in [(small, small_blind), (big, big_blind), *((post, big_blind) for post in too_small)]
        if post and post.player and size and post.amount != size and not _is_short(post, size, posts)
    ]
    if big and big.amount and not _is_short(big, big_blind, posts):
        big_blind = big.amount

    ante, antes_paid, dead = _antes(posts, order)
    live, blinds = dict.fromkeys(order, 0), dict.fromkeys(order, 0)
    for post in posts:
        player, kind = post.player, post.kind
        assert player
        if post is small or post is big:
            live[player] = max(live[player], post.amount)
            is_short = _is_short(post, small_blind if post is small else big_blind, posts)
            blinds[player] = (small_blind if post is small else big_blind) if is_short else live[player]
        elif kind in ("small", "dead"):
            dead[player] += post.amount
        elif kind == "straddle" or (kind in ("big", "post") and post.amount > big_blind):
            live[player] = post.amount  # It includes any earlier blind of the player's.
            blinds[player] = 2 * big_blind if _is_short(post, 2 * big_blind, posts) else post.amount
        elif kind != "ante":
            live[player] = min(post.amount, big_blind)
            blinds[player] = live[player] if blinds[player] > 0 else -live[player]
            dead[player] += post.amount - live[player]

    if not big:  # One who is all-in for the ante posts no blind, but the others must still call it.
        after = order.index(small.player) + 1 if small and small.player else int(len(order) > 2)
        due = order[after % len(order)]
        if due.stack == antes_paid[due] + dead[due]:
            blinds[due] = big_blind
    if big and big.player and _is_straddle_skipped(transcript, order, big.player, blinds):
        blinds = {player: -blind if blind > big_blind else blind for player, blind in blinds.items()}
    return ForcedBets(big_blind, ante, dead, blinds, antes_paid, live, oddities)


def _is_straddle_skipped(
    transcript: Transcript, order: list[SitePlayer], big: SitePlayer, blinds: dict[SitePlayer, int]
) -> bool:
    """Whether play starts left of the big blind, though a later seat has straddled. Sites differ in that."""
    first = transcript.moves[0].player if transcript.moves else None
    is_straddled = max(blinds.values()) > blinds[big]
    return is_straddled and first is order[(order.index(big) + 1) % len(order)] and blinds[first] <= 0


def _is_short(blind: Event, size: int, posts: list[Event]) -> bool:
    """Whether a blind is less than its size because the player has no more."""
    if blind.amount >= size or not blind.player:
        return False
    return blind.player.stack == sum(post.amount for post in posts if post.player is blind.player)


def _antes(
    posts: list[Event], order: list[SitePlayer]
) -> tuple[int, dict[SitePlayer, int], dict[SitePlayer, int]]:
    """The ante that all were asked for, what each paid of it, and what each paid in other antes."""
    if not any(post.kind == "ante" for post in posts):
        return 0, dict.fromkeys(order, 0), dict.fromkeys(order, 0)
    posted: dict[SitePlayer | None, list[int]] = {player: [] for player in order}
    for post in posts:
        if post.kind == "ante":
            posted[post.player].append(post.amount)
    ante = 0
    if all(posted.values()):
        in_full = [posted[player][0] for player in order if posted[player][0] < player.stack]
        ante = min(in_full, default=max(amounts[0] for amounts in posted.values()))
    paid = {player: min(ante, sum(posted[player])) for player in order}
    return ante, paid, {player: sum(posted[player]) - paid[player] for player in order}
