"""`holdem equity`: each hand's share of the pot."""

from typing import Annotated, Any

import typer

from holdem_env.cli.flags import AsJson
from holdem_env.cli.output import counted, print_json, print_table
from holdem_env.core.cards import parse_cards
from holdem_env.support.errors import InputError


def command(
    hands: Annotated[
        list[str],
        typer.Argument(help="2 to 10 hands or ranges: AsAh, QQ+,AKs,A5s-A2s,KQo:0.5, 15% or random."),
    ],
    board: Annotated[str, typer.Option(help="Up to five board cards.", show_default=False)] = "",
    dead: Annotated[str, typer.Option(help="Cards that are out of the deck.", show_default=False)] = "",
    exact: Annotated[
        bool | None,
        typer.Option("--exact/--sample", help="Count every showdown, or sample.  [default: exact if quick]"),
    ] = None,
    samples: Annotated[int, typer.Option(help="The showdowns to draw when sampling.")] = 1_000_000,
    seed: Annotated[int | None, typer.Option(help="Makes sampling repeatable.")] = None,
    pot: Annotated[float | None, typer.Option(help="For pot odds: the pot, the bet included.")] = None,
    to_call: Annotated[float | None, typer.Option(help="For pot odds: the price of a call.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out each hand's or range's share of the pot."""
    from holdem_env.ranges.equity import equity
    from holdem_env.ranges.odds import pot_odds
    from holdem_env.ranges.range import Range

    if (pot is None) != (to_call is None):
        raise InputError("Pot odds need both --pot and --to-call.")
    odds = None if pot is None or to_call is None else pot_odds(to_call=to_call, pot=pot)
    ranges = [Range(text) for text in hands]
    shares = equity(ranges, board, dead, exact=exact, samples=samples, seed=seed)
    result = {"hands": hands, "equity": list(shares), **vars(shares), "pot_odds": odds}
    result |= _describe([next(iter(one)) if len(one) == 1 else "" for one in ranges], board, dead)
    if as_json:
        print_json(result, "no-limit")
    else:
        _print(result)


def _describe(known: list[str], board: str, dead: str) -> dict[str, list[Any]]:
    """What each known hand has made and, if all are known, its outs. A range is "", and gets None."""
    from holdem_env.core.hand_names import best_hand
    from holdem_env.ranges.odds import outs

    size = len(parse_cards(board))
    best = [best_hand(f"{hole} {board}") if hole and size >= 3 else None for hole in known]
    return {
        "best_hands": [hand and hand._asdict() for hand in best],
        "outs": [
            outs(hole, board, against=known[:seat] + known[seat + 1 :], dead=dead).cards
            if all(known) and size in (3, 4)
            else None
            for seat, hole in enumerate(known)
        ],
    }


def _print(result: dict[str, Any]) -> None:
    total = result["showdowns"]
    columns = {"hand": result["hands"], "equity": [f"{share:.2%}" for share in result["equity"]]}
    if not result["exact"]:
        columns["standard error"] = [f"{error:.3%}" for error in result["standard_errors"]]
    for name in ("wins", "ties"):
        columns[name] = [f"{count / total:.2%}" for count in result[name]]
    if any(result["best_hands"]):
        columns["holds"] = [hand["name"] if hand else "" for hand in result["best_hands"]]
    if any(result["outs"]):
        columns["outs"] = [len(cards) or "" for cards in result["outs"]]
    print_table(list(columns), zip(*columns.values(), strict=True))
    method = "Exact, over" if result["exact"] else "Sampled from"
    print(f"{method} {counted(round(total), 'showdown')}.")
    if result["pot_odds"] is not None:
        print(f"A call breaks even at {result['pot_odds']:.2%} equity.")
