"""Finds the words that put one thing above another: "outperforms", "lower", "the best"."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Form = Literal["verb", "comparative", "change", "superlative", "parity"]

LINKING_VERB = (
    r"is|are|was|were|be|being|been|has|have|had|having|does|do|did|doesn['’]t|don['’]t|didn['’]t"
    r"|isn['’]t|aren['’]t|can|cannot|can['’]t|will|gave|got|gets?|getting|led|leads?|leading"
    r"|(?:achiev|produc|giv|provid|demonstrat|receiv|generaliz)(?:es?|ed|ing)"
    r"|(?:obtain|perform|(?<!the )yield|afford|display|record|show"
    r"|exhibit|attain|deliver|remain|bring|offer|fail|seem|appear"
    r"|maintain|suffer|tend)(?:s|ed|ing)?|reach(?:es|ed|ing)?|causes?"
    r"|requires?|needs?|uses|runs|sets(?= (?:a|the|new)\b)|generates?|establish(?:es|ed)"
    r"|(?:trains?|trained|ran|run|decodes?)(?= (?:\w+ )?(?:fast|slow)| $)"
    r"|(?:result(?:s|ed|ing)? in)(?= (?:an?|the|\w+ly|better|worse|higher|lower|no)\b)"
    r"|(?:works?|worked|scores|scored|ranks)(?= (?:the |\w+ly |much )?(?:be|wors|high|low))"
)
"""What stands between a subject and "better" or "the best"."""

_GOOD = (
    r"(?:\w+ly )?(?:accurate(?:ly)?|effective(?:ly)?|successful|competitive|powerful|capable"
    r"|inform(?:ed|ative)|useful|helpful|beneficial)"
)
_PLACED = r"(?:ranks?|ranked|comes|came|places|placed) {}"
_OR_EQUAL = r"(?: (?:than )?or (?:at least )?(?:match\w*|equal\w*|compar\w+|on par|similar|ties?))?"


def any_of(words: str) -> re.Pattern[str]:
    """Matches whole words only, in any case."""
    return re.compile(rf"(?<![\w-])(?:{words})(?![\w-])", re.IGNORECASE)


class Predicate(NamedTuple):
    """Words that rank their subject."""

    start: int
    end: int
    form: Form
    sign: int
    """1 if the subject is said to be better or higher, and -1 if worse or lower."""
    literal: bool
    """Whether it speaks of the numbers' size, as "higher" does, and not of their merit."""


_KINDS: list[tuple[Form, int, bool, str]] = [
    ("verb", -1, False, r"(?:out-?performed|surpassed|beaten|exceeded|dominated) by"),
    (
        "verb",
        1,
        False,
        r"out-? ?perform(?:s|ed|ing)?|surpass(?:es|ed|ing)?|beat(?:s|ing)?|outscor(?:es?|ed|ing)"
        r"|dominates?|overtakes?|improv(?:es?|ed|ing) upon|wins? (?:over|against)"
        r"|outrank(?:s|ed)?|outdoes|outpaces?|edges out|(?:(?:comes?|came) out|is|are) ahead of",
    ),
    ("verb", 1, True, r"exceed(?:s|ed|ing)?"),
    (
        "verb",
        -1,
        False,
        r"under-?perform(?:s|ed|ing)?|(?:lags?|lagged|falls?|fell|trails?) (?:\w+ )?behind|trails"
        r"|falls? short of|loses to",
    ),
    ("verb", 1, False, r"(?:ranks?|ranked) above"),
    ("verb", -1, False, r"(?:ranks?|ranked|performs?|scores?) below"),
    (
        "parity",
        -1,
        False,
        r"(?:on (?:a )?par|competitive) with|(?:comparabl[ey]|similar(?:ly)?)"
        r"(?: (?:performance|results?|scores?|accuracy))? (?:to|with|as)"
        r"|same (?:level of )?(?:performance|accuracy) as",
    ),
    ("comparative", 1, False, rf"better|superior|stronger|more (?:{_GOOD})|as (?:well|good) as"),
    ("comparative", 1, False, rf"as (?:{_GOOD}|strong) as"),
    ("comparative", -1, False, rf"worse|inferior|weaker|poorer|less (?:{_GOOD})"),
    ("comparative", 1, False, r"faster|quicker"),
    ("comparative", -1, False, r"slower"),
    ("comparative", 1, True, r"higher|greater|larger|longer|more(?= (?:\w+ )?\w+s\b)"),
    ("comparative", -1, True, r"lower|smaller|shorter|fewer|less(?= (?:memory|time) )"),
    (
        "superlative",
        1,
        False,
        rf"best(?:[- ]performing)?|strongest|most (?:{_GOOD})|top(?=[- ]perform| scor| result)"
        r"|(?:state[- ]of[- ]the[- ]art|sota)(?= (?:results?|performances?|scores?|accuracy|on)\b)",
    ),
    ("superlative", -1, False, rf"worst(?:[- ]performing)?|weakest|poorest|least (?:{_GOOD})"),
    ("superlative", 1, False, _PLACED.format("first")),
    ("superlative", -1, False, _PLACED.format("last")),
    ("superlative", 1, False, r"fastest"),
    ("superlative", -1, False, r"slowest"),
    ("superlative", 1, True, r"highest|largest|greatest|peak(?:s|ed)(?= (?:at|with) )"),
    ("superlative", -1, True, r"lowest|smallest|fewest"),
    (
        "change",
        1,
        False,
        r"improv(?:es?|ed|ing|ements?)|boost(?:s|ed)?|help(?:s|ed|ful)?|enhanc(?:es?|ed)|gains?"
        r"|beneficial|effective|useful|advantages?(?= over)|margin(?= over)",
    ),
    (
        "change",
        -1,
        False,
        r"hurts?|harm(?:s|ed)?|degrad(?:es?|ed|ation)|worsens?|impairs?|deteriorat(?:es?|ion)"
        r"|detrimental",
    ),
    ("change", 1, True, r"increas(?:es?|ed)|raises?"),
    ("change", -1, True, r"decreas(?:es?|ed)|reduc(?:es?|ed)|lowers|drops?|declines?"),
]
_PREDICATE = re.compile(rf"\b(?<!-)({'|'.join(it[3] for it in _KINDS)})(?![\w-]){_OR_EQUAL}")
_KIND = re.compile("|".join(f"({it[3]})(?![\\w-])" for it in _KINDS))
_VERB_BEFORE = re.compile(
    rf"(?:\b(?:{LINKING_VERB}|observed?|see|notice|with|and|but)|,)"
    r"(?: (?:the|an?|to|in|not|no|any|new|overall|also|still|again|even|much|far|further|some"
    r"|somewhat|always|\w+ly|by far|significant|substantial|consistent|large|small|slight"
    r"|clear|notable|noticeable|considerable|performance|accuracy|[\d.]+%?|points?|absolute|full"
    r"|relative|times))* $",
    re.IGNORECASE,
)
_PERFORMS_BEFORE = re.compile(
    r"\b(?:perform|achiev|obtain|reach|yield|result|scor)\w*(?: (?:is|are|not|the|an?|\w+ly))* $"
)
_LONGEST_LINK = 80
_NEEDS_VERB = re.compile(r"\w+(?:ment|tion)s?|gains?|advantages?|margin|effective|\w+ful|\w+al")
_THAN_FOLLOWS = re.compile(r"(?:(?:more|less) )?\w+ than |better [^,;.]{1,80}? than ")
_ARTICLE = re.compile(r"\b(?:the|an?|this|of|its|their) $", re.IGNORECASE)
# "The best results are obtained by X", and "the best model is X".
_NAMED_AFTER = re.compile(
    r"(?P<measure>(?: [^\s,;]+){0,9}?) (?:is|are|was|were|comes?)(?P<link>(?: not| \w+ly| always)?)"
    r"(?: (?:achieved|obtained|reached|attained|produced|given|observed|seen))?"
    r"(?: (?:by|with|when|from|for|at|using))?(?= )",
    re.IGNORECASE,
)
_OPENS_CLAUSE = re.compile(
    r"(?:^|[,;:] |\b(?:that|and|while|whereas|but) )(?:the )?(?:overall )?$", re.IGNORECASE
)


def predicates_in(text: str) -> Iterator[Predicate]:
    """An adjective or noun counts only after a verb, unlike those of "the best baseline"."""
    # Searching lower case is several times faster than ignoring case. İ would change the length.
    lower = text.replace("İ", "I").lower()
    for found in _PREDICATE.finditer(lower):
        kind = _KIND.match(lower, found.start())
        assert kind and kind.lastindex
        form, sign, literal, _ = _KINDS[kind.lastindex - 1]
        predicate = Predicate(found.start(), found.end(), form, sign, literal)
        before = text[max(0, found.start() - _LONGEST_LINK) : found.start()]
        if form == "change" and re.search(r"(?:,|\band|\bbut) the $", before):
            continue
        is_verb = form == "verb" or found[1].endswith((" first", " last", "peaks", "peaked"))
        if form == "parity":
            # "Similar to earlier work, we ..." compares no results.
            if _PERFORMS_BEFORE.search(before):
                yield predicate
        elif is_verb or _VERB_BEFORE.search(before) or names_subject_after(text, predicate):
            yield predicate
        elif form == "comparative":
            if _THAN_FOLLOWS.match(lower, found.start()):
                yield predicate
        elif form == "change" and not (_NEEDS_VERB.fullmatch(found[1]) or _ARTICLE.search(before)):
            yield predicate


def names_subject_after(text: str, predicate: Predicate) -> re.Match[str] | None:
    before = text[max(0, predicate.start - _LONGEST_LINK) : predicate.start]
    if predicate.form == "superlative" and _OPENS_CLAUSE.search(before):
        return _NAMED_AFTER.match(text, predicate.end)
    return None
