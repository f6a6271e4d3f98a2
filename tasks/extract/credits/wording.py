"""The wordings in which a sentence credits a change, and the words that name the change."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Cue = Literal["change", "cause", "comparison"]
"""`change` calls it a change or a cause ("adding X", "due to X"). `cause` makes it the subject of a
verb such as "improves", or says "with X". `comparison` only says that X outperforms something."""

_LONGEST_PHRASE = 120


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_CAUSES = (
    r"(?:improv|increas|rais|reduc|decreas|enhanc|giv|provid|produc|contribut|caus|driv|mov|tak"
    r"|halv|doubl|elevat|degrad|shav|clos|sav|advanc)(?:e|es|ed)"
    r"|(?:boost|yield|add|lift|lower|help|hurt|harm|cost|deliver|offer|gain|afford|benefit|bump"
    r"|earn|explain|shorten|worsen|prolong|matter|confer)(?:s|ed)?|push(?:es|ed)?|brings?|brought"
    r"|gave|took|drove|buys?|bought|cuts?|trims?|nets|(?:leads?|led) to|result(?:s|ed)? in"
    r"|account(?:s|ed)? for|translates? (?:in)?to|(?:is|are|was|were|proves?) (?:\w+ly "
    r"|very )?(?:responsible|worth|effective|beneficial|helpful|crucial|essential|critical|key"
    r"|important|the (?:\w+ )?(?:reason|source|cause))"
)
_COMPARES = r"out-?perform(?:s|ed)?|surpass(?:es|ed)?|beats?|exceed(?:s|ed)?"
_REPORTS = (
    r"(?:achiev|scor)(?:es?|ed)|(?:obtain|attain|perform|show|get|drop|fall|climb|jump|grow)(?:s"
    r"|ed)?|reach(?:es|ed)?|rises?|rose|fell|goes|went|is|are|was|were|has|have|can|could|we|it"
)
_REMOVING = (
    r"remov(?:ing|al of|es?|ed)|without|w/o|dropping|disabl(?:ing|e)|ablating|omitting|excluding"
    r"|discarding|(?:turning|switching) off|leaving out|taking (?:away|out)|withholding|absence of"
)
_NAMES_A_CHANGE = _any(
    rf"{_REMOVING}|adding|addition of|using|use of|incorporati(?:ng|on of)|introduc(?:ing|tion of)"
    r"|including|inclusion of|applying|application of|enabling|employing|adopting|integrating"
    r"|inserting|leveraging|utili[sz]ing|equipp(?:ed|ing)(?: [\w-]+){0,3} with|turning on"
    r"|plugging in|(?:switch|mov|chang|go)ing(?= (?:to|from|the))|replacing|swapping|substituting"
    r"|combining|(?:when|once|after|if) we (?:add|use|apply|enable|replace|include|introduce)"
    r"|(?:due|thanks|owing|attribut(?:ed|able)|ascribed|credited|down) (?:\w+ly )?to|because of"
    r"|(?:attribute|ascribe|credit|owes?)s?(?: [^\s,;]+){1,9}? to(?! \d)|as a result of"
    r"|(?:comes?|came|coming|stems?|arises?|results|benefits?|gains?) (?:\w+ly )?from(?! \d)"
    r"|(?:driven|caused|explained|brought|contributed|provided)(?: about)? by(?! \d)"
    r"|(?:effectiveness|efficacy|benefits?|importance|value|power|contribution|effect|impact"
    r"|advantages?|usefulness|necessity|merit) of(?! \d)|by(?= [a-z]+ing\b)"
)
_WITH = _any(
    r"(?<!compared )(?<!comparison )(?<!consistent )(?<!par )(?<!line )with(?! (?:an? )?\d)"
)
_VERB = re.compile(
    r"(?<!\b[Tt]he )(?<!\b[Oo]ur )(?<!\b[Aa] )(?<!\b[Aa]n )(?<!\bto )(?<!\bof )(?<!-)"
    rf"\b(?:(?P<causes>{_CAUSES})|{_COMPARES})\b(?!-)(?P<over> (?:over|upon|on) )?"
)
_PHRASE_END = re.compile(
    r"[;:]|\.(?: |$)|, (?![^,;]{1,40},? and )| \((?=[^)]*\d\.\d|Tab|see)"
    r"|(?<=\w)(?<!\b[Tt]he)(?<!\b[Aa]n)(?<!\b[Oo]ur) (?:\w+ly |also |further "
    rf"|alone |still )*(?:{_CAUSES}|{_COMPARES}|{_REPORTS}|which|that|while|whereas|compared|than"
    r"|over|by|as(?! well))\b(?!-)"
)
_PLACE = re.compile(r" (?:to|into|from|on|in|for|at|during|across) ", re.IGNORECASE)
_CLAUSE_START = re.compile(r"[;:]|, (?!and |which )|\b(?:that|while|whereas|but|because|since)\b")
_EDGES = re.compile(
    r"^(?:(?:and|the|an?|simply|just|only) )+|(?: (?:\w+ly|also|further|alone|can|still|then"
    r"|which))+$",
    re.IGNORECASE,
)
_NAMED_BASELINE = re.compile(r" (?:to|over|against) the \S+ baseline\b")
_NO_CHANGE = re.compile(r"fact$|(?:different|various|negligible) ")

REMOVES = _any(_REMOVING)
_EFFECT = re.compile(
    rf"\b(?:{_CAUSES}|{_COMPARES}|(?:improv|increas|decreas|reduc|boost|drop|jump|climb|declin|gain"
    r"|out-?perform|surpass|rais|lift|lower|degrad|attribut|ascrib)\w*|ris(?:es?|ing)|rose"
    r"|f[ae]lls?|grows?|grew|higher|better|worse|(?:due|thanks|owing) to|because of"
    r"|(?:effectiveness|efficacy|benefits?|importance) of)\b"
)
SETS_NUMBERS_APART = re.compile(
    r"\d[^.;]{0,60}(?:\b(?:to|versus|vs|against|compared|from|with(?:out)?|points?|pp)\b|→)|\+ ?\d"
    r"|\bby \d|\d (?:more|fewer) "
)
DENIES = _any(
    r"(?:not|n't) (?:give|bring|provide|offer|yield)(?: us)? any\b|"
    r"(?:cannot|can't|not|n't|never)(?: [\w-]+){0,3} (?:attribut|due|solely|comparable|isolat"
    r"|credit|ascrib|separat|disentangl|fair|improv|help|explain|caus)\w*|confound\w*|conflat\w*"
    r"|unfair|partly|partially|in part|(?:part|some|much|half) of (?:the|this|that)|whether|unclear"
    r"|(?:among|with|and) (?:\w+ )?other (?:changes|things|factors|tricks|improvements"
    r"|modifications)"
)
"""It withholds the credit, or shares it with something that it does not name."""
IS_NO_RESULT = _any(
    r"to (?:\w+ )?(?:verify|validate|confirm|demonstrate|investigate|assess|evaluate|analy[sz]e"
    r"|study|understand|estimate|illustrate|test|examine|explore|make|address|answer)"
    r"|we (?:\w+ )?(?:conduct|compare|evaluate|investigate|design|study|use)(?:e?d)?"
    r"|may|might|would|could|et al"
)
"""It describes an experiment, speculates, or speaks of other work."""
CITES_A_FIGURE = _any(r"fig(?:ure)?s?\.? ?\d+[a-z]?")
POINTS_BACK = re.compile(
    r"(?:\w+, )?(?:(?:this|these|that|the|such an?) (?:\w+ )?(?:gain|improvement|increase|drop|gap"
    r"|difference|boost|jump|result|reduction)s?|we (?:attribute|ascribe|credit) (?:this|it|these"
    r"|the)|this (?:\w+ ){0,2}(?:shows|demonstrates|confirms|indicates?|suggests|highlights|is))\b",
    re.IGNORECASE,
)
"""It explains a result that the sentence before it gives."""
CONTINUES = re.compile(
    r"(?:for (?:instance|example)|specifically|concretely|in particular|indeed|as a result|it|they"
    r"|doing so|this(?: (?:change|addition|modification|step|alone))?(?= \w+s\b))\b",
    re.IGNORECASE,
)
"""It gives the figures for a change that the sentence before it names."""


class Credited(NamedTuple):
    """Some words that name what a result is credited to."""

    words: str
    cue: Cue


def reports_an_effect(text: str) -> bool:
    return bool(_EFFECT.search(text.lower()))


def credited_in(text: str) -> list[Credited]:
    """Those with the plainest cue come first."""
    found = [
        *(Credited(it, "change") for it in _after(_NAMES_A_CHANGE, text)),
        *_subjects(text),
        *(Credited(it, "cause") for it in _after(_WITH, text)),
    ]
    trimmed = (
        Credited(_EDGES.sub("", _NAMED_BASELINE.sub("", words).strip(" ,(")), cue)
        for words, cue in found
    )
    return [
        it
        for it in dict.fromkeys(trimmed)
        if any(map(str.isalpha, it.words)) and not _NO_CHANGE.match(it.words)
    ]


def _after(cues: re.Pattern[str], text: str) -> Iterator[str]:
    for cue in cues.finditer(text):
        rest = text[cue.end() : cue.end() + _LONGEST_PHRASE]
        phrase = rest[: end.start()] if (end := _PHRASE_END.search(rest)) else rest
        # In "adding X to Y", Y is not credited. In "switching from X to Y" it is.
        is_replacement = re.match(r"(?i)switch|mov|chang|go|swap|subst|replac", cue[0])
        place = None if is_replacement else _PLACE.search(phrase, 1)
        yield phrase[: place.start()] if place else phrase


def _subjects(text: str) -> Iterator[Credited]:
    start = 0
    for verb in _VERB.finditer(text):
        before = text[max(start, verb.start() - _LONGEST_PHRASE) : verb.start()].rstrip(", ")
        subject = _CLAUSE_START.split(before)[-1].removesuffix(" is what")
        if not (_NAMES_A_CHANGE.search(subject) or _PHRASE_END.search(subject)):
            yield Credited(
                subject, "cause" if verb["causes"] and not verb["over"] else "comparison"
            )
        start = verb.end()
