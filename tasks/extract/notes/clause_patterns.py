"""The words by which a clause of a note credits its paper with something, or turns from it.

In the text that these match, \\0 stands for a reference to another paper, \\1 for one to the note's
own paper, and \\2 for any other document of the record.
"""

import re

_NEGATION = (
    r"(?<!at )(?<!with )no|not|never|none|neither|nor|nothing|nobody|nowhere|cannot"
    r"|\w+n['’]t|lacks?|lacking|absent"
    r"|missing|omits?|omitted|unused|avoids?|avoided|avoiding|drops?|dropped|dropping|removes?"
    r"|removed|removing|eliminat\w+|forgoe?s?|dispens\w+|abandon\w*|rejects?|rejected|skips"
    r"|unnecessary|false|fails? to|free of|stops? short|ignor\w+|obviat\w+|sidestep\w*|deletes?"
)
_ELSEWHERE = (
    # Another time
    r"later|subsequent\w*|since|nowadays|now|today\w*|modern|current\w*|became|become\w*|eventually"
    r"|future|follow-?ups?|successors?|descend\w+|precursors?|forerunners?|anticipat\w+|predat\w+"
    r"|ancestor\w*|inspir\w+|foreshadow\w*|prefigur\w+|supersed\w+|paved|led to|gave rise|basis"
    r"|(?:prior|previous|earlier|other|existing|concurrent|recent|older|most|many) (?:\w+ )?"
    r"(?:work|papers?|methods?|models?|approach\w*|authors|stud\w+|systems?|llms)|elsewhere"
    r"|(?:extends?|builds? on|built on|follows?) (?:this|it)"
    r"|everyone|everybody|people|the field|in practice|usually|typically|commonly|traditional\w*"
    # What is only possible
    r"|would|could|might|should|if|unless|whether|perhaps|maybe|presumably|probably"
    r"|possibl\w+|likely|suggest\w*|compatible|orthogonal to|complement\w*|applicable|worth"
    # The writer's own view
    r"|i(?= )|me|my|you|your|(?:the|this|our) (?:record|anthology|vault|library|note|reading)"
    r"|see|cf|code ?base|repo\w*ry|released code|official \w+|secondary|blog"
    # A comparison with something that the writer knows
    r"|essentially|effectively|basically|in effect|amounts? to|equivalent\w*|analog\w+|akin"
    r"|resembl\w+|reminiscent|similar\w*|the same|(?:kind|form|sort|type|case|version|variant"
    r"|cousin|instance|flavou?r|generali[sz]ation|extension) of|(?:acts?|acting|serves?|seen"
    r"|viewed|known|read|thought of) as|what|as in|as with|as does|just as|related to|connects to"
)
_CONTRAST = (
    r"without|instead of|rather than|in place of|in (?:contrast|comparison)|as opposed to|unlike"
    r"|like|than|versus|vs|against|compared|relative to|alternative\w*|except|beyond|before|despite"
    r"|competitive|on par|over(?!-)|(?:opposite|inverse|mirror) of|where|whereas"
    r"|no|may|can|will"
)
# For text in lower case, since ignoring case makes a pattern of so many words far slower.
MARKER = re.compile(
    rf"(?<![\w-])(?:(?P<negation>{_NEGATION})|(?P<elsewhere>{_ELSEWHERE})"
    rf"|(?P<contrast>{_CONTRAST}))(?![\w-])|(?P<paper>\0)"
)
LEADING_CONTRAST = re.compile(
    r"(?:unlike|like|instead of|rather than|in (?:place of|contrast)|compared|as in|following"
    r"|building on|(?:to|in order to) \w+)\b[^,]{0,80}, ",
    re.IGNORECASE,
)
LEADING_FILLER = re.compile(
    r"(?:(?:and|but|so|also|then|here|\w+ly|in addition|moreover|furthermore|however|instead|first"
    r"|second|third|overall|in short),? |(?:in|for|at|during|on|as|with) [^,]{1,40}, )+",
    re.IGNORECASE,
)

_THE_PAPER = (
    r"(?:th(?:e|is)|their) (?:(?:same|original|present|\d{4}) )?(?:paper|authors?|report|study"
    r"|article|source)|this work|the work|\x01(?:,? ?\x01)*"
)
_ADVERBS = r"(?: (?:also|then|further|first|instead|even|\w+ly))*"
# A subject that is the paper, and one that is so only if nothing else has been named.
EXPLICIT = re.compile(rf"(?:{_THE_PAPER})(?:['’]s?)?,?(?= )", re.IGNORECASE)
PRONOUN = re.compile(
    r"(?:it|they|its|their|training|(?:th(?:e|is)|their) (?:(?:proposed|final|new) )?(?:models?"
    r"|method|approach|architecture|system|recipe|network|algorithm|framework)|(?:an?other|an?|the"
    r"|one) (?:\w+ )?(?:contribution|innovation|novelty))\b",
    re.IGNORECASE,
)
_VERB = (
    r"introduc(?:es?|ed)|propos(?:es?|ed)|presents?|presented|develop(?:s|ed)?|devis(?:es?|ed)"
    r"|pioneer(?:s|ed)?|invent(?:s|ed)?|contributes?|describes?|coins|us(?:es?|ed)|employ(?:s|ed)?"
    r"|appl(?:ies|y|ied)|adopt(?:s|ed)?|add(?:s|ed)?|rel(?:ies|y|ied) on|leverag(?:es?|ed)"
    r"|depends on"
    r"|incorporat(?:es?|ed)|utili[sz](?:es?|ed)|exploits?|combin(?:es?|ed)|implement(?:s|ed)?"
    r"|integrat(?:es?|ed)|builds? on|built (?:on|around)|based on|equipped with|powered by|ships"
    r"|(?:(?:pre-?)?train|(?:fine-?)?tun|optimi[sz]|regulari[sz]|stabili[sz]|augment|initiali[sz]"
    r"|compress|decod|achiev|obtain|accelerat)(?:e?s?|ed)(?: [\w-]+){0,3}? (?:with|by)"
    r"|(?:replac|swap)(?:e?s?|p?ed)(?: [\w-]+){1,6}? (?:with|by|for)|switch(?:es|ed)? to"
)
# After these comes a result as often as a technique, so only a listed term counts.
_WEAK_VERB = (
    r"provides?|gives?|offers?|includes?|features|contains?|derives?|proves?|conducts?|performs?"
    r"|runs|reports?|establishes|shows?|demonstrates?|finds?|evaluates?|validates?|credits?"
)
MAY_BE_SUBJECT = re.compile(
    r"(?:aper|uthors?|eport|tudy|rticle|ource|his work|he work)\b"
    rf"|(?i:\A\W*(?:also )?(?:{_VERB}|{_WEAK_VERB}|{PRONOUN.pattern}"
    r"|[\w ]{1,80}, (?:it|they|the model))\b)"
)
# What a technique's name follows.
OPENER = re.compile(
    rf"(?<![\w-])(?:{_VERB}|using|via|by means of|thanks to|called|named|dubbed|termed"
    r"|(?:contribution|innovation|novelty|idea|technique|trick|ingredient|component)s? (?:is|are)"
    r"|(?:with|through)(?= an? (?:new|novel) )|introduction of|use of"
    rf"|(?P<weak>{_WEAK_VERB}))(?:,| that)? (?!(?:to|as|in|for|on|at|by|of|is|are)\b)",
    re.IGNORECASE,
)
INTRODUCES = re.compile(r"\b(?:introduc|propos|devis|pioneer|invent|coins|contribution)", re.I)
PASSIVE = re.compile(
    rf" (?:is|are|was|were){_ADVERBS} (?:used|applied|introduced|proposed|employed|added|adopted"
    r"|incorporated|presented)\b(?! (?:by|in) [A-Z\0])"
)
OTHER_PAPER_ACTS = re.compile(r"^(?:\S+ ){0,5}\S*\0|\b(?:by|in|from) \0")
LABEL = re.compile(
    r"(?:(?:key|main|core|novel|new) )?(?:idea|technique|method|contribution|innovation|trick)s?",
    re.IGNORECASE,
)
