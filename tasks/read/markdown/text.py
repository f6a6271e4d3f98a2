"""Renders inline Markdown as plain Unicode, with its links and emphasis."""

import re

from markdown_it import MarkdownIt

from tasks.read.document import PrintedCell
from tasks.read.typeset import (
    LINE_BREAK,
    STYLE_CHANGE,
    Emphasis,
    leading_emphasis,
    plain,
    subscript,
    superscript,
)

FORMULA = re.compile(r"\\\((.{1,500}?)\\\)|(?<![\\\w$])\$(?=\S)([^$]{1,500}?)(?<=\S)\$(?![\d$])")

_INLINE = MarkdownIt("commonmark")
_MARKUP = re.compile(r"[*_`\[<\\&~\n^=]")
_SCRIPTS = {"sup": superscript, "sub": subscript}
_EMPHASIS_TAGS = {
    **dict.fromkeys(("b", "strong"), Emphasis.BOLD),
    **dict.fromkeys(("u", "ins"), Emphasis.UNDERLINE),
}
# Converters from PDF print the decimal point of a formula in italics: 25_._6.
_ITALIC_POINT = re.compile(r"(?<=[\d*])_\._(?=[\d*])")
_HIGHLIGHT = re.compile(r"(?<![\w=])==(?=[^\s=])(.+?)(?<=[^\s=])==(?![\w=])")
_PANDOC_UNDERLINE = re.compile(r"\[([^\[\]]{1,200})\]\{\.(?:underline|ul)\}")
_STYLED_SPAN = re.compile(r"(?P<open><span [^<>]{1,200}>)(?P<text>[^<>]{1,200})</span>")
_SPAN_STYLES = {
    "b": re.compile(r"font-weight: *(?:bold|[6-9]00)"),
    "u": re.compile(r"text-decoration(?:-line)?: *underline"),
}
_PANDOC_SCRIPT = re.compile(r"(?<=[\d%*])([~^])([^\s~^]{1,12})\1(?![\d~])")
# A number that is struck out beside its correction.
_REPLACED_NUMBER = re.compile(
    r"^(?:~~|<(?:s|del|strike)>)[-−+\d.,%]+(?:~~|</(?:s|del|strike)>) *(?=[-−+*]*\d)"
    r"|(?<=[\d%*]) *(?:~~|<(?:s|del|strike)>)[-−+\d.,%]+(?:~~|</(?:s|del|strike)>)$"
)


def _as_tags(span: re.Match[str]) -> str:
    """Put `<b>` and `<u>` inside a span whose style is bold or underlined."""
    text = span["text"]
    for tag, style in _SPAN_STYLES.items():
        text = f"<{tag}>{text}</{tag}>" if style.search(span["open"]) else text
    return f"{span['open']}{text}</span>"


def _as_commonmark(source: str) -> str:
    """Rewrite the markup of Obsidian, Pandoc and converters that the parser does not know."""
    source = _STYLED_SPAN.sub(_as_tags, _PANDOC_UNDERLINE.sub(r"<u>\1</u>", source))
    source = _REPLACED_NUMBER.sub("", _HIGHLIGHT.sub(r"\1", _ITALIC_POINT.sub(".", source)))
    return _PANDOC_SCRIPT.sub(
        lambda it: f"<sup>{it[2]}</sup>" if it[1] == "^" else f"<sub>{it[2]}</sub>", source
    )


def rendered(source: str) -> PrintedCell:
    """Markup between two digits leaves a marker, so that they do not join into a new number."""
    if not _MARKUP.search(source):
        return PrintedCell(source)
    shown, cites, pieces = [""], [], []
    style = Emphasis.NONE
    for token in _INLINE.parseInline(_as_commonmark(source))[0].children or ():
        tag = token.content.strip("</> ").lower() if token.type == "html_inline" else None
        closes = token.nesting < 0 or (tag is not None and token.content.startswith("</"))
        if emphasis := _EMPHASIS_TAGS.get(tag or token.tag):
            style = style & ~emphasis if closes else style | emphasis
        elif tag in _SCRIPTS and closes and len(shown) > 1:
            script = shown.pop()
            shown[-1] += _SCRIPTS[tag](shown[-1], script)
        elif tag in _SCRIPTS:
            shown.append("")
        elif tag == "br":
            shown[-1] += LINE_BREAK
        elif token.type in ("softbreak", "hardbreak"):
            shown[-1] += " "
        elif tag or token.nesting:
            shown[-1] += STYLE_CHANGE * shown[-1][-1:].isdigit()
        else:
            shown[-1] += token.content
            pieces += [(token.content, style)] * (len(shown) == 1)
        if token.type == "link_open" and str(token.attrs["href"]).startswith("http"):
            cites.append(str(token.attrs["href"]))
    first = leading_emphasis(pieces)
    bold, underline = Emphasis.BOLD in first, Emphasis.UNDERLINE in first
    return PrintedCell(plain(STYLE_CHANGE.join(shown)), cites=cites, bold=bold, underline=underline)


def with_formulas_rendered(source: str) -> str:
    """Replace each `$…$` or `\\(…\\)` by what it prints, escaped as Markdown."""
    if not FORMULA.search(source):
        return source
    # The LaTeX reader is imported only for a document that needs it.
    from tasks.read.latex.text import TextRenderer
    from tasks.read.latex.tokens import tokenize

    def printed(formula: re.Match[str]) -> str:
        tex = re.sub(r"(?<!\\)%", r"\\%", formula[1] or formula[2])
        renderer = TextRenderer()
        text = re.sub(r"[*_`\[<\\]", r"\\\g<0>", renderer.text(tokenize(tex), math=True))
        tags = [tag for tag in "bu" if _EMPHASIS_TAGS[tag] in renderer.emphasis]
        return "".join([*(f"<{it}>" for it in tags), text, *(f"</{it}>" for it in tags)])

    return FORMULA.sub(printed, source)
