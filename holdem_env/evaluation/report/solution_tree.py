"""Turns a solution into the data of its page: as much of its tree as there is room for."""

import base64
import heapq
import json
import math
import re
import zlib
from collections.abc import Iterator

import numpy as np

from holdem_env.core.cards import RANKS, format_cards, parse_cards
from holdem_env.core.variants import VARIANTS
from holdem_env.evaluation.report.contents import Data, describe
from holdem_env.evaluation.report.storyboard import cut_short
from holdem_env.ranges.holdings import CHART_CELL, STARTING_HANDS
from holdem_env.solving.betting_tree import DEAL, DECISION
from holdem_env.solving.profile import Node
from holdem_env.solving.random_boards import RandomBoardsSolution
from holdem_env.solving.solution import Solution, Solved
from holdem_env.solving.tree import PublicTree
from holdem_env.support.errors import InputError, quote

_ROOM = 9_700_000  # bytes for the nodes, which keeps the file under 10 MB
_MOST_NODES = 5000  # Narrow ranges take little room, but as long to work out.
_MOST_BOARDS = 10  # of a random sample, since each is solved again
_BITS = 12  # that a figure keeps: of a probability, of the starting pot, or of a holding's own weight
_FLOP = re.compile("(.[cdhs]){3}")

Steps = tuple[str, ...]  # The moves and cards that lead to a node. A random board is the first.


@describe.register(Solved)
def solution_page(solution: Solution | RandomBoardsSolution, line: str = "") -> Data:
    """The data for a solution's page.

    Args:
        solution: What `solve` gave.
        line: Where the page opens, as moves and cards with commas between. What follows it gets room first.

    Returns:
        What `write_page` takes.

    Raises:
        InputError: It is no solution, or its tree has no such line.
    """
    if not isinstance(solution, Solved) or not isinstance(line, str):
        raise InputError(f"line is for a solution, and is text such as 'check, call', not {quote(line)}.")
    figures, room = solution.to_dict(), _ROOM
    nodes: Data = {}
    start: Steps | None = None
    boards: dict[Steps, list[list[int]]] = {}
    for prefix, root, wanted in _roots(solution, line):
        start, boards[prefix] = wanted if start is None else start, _holdings(root.profile.tree)
        room -= len(json.dumps(boards[prefix]))
        for path, node in _in_order(root, prefix, wanted):
            entry, key = _entry(node, wanted), ", ".join(path)
            room -= len(json.dumps({key: entry}))
            if room < 0 or len(nodes) == _MOST_NODES:
                break
            nodes[key] = entry
        else:
            continue
        break
    sample = list(dict.fromkeys([*(prefix[0] for prefix in boards if prefix), *figures.get("boards", [])]))
    subgame = figures["subgame"]
    settings = figures["rules"] | figures["sizes"] | ({"stack": None} if subgame else {})
    return _heading(figures) | {
        "seed": str(figures["seed"]) if sample else None,
        "settings": {key: value for key, value in settings.items() if value is not None},
        "options": subgame and {key: cut_short(str(value)) for key, value in subgame.items()},
        "solution": {name: figures.get(name) for name in ("values", "best_response_values", "ci95")},
        "tree": _chart(root.profile.tree)
        | {
            "nodes": nodes,
            "start": start,
            "sample": sample,
            "held": {"".join(prefix): held for prefix, held in boards.items()},
            "decimals": max(3 - math.floor(math.log10(root.pot)), 0),
            "is_subgame": bool(subgame),
            "limits": f"10 MB and {_MOST_NODES:,} nodes" + (f", on {_MOST_BOARDS} boards" if sample else ""),
        },
    }


def check_line(solution: Solution | RandomBoardsSolution, line: str) -> None:
    """Raises an `InputError` unless `solution_page` can start at the line."""
    next(_roots(solution, line))


def _heading(figures: Data) -> Data:
    subgame, game = figures["subgame"], VARIANTS[figures["rules"]["variant"]].title
    facts = [
        f"exploitability {figures['exploitability_pct']:.3g}% of the pot",
        f"{figures['iterations']:,} iterations",
    ]
    if not subgame:
        return {"title": f"Solution of {game}", "facts": facts}
    board = subgame.get("board") or f"a random {subgame['street']}"
    facts = [game, f"a pot of {subgame['pot']:,} and {subgame['stack']:,} behind", *facts]
    return {
        "title": f"Solution of {cut_short(subgame.get('name', 'the subgame'))} on {board}",
        "facts": facts,
    }


def _roots(solution: Solution | RandomBoardsSolution, line: str) -> Iterator[tuple[Steps, Node, Steps]]:
    """The steps to each tree's root, that root, and the wanted steps. Boards are solved as needed."""
    steps = [step.strip() for step in line.split(",") if step.strip()]
    if isinstance(solution, Solution):
        yield (), solution.root, tuple(_plain_steps(solution.root, steps))
        return
    try:
        first = format_cards(parse_cards(steps[0])) if steps else solution.boards[0]
    except InputError as error:
        raise InputError(f"With random boards, a line begins with its board. {error}") from None
    for board in list(dict.fromkeys([first, *solution.boards]))[:_MOST_BOARDS]:
        root = solution.on_board(board).root
        yield (board,), root, (board, *_plain_steps(root, steps[1:] if board == first else []))


def _plain_steps(node: Node, steps: list[str]) -> Iterator[str]:
    """The steps as the tree names them, so that "all-in" becomes "raise 900"."""
    for step in steps:
        if _kind(node) == DEAL:
            after = node.deal(step)
            yield format_cards(after.cards[len(node.cards) :])
        else:
            after = node.play(step)
            yield after.history[-1]
        node = after


def _kind(node: Node) -> str:
    """The node's kind, or "all-in" where cards are due but no more bets."""
    return "all-in" if node.kind == DEAL and node.line.children[0].kind != DECISION else node.kind


def _next_cards(node: Node, wanted: Steps) -> list[str]:
    """What can be dealt. Of whole flops, that is the wanted one and one of each set that differs by suits."""
    tree = node.profile.tree
    if _kind(node) != DEAL:
        return []
    if tree.shape.board_sizes[node.line.street + 1] == len(node.cards) + 1:
        return [format_cards([card]) for card in tree.shape.deck if card not in node.cards]
    flops = [format_cards(board.cards) for board in tree.boards.listed if board.depth == 1]
    return list(dict.fromkeys([*filter(_FLOP.fullmatch, wanted), *flops]))


def _in_order(root: Node, prefix: Steps, wanted: Steps) -> Iterator[tuple[Steps, Node]]:
    """Every node: first those on and after the wanted line, then by street, and then the likeliest lines."""

    def ranked(path: Steps, node: Node) -> tuple[tuple[bool, int, float], Steps, Node]:
        aside = path[: len(wanted)] != wanted[: len(path)]
        return (aside, len(node.cards), -node.chance), path, node

    waiting = [ranked(prefix, root)]
    while waiting:
        _, path, node = heapq.heappop(waiting)
        yield path, node
        following = dict(zip(node.moves, node.children, strict=True))
        following |= {cards: node.deal(cards) for cards in _next_cards(node, wanted)}
        for step, child in following.items():
            heapq.heappush(waiting, ranked((*path, step), child))
            vars(child).pop("ranges", None)  # Thousands wait, and most are never shown.


def _entry(node: Node, wanted: Steps) -> Data:
    """A node's figures. Its rows are each player's range and values, then the strategy and move values."""
    tree, player, entry = node.profile.tree, node.player, dict[str, object]()
    chips = 2.0 ** (math.floor(math.log2(node.profile.root.pot)) - _BITS)
    rows, held = [], tree.ranges > 0
    means: list[float | None] = [None, None]
    for seat, (weights, shares) in enumerate(zip(node.ranges, np.nan_to_num(node.shares), strict=True)):
        values, (fractions, powers) = node.values(seat), np.frexp(weights[held[seat]])
        rows += [np.ldexp(_rounded(fractions, 2.0**-_BITS), powers), _rounded(values[held[seat]], chips)]
        means[seat] = float(np.nan_to_num(values) @ shares) if shares.any() else None
    if player is not None:
        rows += [*_rounded(node.strategy[:, held[player]], 2.0**-_BITS)]
        rows += [*_rounded(node.move_values()[:, held[player]], chips)]
        stack = tree.betting.start.starting_stacks[tree.betting.seats[player]]
        sizes = [
            "all-in" if line.paid[player] == stack else size
            for line, size in zip(node.line.children, node.line.sizes, strict=True)
        ]
        entry = {"player": player, "moves": node.moves, "sizes": sizes, "frequencies": None}
        if means[player] is not None:
            entry["frequencies"] = [*node.strategy_of().values()]
    # Rounded floats end in zero bytes, which pack well once each figure's first bytes, second bytes, and
    # so on, lie together.
    planes = np.concatenate(rows).astype("<f4").view(np.uint8).reshape(-1, 4).T
    return entry | {
        "kind": _kind(node),
        "board": node.board,
        "pot": node.pot,
        "chance": node.chance,
        "values": means,
        "cards": _next_cards(node, wanted) or None,
        "rows": base64.b64encode(zlib.compress(planes.tobytes())).decode(),
    }


def _rounded(figures: np.ndarray, step: float) -> np.ndarray:
    return np.round(figures / step) * step


def _holdings(tree: PublicTree) -> list[list[int]]:
    """By player, the holdings that its rows have a figure for."""
    return [np.flatnonzero(weights).tolist() for weights in tree.ranges]


def _chart(tree: PublicTree) -> Data:
    """The chart's cells, and each holding's name and cell. With one hole card, a cell is a rank."""
    names = [format_cards(cards) for cards in tree.holdings.tolist()]
    if tree.shape.hole_cards == 2:
        return {"holdings": names, "cell_of": CHART_CELL.tolist(), "cells": STARTING_HANDS, "columns": 13}
    cells = sorted({name[0] for name in names}, key=RANKS.index, reverse=True)
    return {
        "holdings": names,
        "cell_of": [cells.index(name[0]) for name in names],
        "cells": cells,
        "columns": 3,
    }
