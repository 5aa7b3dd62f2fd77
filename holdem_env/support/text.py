"""Users' text stays text, in a terminal and in LaTeX."""

import re
import unicodedata

_BIDI_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # At the start of a row, the `\\` before would take them.
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)


def plain(text: object) -> str:
    r"""Text on one line, with anything that a terminal would obey spelled out.

    >>> print(plain("Zoë\x1b[2J"))
    Zoë\x1b[2J
    """
    return "".join(
        ascii(char)[1:-1]
        if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(char) in _BIDI_CONTROLS
        else char
        for char in str(text)
    )


def latex_text(text: str) -> str:
    r"""Text that LaTeX sets as it stands.

    >>> print(latex_text(r"50% \input{a_b} --seed"))
    50\% \textbackslash{}input\{a\_b\} -{}-seed
    """
    return re.sub(r"([-',])(?=\1)", r"\1{}", plain(text).translate(_LATEX))  # A pair would be a ligature.
