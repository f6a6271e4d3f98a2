"""Tells which words of a clause its mentions leave unexplained."""

import re
from collections.abc import Collection, Iterable, Sequence

from tasks.extract.rankings import Span
from tasks.resolve.label_spellings import Word, words_of
from tasks.resolve.mentions import Mention
from tasks.resolve.metrics import metric_named

# Words that narrow neither what is ranked nor where.
_NEUTRAL = re.compile(
    r"(?!early)\w+ly|\d[\d.]*|[a-z]|and|or|the|an?|of|to|in|on|at|by|for|from|across|under|over|as|it|its"
    r"|we|us|our|they|their|them|that|those|these|this|than|is|are|was|were|be|been|being|ha(?:s|ve"
    r"|d|ving)|do|does|did|doesn|don|didn|isn|aren|can|cannot|will|not|no|never|also|still|even|yet"
    r"|again|always|much|far|further|more|very|well|all|both|each|every|any|most|almost|only|alone"
    r"|one|ones|two|three|four|five|six|seven|eight|nine|ten|out|such|like|including|namely|e|g"
    r"|however|moreover|furthermore|overall|indeed|here|now|then|first|second|third|next|last"
    r"|thus|therefore|meanwhile|nevertheless|nonetheless|besides|addition|contrast|contrary|hand"
    r"|other|fact|general|particular|summary|example|instance|expected|same|whole|average|itself"
    r"|tables?|tab|terms|respect|regarding|according|compared|comparison|based|able|unable|somewhat"
    r"|(?:achiev|produc|giv|provid|demonstrat|receiv|observ|not|illustrat|indicat|us|analy[sz]"
    r"|requir|evaluat|compar|propos|measur|evidenc|scor)(?:e|es|ed|ing)|(?:obtain|perform|yield|show"
    r"|exhibit|attain|deliver|remain|bring|offer|fail|seem|appear|lead|report|present|list|result"
    r"|consider|test|depict|look|work|need|run)(?:s|ed|ing)?|reach\w*|gets?|got|led|gave|shown|see|seen|find"
    r"|performances?|numbers|values?|margins?|points?|percent|absolute|relative|large|wide|big"
    r"|significant|substantial|considerable|notable|noticeable|clear|consistent|small|slight|new"
    r"|(?:task|dataset|benchmark|metric|setting|case|set|corpus|language|categor(?:y|ie)|domain"
    r"|scenario|condition|experiment|evaluation|classe?|subset|pair|model|method|system|technique"
    r"|framework|algorithm|architecture|network|variant|configuration|module|component|strategy"
    r"|baseline|approach|approache|mechanism)s?|corpora|data|board|simple|strong|full|final|vanilla"
    r"|original|standard|plain|with|when|\+"
    # Praise, and other remarks on a system or a dataset.
    r"|challenging|popular|well|known|established|classic(?:al)?|traditional|conventional|novel"
    r"|powerful|competitive|impressive|remarkable|excellent|outstanding|comfortable|sizeable"
    r"|common|various|different|diverse|respective|corresponding|aforementioned|above|below"
    # What a system is, what it puts out, and what it is tried on.
    r"|(?:agent|detector|classifier|predictor|solver|estimator|optimi[sz]er|polic(?:y|ie)|pipeline"
    r"|performer|catalyst|prediction|forecast|translation|output|outcome|environment|direction"
    r"|suite|game|split|measure|criteri(?:on|a)|coefficient|setup|column|row|llm)s?|quality"
    r"|predictive|automatic|experimental|empirical|quantitative|downstream|among(?:st)?|majority"
    r"|tried|studied|examined|summari[sz]ed|afford(?:s|ed)?|establish(?:es)?|generates?|trains"
    r"|specific|note|found|conclusion|total|about|around|approx|times|eleven|twelve|there"
)
_RIVALS = re.compile(
    r"others?|previous|prior|existing|earlier|competing|competitors?|compar(?:ed|ing|ison)s?|rest|remaining|best"
    r"|state|art|sota|published|alternatives?|counterparts?|current|recent|strongest|related"
)
_OTHER_QUANTITY = re.compile(
    r"(?:gain|gap|difference|improvement|drop|decrease|increase|degradation|variance|deviation"
    r"|speed|cost|size|number|time|memory|parameter|rate|ratio|effect|impact|influence|benefit"
    r"|contribution|trade|balance|amount|proportion|percentage|weight|length|margin|reduction)s?"
    r"|efficien\w+|robust\w*|stab\w+|converge\w*|complexity|diversity|scalab\w+|interpretab\w+"
)
_VARIATION = re.compile(r"w/o|w/|without|with|\+|no|non|plus|minus|instead|ensembl\w+|combin\w+")
_ASIDES = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]|\bas (?:the|an?|its) \w+|\w+ et al\b|\bby an? (?:\w+ ){1,2}margin"
)


class ClauseWords:
    """A sentence's words, less the brackets and asides that change nothing about a ranking."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._words = words_of(_ASIDES.sub(lambda it: " " * len(it[0]), text))

    def within(self, *spans: Span) -> list[Word]:
        return [it for it in self._words if any(start <= it.start < end for start, end in spans)]

    def unnamed(self, spans: Iterable[Span], mentions: Collection[Mention]) -> list[Word]:
        words = self.within(*spans)
        return [it for it in words if not any(on.start <= it.start < on.end for on in mentions)]

    def spelling_metrics(self, span: Span, metrics: Collection[str | None]) -> set[str]:
        """The meanings of the words that spell one of `metrics`, as "word error rate" does WER."""
        words = self.within(span)
        runs = (words[at : at + size] for at in range(len(words)) for size in (2, 3, 4))
        return {
            word.meaning
            for run in runs
            if (metric := metric_named(" ".join(it.text for it in run))) and metric.name in metrics
            for word in run
        }

    def says(self, span: Span, pattern: str) -> bool:
        return bool(re.search(pattern, self.text[slice(*span)], re.IGNORECASE))


def telling(words: Iterable[Word], known: Collection[str] = ()) -> list[Word]:
    """Those that may narrow a claim. `known` has the meanings of words that do not."""
    return [it for it in words if not _NEUTRAL.fullmatch(it.text) and it.meaning not in known]


def beyond_rivals(words: Iterable[Word]) -> list[Word]:
    """Those that say more than "the other methods" or "previous work" does."""
    return [it for it in telling(words) if not _RIVALS.fullmatch(it.text)]


def names_other_quantity(words: Iterable[Word]) -> bool:
    """Whether they speak of something that is no score, such as a gain or a cost."""
    return any(_OTHER_QUANTITY.fullmatch(it.text) for it in words)


def varies_system(words: Sequence[Word]) -> bool:
    """Whether they make another system of the one that is named, as "without dropout" does."""
    at = next((at for at, it in enumerate(words) if _VARIATION.fullmatch(it.text)), None)
    return at is not None and bool(
        beyond_rivals(words) or any(it.meaning for it in words[at + 1 :])
    )
