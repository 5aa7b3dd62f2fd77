"""Finds the move that a free text settles on. It knows English, and nothing of the hand.

A move counts only where the words around it are known to state a choice. So "I won't fold", "if he bets, I
fold" and "a call is too loose" state none, and whatever is new or unclear is refused and never guessed.
"""

import itertools
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

WEAK, FIRM, LABELLED = range(3)  # "I would call"; "I call" or "Call."; "Action: call"
UNCLEAR = "unclear"  # the verb of an answer such as "Action: call or fold"
_LONGEST = 20_000  # Characters that are read, from the end.
_LONGEST_SENTENCE = 2000  # A longer one is from a model that is stuck, and would take seconds to read.


class UnusableReply(Exception):
    """A reply gives no one legal move. The message says why, to the model and to the user."""


class Statement(NamedTuple):
    """A move that a reply states."""

    verb: str  # "fold", "check", "call", "raise", "all-in", "show" or "muck"
    size: str  # the words after it that give an amount, if any
    rank: int


def _any(words: str) -> str:
    """A pattern for any of some whole words, in which an underscore stands for a space."""
    return rf"(?:{'|'.join(words.split()).replace('_', ' ')})(?![\w'])"


_VERBS = {
    "all-in": _any("(?:(?:go|going|move|moving|push|pushing|shove|jam|raise|bet)_(?:to_)?)?all-in shove"
                   " shoving jam jamming push"),
    "raise": _any("min-raise min-bet (?:re-?)?rais(?:e|ing) (?:[3-5]-?|c-?|value_|three-)?bet(?:ting)?"
                  " open(?:-raise)?(?=_to) make_it(?=_[0-9])"),
    "fold": _any("fold folding"),
    "check": _any("check checking"),
    "call": _any("(?:flat[-_])?call calling limp"),
    "show": _any("show"),
    "muck": _any("muck"),
}  # fmt: skip
_NUMBER = r"[0-9]{1,18}(?:\.[0-9]{1,9})?(?![0-9])"
_POT = rf"(?:(?:{_NUMBER}(?:/[1-9][0-9]?)? ?(?:%|x|times)?|half|full)[ -]?(?:of )?)?(?:the )?pot(?:-sized?)?"
_CHIPS = rf"{_NUMBER}(?: ?{_any('k x bbs? big_blinds? chips? dollars?')})?"
_AMOUNT = rf"(?:{_POT}|{_CHIPS}|(?:the )?{_any('min minimum')})"
_LINK = rf"(?: {_any('it the_bet up to by for of a total from more another about around')})*"
_SIZE = rf"(?:{_LINK} {_AMOUNT}(?: {_any('more total in_total on_top')})?){{0,3}}+"
_ANY_VERB = "|".join(f"(?:{pattern})" for pattern in _VERBS.values())
_MOVE = rf"(?<![\w'-])(?P<verb>{_ANY_VERB})(?P<size>{_SIZE})"
_MENTION = re.compile(_MOVE)
_ITEM = rf"(?<![\w'-])(?:{_ANY_VERB}){_SIZE}"
_LIST = re.compile(rf"{_ITEM}(?:(?:,? (?:or|and|nor|then|and then) |, | ?/ ?|-)(?:an? |to )?{_ITEM})+")
_LONE_MOVE = re.compile(rf"(?:i (?:will )?)?{_ITEM}[.!]?")

_FILLER = _any(
    "so then now just simply actually definitely therefore thus hence instead still probably also here and "
    "ok okay well yes sure alright finally overall ultimately easy clear standard"
)
_INTENT = _any(
    "will am_going_to am_gonna am choose(?:_to)? chose_to decide_to have_decided_to decided_to opt_to "
    "elect_to want_to would_like_to have_to must need_to go_with go_ahead_and select pick make(?:_the)?"
)
_BEST = _any("best right correct optimal better clear only")
_NOUN = _any("move action decision answer choice play option response")
# What may stand before a move, up to the start of its clause or to a first person.
_FIRM_LEAD = re.compile(
    rf"(?:\b(?:i|we|let us)(?: {_FILLER}| {_INTENT})*|\bmy (?:final )?{_NOUN} (?:here )?(?:is|will be)"
    rf"(?: to)?)(?: an?)? $"
)
_WEAK_LEAD = re.compile(
    rf"(?:\b(?:i|we|you)(?: {_FILLER})* {_any('would should recommend suggest prefer')}"
    rf"(?: {_FILLER}| {_any('rather to say recommend suggest choose go_with')})*"
    rf"|\b{_BEST} (?:{_NOUN} )?(?:here )?(?:is|would be)(?: to)?|\b(?:{_BEST}|time) to"
    rf"|^(?:so )?the (?:final )?{_NOUN} is(?: to)?|^(?:so )?(?:it's|it is|this is)(?= a))(?: an?)? $"
)
_BARE_LEAD = re.compile(rf"(?:{_FILLER} )*")
# What may follow it.
_TAIL = re.compile(
    r" ?$| (?:all-in|"
    + _any(
        "here now this it back behind again instead then please for with as since given and hoping in "
        "rather his her their your that my the_(?:big_|small_|[0-9]+[-_]chip_)?(?:bet|raise|blind|all-in|hand"
        "|option|shove|cards|[0-9]+) to_(?:see|stay|keep|build|protect|take|get|put|apply|control|avoid|save"
        "|deny|steal|isolate|defend|realize|induce|trap|complete|match|pot|make|force|push|pressure"
        "|charge|extract|thin|win|maximize|minimize|continue|maintain|preserve|limit|represent|bluff) "
        "(?:on_the_|the_)?STREET into to_the_(?:pre-?flop_)?(?:raiser?|bet|aggressor)"
    )
    + ")"
)
_PRAISE = re.compile(rf" (?:here )?{_any('is seems looks')} (?:to be )?(?:the )?{_BEST}")
_NEGATION = re.compile(rf"\b{_any('not never no nor neither cannot doubt rather_than instead_of')}")
_REPORTED = re.compile(rf"\b{_any('says? said expects? assumes? imagines? pretends? believes')} .*\bi\b")
_CONDITION = re.compile(rf"(?<!see )(?<!even )\b{_any('if unless when whenever whether suppose in_case')}")
_HEDGE = re.compile(
    rf"\b{_any('later next earlier future usually normally often sometimes maybe perhaps or either thinks')}"
)
_REVISION = re.compile(
    rf"\b{_any('actually instead(?!_of) wait second_thoughts? reflection correction scratch_that final')}"
)
_CONCLUSION = re.compile(rf"\b{_any('so therefore thus hence overall ultimately finally conclusion')}")
_LABEL = re.compile(
    rf"(?:^(?:the |your )?|\bmy |\b(?=final ))(?:{_any('final best chosen recommended')} )?"
    rf"(?:{_any('move action decision answer choice play conclusion verdict')}|final)(?: here| is)? ?[:=] ?"
)
_OTHERS = re.compile(
    rf"\b{_any('opponent(?:.s)? villain(?:.s)? seat he she they option worst last utg lj hj co btn button')}"
)
# These put a move in doubt that was stated earlier: "A call makes more sense", and "Let's go with 180".
_APPROVAL = re.compile(
    rf"(?:^|, )(?:an? )?{_ITEM} (?:here )?{_any('is seems looks makes')} (?:the )?"
    rf"{_any('fine standard reasonable sensible better best more_sense')}"
    rf"|\b{_any('justif(?:y|ies) good_enough_to')} (?:an? )?{_ITEM}"
)
_RESERVATION = re.compile(rf"\b{_any('but too also though although only')}")
_OTHER_AMOUNT = re.compile(
    rf"\b(?:(?:mak|bring)(?:es?|s|ing)? it(?: to)?|go with|total(?: bet)?(?: is| of| to|:)?) ({_CHIPS})"
    rf"|\b({_CHIPS}) {_any('is_better instead(?!_of) (?:in_)?total')}"
)
# What is listed under such a heading is not chosen.
_NOT_OF_THE_RAISE = re.compile(rf"\b{_any('pot stack costs? call his her their')}|{_CONDITION.pattern}")
# What stands under such a heading is not chosen.
_ASIDE = re.compile(
    rf"^(?P<heading>(?:{_any('if unless when suppose alternatively plan_for')}.*|.*\boptions.*(?=:\n- )):\n)"
    r"(?P<lines>(?:- .*\n?)+|.+)",
    re.MULTILINE,
)
_CLAUSE_END = re.compile(r"([,;]? (?=(?:so|but|because|though|although|while)\b)|[,;:()]| - )")
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=[0-9]))+[.!?]*")
_BULLET = re.compile(r"^ ?(?:[-*•+]|[0-9a-d][.)]) ", re.MULTILINE)
_THOUGHT = _any("think thinking thought reasoning analysis scratchpad")
_THOUGHTS_START = re.compile(rf"[<\[◁]{_THOUGHT}[>\]▷]|<\|channel\|>analysis")
_THOUGHTS_END = re.compile(rf"[<\[◁]/{_THOUGHT}[>\]▷]|<\|channel\|>final")

# In order, each turns ways of writing into the one that the patterns above expect.
_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"<(?:answer|action|move)>\s*|\\boxed\{": "\nfinal answer: ",
        r"</?\w+>|<\|\w+\|>": "\n",
        r"(?m)^ ?\|[^|\n]*\|.*\| ?$": "",  # a row of a table
        r"½|\bone[ -]half\b": " 1/2",
        r"⅓|\b(?:a|one)[ -]third\b": " 1/3",
        r"⅔|\btwo[ -]thirds?\b": " 2/3",
        r"¼|\b(?:a|one)[ -]quarter\b": " 1/4",
        r"¾|\bthree[ -]quarters?\b": " 3/4",
        r"\\(?:text|mathrm|textbf)\b": "",
        r"[’‘]": "'",
        r"\b(?:won't|can't)|n't\b": " not",
        r"'ll\b": " will",
        r"\bi'm\b": "i am",
        r"'d\b": " would",
        r"'ve\b": " have",
        r"\blet's\b": "let us",
        r"(?<!\w)'|'(?!\w)|[*`\"“”#$€£{}\[\]\\<>]": "",
        r"[_\t\r\xa0]": " ",
        r"(?<=[0-9]) ?[–‑] ?(?=[0-9])|‑": "-",
        r"[—–]|--": " - ",
        r" ?→": ":",
        r"[^\w\n .,;:!?()'%/=~+@-]": " ",
        r" +": " ",
        r"(?m)^ | $": "",
        r"\ball[ -]?in\b": "all-in",
        r"\b(?:[2-9tjqka]{2}[os]|[2-9tjqka][cdhs] ?[2-9tjqka][cdhs])\b": "this hand",
        r"\b(?:need to|have to|must) call (?=[0-9])": "owe ",
        r"\bcheck (?=(?:my|his|her|their|your|that) (?!option))": "look at ",
        r"\bi see your [0-9]+ and (?=raise to)": "i ",
        r"\bcall (?:the|your|his|her|their) (?=[0-9]+ (?:and|then)\b)": "call ",
        r"\bcall (?=(?:this|it|that) an? )": "name ",
        r"\blet me (?=make it [0-9])": "i ",
        r"\b(?:lead(?: out)? for|overbet|place a bet of)(?= [0-9])": "bet",
        r"\ban (?:additional|extra)(?= [0-9])": "another",
        r"(?<=[0-9]) ?(?:x|times) (?:the )?(?=bb|big blind)": " ",
        r"\bmin ?(raise|bet)\b": r"min-\1",
        r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))": "",
        r" ?\((?:costs [0-9]+|to a total n from [0-9]+ to [0-9]+)\)": "",  # the prompt's own remarks
        r"\b(raise|bet) n\b(?! ?[:=])": r"\1",
        r"\b(raise|bet)( to| by)?[,:]?\s(?:- )?(?:(?:raise |bet )?(?:amount|size|total)|n) ?[:=] ?": r"\1\2 ",
        r"\b(raise|bet)( to| by)? ?(?:[:,] ?(?=[0-9]|to )|\(([0-9]+)\))": r"\1\2 \3",
        r" ?\(((?:to |total )?[0-9][0-9.]*(?: chips| bb| total)?|to [a-z ]*[0-9]+)\)": r" total \1",
        r"(?<=[0-9])( chips| more)?,? (?:making|bringing|to make|to bring|so) "
        r"(?:it|(?:the|my) (?:total|bet)(?: bet)?)(?: to| is)?(?= [0-9](?!.* to call))": r"\1 total",
        r" ?\(total(?: bet)?:? ([0-9]+)\)|,? for ([0-9]+) total": r" total \1\2",
        r", (?=(?:for|to) a total\b)": " ",
        r"\b(action|move|answer|decision|choice|play) ?:?\n+": r"\1: ",
        r"\ba (?:small |big |large )?((?:half|full|[0-9/%]+)[ -])?pot(?:-sized?)? (raise|bet)\b": r"\2 \1pot",
    }.items()
]


def stated_moves(reply: str, seat: int, street: str) -> list[Statement]:
    """The statements that decide a reply, which must all mean the same move.

    Raises:
        UnusableReply: There are none.

    >>> [(one.verb, one.size) for one in stated_moves("I won't fold; I raise to $1,000.", 0, "flop")]
    [('raise', 'to 1000')]
    """
    text = _plain(reply, seat)
    sentences = [one.strip() for one in _SENTENCE.findall(text) if 0 < len(one.strip()) < _LONGEST_SENTENCE]
    tail = re.compile(_TAIL.pattern.replace("STREET", street.replace("preflop", "pre-?flop")))
    plan = re.compile(rf"(?:then,? )?on the (?!{street})(?:flop|turn|river)")
    found: list[Statement] = []
    afterthoughts: list[str] = []
    is_revising = False
    for number, sentence in enumerate(sentences, 1):
        if plan.match(sentence):
            continue
        is_revising |= bool(_REVISION.search(sentence))
        concludes = number == len(sentences) and bool(_CONCLUSION.search(sentence))
        found = [one for one in found if not _takes_back(sentence, one)]
        own = list(_statements(sentence, tail))
        if own and (is_revising or (concludes and all(one.rank < LABELLED for one in found))):
            # Within the sentence, the marker must come after whatever it takes back.
            marks = [*_REVISION.finditer(sentence), *_CONCLUSION.finditer(sentence)]
            after = list(_statements(sentence[max(mark.start() for mark in marks) :], tail)) if marks else []
            found = []
            own = own[-len(after) :] if after else own
        found += own
        afterthoughts = [_MENTION.split(sentence)[-1]] if own else [*afterthoughts, sentence]
        is_revising &= not own and len(sentence) < 25  # "No, wait." passes it on.
    top = max((one.rank for one in found), default=WEAK)
    from_the_firmest = itertools.dropwhile(lambda one: one.rank < top, found)
    deciding = [one for one in from_the_firmest if one.rank >= top - 1]
    if deciding and all(one.verb != UNCLEAR for one in deciding):
        verb = deciding[-1].verb
        if top == LABELLED or not any(_prefers_another(sentence, verb) for sentence in afterthoughts):
            return deciding + [Statement(verb, size, top) for size in _other_sizes(afterthoughts, verb)]
    named = dict.fromkeys(_verb_of(mention) for mention in _MENTION.finditer(text))
    if len(named) > 1:
        raise UnusableReply(f"it names different moves ({', '.join(named)}) and no final one")
    raise UnusableReply("it states no move")


def _prefers_another(sentence: str, verb: str) -> bool:
    """Whether it speaks well of a move other than `verb`, with no reservation."""
    if any(words.search(sentence) for words in (_NEGATION, _CONDITION, _HEDGE)) or sentence.endswith("?"):
        return False
    sentence = sentence.removeprefix("but ")
    names_it = any(_verb_of(mention) == verb for mention in _MENTION.finditer(sentence))
    return bool(_APPROVAL.search(sentence) and not names_it and not _RESERVATION.search(sentence))


def _other_sizes(sentences: list[str], verb: str) -> Iterator[str]:
    """The amounts that a raise is given afterwards, as in "That makes 180 in total"."""
    for sentence in sentences if verb == "raise" else ():
        if not _NOT_OF_THE_RAISE.search(sentence):
            yield from map("".join, _OTHER_AMOUNT.findall(sentence))


def _without_thoughts(reply: str) -> str:
    after = _THOUGHTS_END.split(reply)[-1]
    return _THOUGHTS_START.split(after if after.strip() else reply)[0]  # They may follow the answer.


def _plain(reply: str, seat: int) -> str:
    text = _without_thoughts(reply.lower())[-_LONGEST:]
    text = _BULLET.sub("- ", re.sub(r"\{[^{}]*\}", _json_in_words, text))
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    text = _ASIDE.sub(lambda found: found["heading"] + re.sub(r"(?m)^(?=.)", "if ", found["lines"]), text)
    # The prompt asks for a last line that holds only the move. A second line like it puts that in doubt.
    *thoughts, last = text.strip().split("\n")
    is_doubtful = any(_LONE_MOVE.fullmatch(line) or _LABEL.search(line) for line in thoughts)
    if thoughts and _LONE_MOVE.fullmatch(last) and not is_doubtful and not thoughts[-1].endswith(":"):
        return "\n".join([*thoughts, f"final answer: {last}"])
    text = re.sub(rf"(?m)^seat {seat}: ", "", text)
    # The third person is that of the prompt's history, so it is a choice only where it is all that is said.
    subject = rf"^\s*((?:final )?(?:action|move|answer): )?(?:seat {seat} |hero )?"
    return re.sub(rf"{subject}(fold|check|call|raise|bet|show|muck)s\b(?=[^\n.]*\W*$)", r"\1\2", text)


def _json_in_words(found: re.Match[str]) -> str:
    try:
        fields = json.loads(found[0])
    except (ValueError, RecursionError):
        return found[0]
    keys = [key for key in fields if re.fullmatch(r"(final.?)?(action|move|decision|answer|choice)", key)]
    if not keys:
        return found[0]
    sizes = [
        f"{'by' if key.endswith('by') else 'to'} {value}{' bb' * key.endswith('bb')}"
        for key, value in fields.items()
        if re.fullmatch(r"((raise|bet).?)?(amount|size|total|to|by|n|chips|value)(.?bb)?", key) and value
    ]
    moves = [re.sub(r"[_ ]to$", "", str(fields[key])) for key in keys]
    sized = (f"{move} {size}" for move in moves for size in sizes if re.fullmatch("raise|bet", move))
    return "".join(f"\naction: {words}\n" for words in [*moves, *sized])


def _takes_back(sentence: str, earlier: Statement) -> bool:
    """Whether it is such as "No, I won't call."."""
    verb = _VERBS.get(earlier.verb, UNCLEAR)
    return bool(re.search(rf"\bi (?:\w+ )?not (?:going to )?{verb}(?: after all)?\W*$", sentence))


def _statements(sentence: str, tail: re.Pattern[str]) -> Iterator[Statement]:
    if sentence.endswith("?"):
        return
    is_bullet, sentence = sentence.startswith("- "), sentence.removeprefix("- ").rstrip(".!")
    if label := _LABEL.search(sentence):
        if _CONDITION.search(sentence[: label.start()]):
            return
        sentence = sentence[label.end() :]
    # The prompt's own list of moves may be quoted. Any other label must be followed by one clear move.
    is_an_answer = label and not label[0].startswith("your") and _MENTION.match(sentence)
    sentence = re.sub(rf"\bnot ({_ITEM}), (?={_ITEM}$)", r"not \1; ", sentence)  # This is no list.
    parts = _CLAUSE_END.split(_LIST.sub("several", sentence))
    clauses, ends = [part.strip() for part in parts[::2]], [*parts[1::2], ""]
    stated = False
    for index, clause in enumerate(clauses):
        # A condition holds for the rest of its sentence, and for the clause before if it opens its own.
        following = clauses[index + 1] if index + 1 < len(clauses) else ""
        if _CONDITION.search(clause) or _CONDITION.match(following) or following.startswith("or "):
            break
        if _HEDGE.search(clause) or re.fullmatch(r"not|[0-9]+", following):
            continue
        for mention in _MENTION.finditer(clause):
            if re.fullmatch(r"[0-9]+%", following) and not mention["size"]:  # "Call (70%)" is part of a mix.
                continue
            rank = _rank(clause[: mention.start()], clause[mention.end() :], mention, tail)
            if rank is None and _is_bare(clause, mention, tail):
                is_quoted = index and ends[index - 1] in ":(" and _OTHERS.search(clauses[index - 1])
                is_listed = index and ends[index - 1] == "," and "several" in clauses[index - 1]
                if not (is_quoted or is_listed or (ends[index] == ":" and not label)):
                    rank = FIRM if len(clauses) == 1 and not is_bullet else WEAK
            if rank is None or (rank == WEAK and following.startswith("but ") and not label):
                continue
            size = (("min" if mention["verb"].startswith("min-") else "") + mention["size"]).strip()
            yield Statement(_verb_of(mention), size, LABELLED if label and not stated else rank)
            stated = True
    if is_an_answer and not stated:
        yield Statement(UNCLEAR, "", LABELLED)


def _verb_of(mention: re.Match[str]) -> str:
    return next(verb for verb, pattern in _VERBS.items() if re.match(pattern, mention[0]))


def _rank(before: str, after: str, mention: re.Match[str], tail: re.Pattern[str]) -> int | None:
    """The rank of a move that has a subject."""
    if _NEGATION.search(before) or _REPORTED.search(before):
        return None
    if mention["verb"] == "bet" and not mention["size"] and after:
        return None  # "I bet that he has aces" is no move.
    if _PRAISE.match(after) and re.fullmatch(rf"{_BARE_LEAD.pattern}(?:i think )?(?:an? )?", before):
        return WEAK
    if not tail.match(after):
        return None
    return FIRM if _FIRM_LEAD.search(before) else WEAK if _WEAK_LEAD.search(before) else None


def _is_bare(clause: str, mention: re.Match[str], tail: re.Pattern[str]) -> bool:
    """Whether a move stands as an order, such as "So just call here"."""
    after = clause[mention.end() :]
    is_remark = re.search(rf"\b{_any('is are was would will could costs seems means gives risks')}", after)
    if is_remark or (mention["verb"].endswith("ing") and after.strip() not in ("", "here")):
        return False
    return bool(_BARE_LEAD.fullmatch(clause[: mention.start()]) and tail.match(after))
