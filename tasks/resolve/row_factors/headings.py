"""Tells from a heading whether its column holds names, settings or results."""

import re
from functools import lru_cache
from typing import NamedTuple


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?:e?s)?(?![^\W\d_])", re.IGNORECASE)


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})(?:e?s)?\.?", re.IGNORECASE)


class Kind(NamedTuple):
    """A kind of setting."""

    heading: re.Pattern[str]
    prose: re.Pattern[str] | None = None
    """How a sentence speaks of a change in it without using its heading."""
    follows: tuple[str, ...] = ()
    """The kinds of setting whose change may bring one of this kind with it."""
    numeric: bool = True
    """If false, a column of numbers under such a heading holds results, as under `Loss`."""


_MORE = r"(?:more|fewer|less|extra|additional|larger|bigger|smaller|increas\w+|doubl\w+|scal\w+)"
_GAP = r"(?: [\w-]+){0,2} "
_LONGER = (
    rf"longer|shorter|(?:extended|prolonged){_GAP}?(?:training|schedule)|{_MORE} (?:pre-?)?training"
    r"(?! (?:data|set|examples|samples|images|(?:parallel|labell?ed) \w+|hours of \w+|utterances"
    rf"|trajectories))|training (?:length|budget|time|duration)|schedule|{_MORE}{_GAP}(?:compute"
    r"|epoch|step|iteration|update|token|frame|interaction|experience)"
)
_MORE_DATA = (
    rf"{_MORE}{_GAP}(?:data|dataset|corpus|corpora|training set|example|sample|image|token|audio)"
    r"|(?:data|dataset|corpus|training[- ]set) (?:size|scale|scaling|volume)|amount of \w* ?data"
)
_LARGER_MODEL = (
    rf"(?:larger|bigger|smaller|stronger|better){_GAP}(?:model|network|backbone|encoder|llm|lm)"
    r"|deeper|wider|scaling(?: up)?|model (?:size|scale|capacity)|capacity|more parameter"
)

# The first kind whose heading fits is taken, so `Batch size` comes before `Size`.
KINDS = {
    "batch": Kind(_words(r"(?:mini-?)?batch(?:[ _]?size)?|bsz?"), _words(r"(?:mini-?)?batch")),
    "learning_rate": Kind(_words(r"lr|learning[ _]rate|step size"), _words("lr|learning rate")),
    "epochs": Kind(_words(r"epoch|ep|sched(?:ule)?|round"), _words(_LONGER)),
    "steps": Kind(
        _words(r"(?:time)?step|iter(?:ation)?|update|frame|episode|interaction|budget|token"),
        _words(_LONGER),
        follows=("epochs", "data", "batch", "steps"),
    ),
    "resolution": Kind(
        _words(r"res(?:ol(?:ution)?)?|(?:input|image|img|crop|test|train|patch)\.? (?:size|scale)"),
        _words(rf"resolution|{_MORE} (?:input|image|crop)|(?:input|image|crop) size"),
    ),
    "data": Kind(
        _words(
            r"data|(?:train(?:ing)?|pre-?train(?:ing)?|labell?ed|unlabell?ed)\.? (?:set|size"
            r"|dataset|corpus|image|sample|example|pair|hour|audio|sentence|subject|patient|scan"
            r"|label)|dataset size|corpus|pre-?train(?:ing|ed)?|example|demo(?:nstration)?|labels"
            r"|n[_ ]train|images|(?:parallel|labell?ed) \w+|hours of \w+|utterances|trajectories"
        ),
        _words(_MORE_DATA),
    ),
    "model": Kind(
        _words(
            r"backbone|encoder|arch(?:itecture)?|base (?:model|llm|lm)|model (?:size|scale)|llm|plm"
            r"|feature extractor|^size$|^scale$"
        ),
        _words(_LARGER_MODEL),
    ),
    "shape": Kind(
        _words(r"layer|depth|width|hidden|dim(?:ension)?|d_\w+|#? ?heads|channel|block|expert"),
        _words(_LARGER_MODEL),
        follows=("model", "shape"),
    ),
    "optimizer": Kind(_words(r"optimi[sz]er|optim|opt"), _words("optimi[sz]er"), numeric=False),
    "temperature": Kind(
        _words(r"temp(?:erature)?|°\s?C|T(?= ?[(/\[] ?[K°])"),
        _words(r"temperature|heating|cooling|warming|reflux|hotter"),
    ),
    "dose": Kind(
        _words(r"dos(?:e|age|ing)|loading|equiv|eq|conc(?:entration)?|mol ?%|wt ?%"),
        _words(r"dos(?:e|age)|loading|equivalent|concentration|amount"),
    ),
    "duration": Kind(
        _words(r"duration|week|month|session|follow-up|(?:reaction|treatment|incubation) time"),
        _words(r"longer|shorter|prolong\w+|extend\w+|duration|reaction time|overnight"),
    ),
    "number": Kind(
        _words(
            r"beam|shot|context|seq(?:uence)?\.? ?len(?:gth)?|max\.? len(?:gth)?|window"
            r"|vocab(?:ulary)?|dropout|smoothing|weight decay|wd|warm-?up|momentum|(?:lora"
            r"|adapter) (?:rank|alpha)|bit|buffer|horizon|negative|neighbou?r|cluster|sample"
            r"|speaker|rollout|simulation|actor|env|worker|client|ensemble|crop|view|top-?[kp]"
            r"|(?<!blood )(?<!tolic )pressure|ph|voltage|(?:mask|masking|sampling|replay) (?:ratio"
            r"|rate)|(?:retrieved|retrieval) \w+|passage|stride|kernel|grid|mesh|cutoff|fraction"
            r"|thread|core|replica|tree|estimator|threshold"
        )
    ),
    "choice": Kind(
        _words(
            r"loss|objective|activation|norm(?:ali[sz]ation)?|position(?:al)?|embedding|pooling"
            r"|attention|decoder|decoding|head|neck|tokeni[sz]er|init(?:iali[sz]ation)?|sampler"
            r"|sampling|scheduler|aug(?:mentation)?|regulari[sz](?:er|ation)|lm|language model"
            r"|teacher|retriever|prompt(?:ing)?|feature|input|modality|precision|reward|exploration"
            r"|solvent|catalyst|ligand|base|additive|oxidant|reagent|electrolyte|atmosphere"
            r"|basis(?: set)?|functional|force field|route|diet|fertili[sz]er|irrigation|solver"
        ),
        numeric=False,
    ),
}

COUNTS = ("batch", "epochs", "steps", "resolution", "shape")
"""The kinds whose levels are whole numbers."""

NAME = _whole(
    r"#\d*|(?:# ?(?=exp|id|row))?(?:model|method|system|approach|algorithm|agent|network|policy"
    r"|variant|setting|setup"
    r"|config(?:uration)?|ablation|experiment|exp|run|entry|row|id|no|index|arm|group|condition"
    r"|treatment|intervention|regimen|strategy|technique|recipe|component|module|case|trial"
    r"|version)s?(?: name| id| variant| ?[/\\].+)?|name"
)
"""Of a column that names the systems."""
MEASURED_ON = _whole(
    r"(?:(?:test|eval(?:uation)?|target|downstream) )?(?:dataset|task|benchmark|language|lang"
    r"|domain|split|metric|set|environment|game|cohort|site|substrate|subset)|(?:test|eval) data"
)
"""Of a column that says what a row's scores were measured on."""
NO_FACTOR = _words(
    # What a change brings with it.
    r"(?:hyper)?param(?:eter)?|[kmgtp]?flop|[kmg]?mac|time|speed(?:up)?|latency|throughput|fps"
    r"|cost|runtime|(?:gpu|peak) mem(?:ory)?|vram|[kmg]i?b|ms|gpu|converge(?:nce|d)?|to \w+|until"
    r"|best|per|avg|average|mean|median|acc(?:uracy)?|err(?:or)?|score|gain|delta|Δ|diff|std|sd"
    r"|ppl|perplexity|f1|bleu|wer|yield|success(?:ful)?|stable|solved|diverged|oom|real-?time"
    r"|sig(?:nif(?:icant|icance)?)?|p[- ]value|ci|needed|required|generated|output|(?<= )run|taken"
    r"|stopped|win|failure|correct|hit|return|reward(?= *\()|dropouts|withdrawal|relapse|responder"
    r"|effect|[tf][pn]|found|detected|episode length|^# ?p$"
    # What describes a system, a publication or a sample.
    r"|venue|year|date|ref(?:erence)?|publi\w+|pub|cite|citation|author|source|link|url|code"
    r"|licen[sc]e|open|public|available|access|note|remark|comment|description|^type|category"
    r"|family|seed|^n$|^p$|patient|participant|subject|age|sex|male|female|event|death|^rank$"
    r"|count|total"
)
PROPERTY = _whole(
    r"(?:open|public|available|code|weights)(?:[- ](?:source[d]?|weights?|access|available))?\??"
    r"|(?:stat\. )?sig(?:nif(?:icant|icance)?)?\.?\??|p ?<.*|converge[ds]?\??|diverged|stable|oom"
    r"|success(?:ful)?|solved|passed|correct|real-?time|fits.*|best|ours|reproduced|published"
)
"""Of a column of ticks that record an outcome or a fact, and no choice."""
METHODS = _whole(r"method|approach|algorithm|strategy|technique|decoding|prompt(?:ing)?")
"""Beside a column with such a heading, one headed Model holds base models."""
# `4-shot`, `Layer 12` and `With context` say where a score was measured.
CONDITION = re.compile(r"\d(?![^(]*\))|\d[ -]?shot|(?:zero|one|few)[ -]shot|^(?:with|w/|\+)", re.I)
# These are chosen, although their units are those of a cost.
_CHOSEN_AMOUNT = _words(
    r"(?:cache|buffer|page|pool|chunk|embedding|population|filter|heap|queue|memory bank) size"
    r"|(?:time|memory) (?:budget|limit)|time-?out(?= *\()"
)
_CHOSEN_TIME = _words(
    r"(?:curing|annealing|drying|mixing|milling|soaking|age?ing|sintering|heating|storage|exposure"
    r"|fermentation) (?:time|day|hour|age|period)"
)
_RATE = re.compile(r"/ ?(?:s|sec|min|h)\b")
_TIME = re.compile(r"(?:time|t)\b.*", re.IGNORECASE)
_TRAINING = _words(r"(?:pre-?)?train(?:ing)?|labell?ed")
_REACTION = _words(r"solvent|catalyst|ligand|yield|conversion|°\s?C|equiv|mol ?%")


@lru_cache(maxsize=2**12)
def kind_of(heading: str, in_reaction: bool = False) -> str | None:
    """The kind of setting that it names. A reaction's time is chosen, and a program's measured."""
    if _CHOSEN_TIME.search(heading) or (in_reaction and _TIME.fullmatch(heading)):
        return "duration"
    if _CHOSEN_AMOUNT.search(heading):
        return "number"
    if CONDITION.search(heading) or _RATE.search(heading):
        return None
    kind = next((name for name, it in KINDS.items() if it.heading.search(heading)), None)
    is_chosen = kind == "duration" or (kind == "data" and _TRAINING.search(heading))
    return None if NO_FACTOR.search(heading) and not is_chosen else kind


def is_about_reactions(headings: list[str]) -> bool:
    return any(map(_REACTION.search, headings))
