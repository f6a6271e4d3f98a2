"""What the commands of LaTeX and its common packages print. Signatures are `Stream.arguments`'s."""

import re
from functools import cache
from typing import Any


def _each(signature: str, names: str) -> dict[str, str]:
    return {f"\\{name}": signature for name in names.split()}


SILENT = {
    **_each(
        "",
        """bf it rm sf tt sc sl em bfseries mdseries itshape upshape scshape slshape rmfamily
        sffamily ttfamily normalfont boldmath unboldmath centering raggedright raggedleft
        RaggedRight arraybackslash relax protect strut mathstrut noindent selectfont displaystyle
        textstyle normalsize large Large LARGE huge Huge left right big Big bigl bigr Bigl Bigr
        bigg Bigg limits nolimits cal global long bgroup egroup begingroup endgroup ignorespaces
        unskip leavevmode nobreak allowbreak smallskip medskip bigskip null empty ! / - @
        hfil vfill vline morecmidrules nopagebreak pagebreak newpage endhead endfirsthead endfoot
        endlastfoot normalcolor unexpanded noexpand hiderowcolors showrowcolors""",
    ),
    **_each("o", "footnotemark addlinespace bigstrut"),
    **_each(
        "sm",
        """vspace label index noalign vphantom tnote arabic roman alph stepcounter refstepcounter
        pgfmathparse rowfont RowStyle SetRow fontseries fontfamily fontshape sisetup hypersetup
        captionsetup orcidID orcidlink inst IEEEauthorrefmark thanksref footref linespread
        extracolsep cellspace phantomsection nocite setrow rowstyle email affiliation""",
    ),
    **_each(
        "som",
        "cellcolor columncolor arrayrulecolor footnote footnotetext tablefootnote thanks "
        "todo caption marginpar tabularnote",
    ),
    **_each(
        "mm",
        "setlength addtolength setcounter addtocounter fontsize pgfmathsetmacro colorlet "
        "pgfmathtruncatemacro settowidth FPeval",
    ),
    **_each("omm", "rule"),
    **_each("mmm", "definecolor rowcolors"),
    **_each("mmmm", "usefont"),
}

# These print their last argument alone.
WRAPPERS = {
    **_each(
        "m",
        """textbf textit texttt textsc textsf textrm textsl textup textmd textnormal text emph
        underline underbar uline uuline mbox hbox fbox centerline hl ul sout url nolinkurl""",
    ),
    **_each("om", "makecell thead shortstack Centerstack Shortstack Longstack rothead smash"),
    **_each("omm", "rotatebox colorbox href"),
    **_each("mom", "scalebox"),
    **_each("moom", "raisebox"),
    **_each("oom", "makebox framebox"),
    **_each("ooomm", "parbox pbox"),
    **_each("smmm", "resizebox fcolorbox"),
    **_each("mm", "adjustbox hyperlink hypertarget contour"),
    **_each("om", "hyperref tcbox"),
}
MATH_WRAPPERS = _each(
    "sm",
    """mathbf mathit mathrm mathsf mathtt mathcal mathbb mathscr mathfrak bm boldsymbol pmb
    mathbfit symbf operatorname ensuremath mathbin mathrel mathop mathord boxed""",
) | _each("om", "num tablenum numprint si unit pgfmathprintnumber")

FULL_RULES = {
    **_each("", "hline thickhline hrule Hline firsthline lasthline tableline colrule botrule"),
    **_each("o", "toprule midrule bottomrule hdashline"),
    **_each("m", "Xhline hlineB tabucline"),
    **_each("mmm", "specialrule"),
}
PARTIAL_RULES = _each("opm", "cline cmidrule cdashline cdashlinelr Xcline clineB")
SMALL_TYPE = _each("", "tiny scriptsize footnotesize small smaller scriptstyle scriptscriptstyle")
BOLD_WRAPPERS = set(_each("", "textbf mathbf mathbfit symbf bm boldsymbol pmb"))
UNDERLINE_WRAPPERS = set(_each("", "underline underbar uline uuline ul"))
REGULAR_WRAPPERS = set(_each("", "textmd textnormal"))
BOLD_SWITCHES = set(_each("", "bf bfseries"))
REGULAR_SWITCHES = set(_each("", "rm it sf tt sc sl mdseries normalfont"))
ROW_STYLES = set(_each("", "rowfont RowStyle SetRow setrow rowstyle"))
FOOTNOTES = set(_each("", "footnote footnotetext tablefootnote tabularnote"))
REFERENCES = _each("sm", "ref cref Cref autoref eqref pageref nameref subref")
CITATION = re.compile(r"\\(?:[a-z]*cite|Cite)[a-zA-Z]*")
NAMING_CITATIONS = set(_each("", "citet Citet newcite citeauthor textcite citealt citeA namecite"))
BREAKS = set(_each("", "\\ newline linebreak par tabularnewline cr item and And AND"))

ACCENTS = dict(
    zip(
        _each("", "' ` ^ \" ~ = . c v u H r k hat widehat tilde widetilde bar overline vec dot"),
        "\u0301\u0300\u0302\u0308\u0303\u0304\u0307\u0327\u030c\u0306\u030b\u030a\u0328"
        "\u0302\u0302\u0303\u0303\u0304\u0304\u20d7\u0307",
        strict=True,
    )
)

DINGS = {
    **dict.fromkeys((51, 52), "✓"),
    **dict.fromkeys((53, 54, 55, 56), "✗"),
    **{171 + number: f"({number})" for number in range(1, 11)},
}
_SYMBOLS = {
    **_each("✓", "checkmark Checkmark CheckmarkBold cmark faCheck surd CheckedBox faCheckCircle"),
    **_each("✗", "xmark XSolid XSolidBrush XSolidBold faTimes faClose faXmark faTimesCircle"),
    **_each(" ", ", ; : > space enspace thinspace hfill nobreakspace"),
    **_each("  ", "quad qquad"),
    **{f"\\{character}": character for character in "%&#_$ {}"},
    "\\|": "‖",
    "\\S": "§",
    "\\P": "¶",
    "\\dag": "†",
    "\\ddag": "‡",
    "\\ddagger": "‡",
    "\\textless": "<",
    "\\textgreater": ">",
    "\\textbar": "|",
    "\\textunderscore": "_",
    "\\textminus": "−",
    "\\textendash": "–",
    "\\textemdash": "—",
    "\\slash": "/",
    "\\textasciitilde": "~",
    "\\texttildelow": "~",
    "\\textbackslash": "\\",
    "\\onedot": ".",
    "\\triangle": "△",
    "\\diamondsuit": "♢",
    "\\diamond": "⋄",
    "\\spadesuit": "♠",
    "\\clubsuit": "♣",
    "\\heartsuit": "♡",
    "\\LaTeX": "LaTeX",
    "\\TeX": "TeX",
    "\\pm": "±",
    "\\times": "×",
    "\\cdot": "·",
    "\\dagger": "†",
    "\\percent": "%",
    "\\uparrow": "↑",
    "\\downarrow": "↓",
    "\\Uparrow": "↑",
    "\\Downarrow": "↓",
    "\\second": "s",
    "\\milli": "m",
    "\\micro": "µ",
    "\\kilo": "k",
    "\\mega": "M",
    "\\giga": "G",
    "\\byte": "B",
    "\\hour": "h",
    "\\per": "/",
    "\\meter": "m",
    "\\metre": "m",
    "\\etal": "et al.",
    "\\eg": "e.g.",
    "\\ie": "i.e.",
    "\\vs": "vs.",
}
_OTHERS_KNOWN = _each("", "color rowcolor textcolor xspace multirowcell subfloat subfigure")


def is_known(command: str) -> bool:
    """Whether the command is handled here, so that a package's definition of it is ignored."""
    tables = (SILENT, WRAPPERS, MATH_WRAPPERS, FULL_RULES, PARTIAL_RULES, SMALL_TYPE, REFERENCES)
    return command in _OTHERS_KNOWN or any(command in table for table in tables)


@cache
def symbol(command: str) -> str | None:
    if command in _SYMBOLS:
        return _SYMBOLS[command]
    found = _other_symbols().get_macro_spec(command[1:])
    printed = found and found.simplify_repl
    return printed if isinstance(printed, str) and printed and "%" not in printed else None


@cache
def _other_symbols() -> Any:
    # It is slow to load, and many papers need none of its symbols.
    from pylatexenc.latex2text import get_default_latex_context_db

    return get_default_latex_context_db()
