"""Renders an element as plain Unicode, and collects its citations, footnotes and emphasis."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from tasks.read.document import Passage
from tasks.read.typeset import (
    LINE_BREAK,
    STYLE_CHANGE,
    Emphasis,
    is_grey,
    leading_emphasis,
    plain,
    subscript,
    superscript,
)

Element = etree._Element

_UNPRINTED = {
    *("script", "style", "template", "annotation", "annotation-xml", "mphantom", "svg", "button"),
    *("ltx_note", "ltx_phantom", "ltx_ERROR", "ltx_rule", "sortkey", "sr-only", "katex-html"),
    *("MathJax_Preview", "mjx-math", "headerlink"),
}
_BLOCKS = {"br", "p", "div", "li", "tr", "td", "th", "mtr", "ltx_tr", "ltx_td", "ltx_p"}
_HIDDEN = re.compile(r"display: *none|visibility: *hidden")
_SMALL_OR_COLOURED = re.compile(r"font-size: *(\d\d%|0?\.\d+r?em|(x-)*small)|(?<!-)color:")
_WHITE = re.compile(r"(?<!-)color: *(#fff(fff)?\b|white)", re.IGNORECASE)
# LaTeXML prints the argument of a colour command that it does not know.
_STRAY_COLOUR = re.compile(r"^\[HTML\][0-9A-Fa-f]{6}|^[a-zA-Z]+!\d\d?(?![\d.])")
_NAMING_CITATIONS = {f"ltx_citemacro_{name}" for name in ("citet", "citeauthor", "citealt")}
_NOT_IN_PROSE = {"table", "ltx_tabular", "ltx_note_mark", "ltx_tag_note", "ltx_note_type"}

_BOLD = {
    *("b", "strong", "ltx_font_bold", "ltx_mathvariant_bold", "ltx_mathvariant_bold-italic"),
    *("bold", "font-bold", "font-semibold", "fw-bold", "font-weight-bold"),
}
_UNDERLINED = {
    *("u", "ins", "ltx_framed_underline", "ltx_ulem_uline", "ltx_ulem_uuline", "ltx_underline"),
    *("underline", "text-decoration-underline"),
}
# LaTeXML prints a command that it does not know as an error, before what it would underline.
_UNKNOWN_UNDERLINES = ("\\ul", "\\uline")
_COLOUR = re.compile(r"(?<!-)color: *(?:#([0-9a-f]{6})\b|(\w*gr[ae]y|silver))", re.IGNORECASE)
_WEIGHT = re.compile(r"font-weight: *(?:(bold|[6-9]00)|\w+)", re.IGNORECASE)
_UNDERLINE_STYLE = re.compile(r"text-decoration(?:-line)?:[^;]*underline", re.IGNORECASE)
_UNDERBARS = ("¯", "_", "‾")
_SIMPLE_SELECTOR = re.compile(r"(\w*)([.#][\w-]+)")


def kinds(element: Element) -> set[str]:
    """Its tag and its classes."""
    return {str(element.tag), *element.get("class", "").split()}


def of_class(root: Element, name: str, *tags: str) -> Iterator[Element]:
    return (element for element in root.iter(*tags) if name in kinds(element))


def is_hidden(element: Element) -> bool:
    return element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))


def is_unprinted(element: Element) -> bool:
    return bool(kinds(element) & _UNPRINTED) or is_hidden(element)


def place_of(element: Element) -> str:
    return f":{element.get('data-line', element.sourceline)}"


def inline_emphasis_rules(root: Element) -> None:
    """Copy bold and underline from the page's own style sheets to the table cells that they style.

    Only selectors of one class or id are followed, such as `td.best` or those that pandas writes.
    """
    rules: dict[tuple[str, str], str] = {}
    for sheet in root.iter("style"):
        for rule in (sheet.text or "").split("}"):
            selectors, _, body = rule.rpartition("{")
            found = [it[0] for it in (_WEIGHT.search(body), _UNDERLINE_STYLE.search(body)) if it]
            for selector in selectors.split(",") if found else ():
                if simple := _SIMPLE_SELECTOR.fullmatch(selector.strip()):
                    rules[simple[1], simple[2]] = ";".join(found)
    for table in root.iter("table") if rules else ():
        for element in table.iterdescendants("*"):
            names = [
                f"#{element.get('id')}",
                *(f".{it}" for it in element.get("class", "").split()),
            ]
            keys = [(tag, name) for tag in ("", str(element.tag)) for name in names]
            if styles := [rules[key] for key in keys if key in rules]:
                element.set("style", ";".join([element.get("style", ""), *styles]))


def emphasis_inside(element: Element, outer: Emphasis) -> Emphasis:
    """The emphasis of an element's text, given that of the text around it."""
    names, style = kinds(element), element.get("style", "")
    weight = _WEIGHT.search(style) if style else None
    if names & _BOLD or (weight and weight[1]) or "bold" in element.get("mathvariant", ""):
        outer |= Emphasis.BOLD
    elif weight or "ltx_font_medium" in names or element.tag == "math":
        outer &= ~Emphasis.BOLD
    has_underbar = element.tag == "munder" and len(element) == 2 and element[1].text in _UNDERBARS
    if names & _UNDERLINED or has_underbar or (style and _UNDERLINE_STYLE.search(style)):
        outer |= Emphasis.UNDERLINE
    if tint := element.get("mathcolor"):
        style = f"color:{tint}"
    if style and (colour := _COLOUR.search(style)):
        is_faded = colour[2] or is_grey(*bytes.fromhex(colour[1]))
        outer = outer | Emphasis.GREY if is_faded else outer & ~Emphasis.GREY
    return outer


@dataclass
class TextRenderer:
    """Renders one cell or passage, and keeps what it meets on the way."""

    is_prose: bool = False
    """Prose keeps its citations as printed and leaves out tables. A cell does the opposite."""
    style: Emphasis = Emphasis.NONE
    """The emphasis in force at the element that is being rendered."""
    cites: list[str] = field(default_factory=list)
    cited_names: list[str] = field(default_factory=list)
    """The citations that were left out, as printed."""
    footnotes: list[Passage] = field(default_factory=list)
    has_picture: bool = False
    _pieces: list[tuple[str, Emphasis]] = field(default_factory=list)

    @property
    def emphasis(self) -> Emphasis:
        return leading_emphasis(self._pieces)

    def text(self, element: Element) -> str:
        return plain(self.marked(element))

    def marked(self, element: Element) -> str:
        """The element's text with the markers that `plain` resolves."""
        outer, self.style = self.style, emphasis_inside(element, self.style)
        pieces = [self._piece(element.text or "")]
        for child in element:
            if isinstance(child.tag, str):
                pieces.append(self.child(child, "".join(pieces[-6:])[-40:]))
            tail = child.tail or ""
            if "ltx_ERROR" in kinds(child) and (child.text or "").endswith("color"):
                tail = _STRAY_COLOUR.sub("", tail)
            elif "ltx_ERROR" in kinds(child) and child.text in _UNKNOWN_UNDERLINES:
                self.style |= Emphasis.UNDERLINE
            pieces.append(self._piece(tail))
        self.style = outer
        return "".join(pieces)

    def child(self, element: Element, before: str) -> str:
        """What an element adds to the text `before` it, with markers."""
        kind, style = kinds(element), element.get("style", "")
        self.has_picture |= element.tag in ("img", "svg", "video")
        if "ltx_note" in kind:
            self._footnote(element)
        if kind & _UNPRINTED or is_hidden(element) or (self.is_prose and kind & _NOT_IN_PROSE):
            return ""
        if "ltx_cite" in kind or {"sup", "reference"} <= kind:
            return self._citation(element)
        if element.tag == "math":
            return self._math(element, before)
        address = element.get("href", "")
        is_cross_reference = "ltx_ref" in kind and "#" in address
        if address.startswith(("http://", "https://")) and not is_cross_reference:
            self.cites.append(address)
        start = len(self._pieces)
        printed = self.marked(element)
        is_padding = _WHITE.search(style) and re.fullmatch(r"0+|\.0+", printed)
        if is_padding or element.tag in ("sup", "sub"):
            del self._pieces[start:]
        if element.tag == "sup":
            return "" if element.find(".//a") is not None else superscript(before, printed)
        if element.tag == "sub":
            return subscript(before, printed)
        if kind & _BLOCKS:
            return LINE_BREAK + printed + LINE_BREAK
        if is_padding:
            return ""
        if before[-1:].isdigit() and _differs_only_in_emphasis(element):
            return printed
        if kind & {"small", "font"} or _SMALL_OR_COLOURED.search(style):
            return STYLE_CHANGE + printed
        # A link or a class may set its digits apart in ways that only a style sheet knows.
        apart = before[-1:].isdigit() and (address or element.get("class"))
        return STYLE_CHANGE + printed if apart and printed[:1].isdigit() else printed

    def _piece(self, text: str) -> str:
        if text:
            self._pieces.append((text, self.style))
        return text

    def _footnote(self, note: Element) -> None:
        mark = next(of_class(note, "ltx_note_mark", "sup"), None)
        for content in of_class(note, "ltx_note_content", "span"):
            renderer = TextRenderer(is_prose=True)
            if text := renderer.text(content):
                text = text if mark is None else f"{TextRenderer().text(mark)} {text}".strip()
                self.footnotes.append(
                    Passage("footnote", text, place_of(note), cites=renderer.cites)
                )
            break

    def _citation(self, element: Element) -> str:
        addresses = (link.get("href", "") for link in element.iter("a"))
        self.cites += [address.rpartition("#")[2] for address in addresses if address]
        printed = TextRenderer().text(element)
        if self.is_prose or kinds(element) & _NAMING_CITATIONS:
            return printed
        self.cited_names.append(printed)
        return ""

    def _math(self, element: Element, before: str) -> str:
        """Render MathML's presentation markup, and skip the two other copies of the formula."""
        if kinds(element) & _UNPRINTED:
            return ""
        if element.tag in ("mi", "mn", "mo", "mtext", "mspace"):
            is_restyled = element.get("mathcolor") or element.get("mathsize")
            text = " " if element.tag == "mspace" else self.marked(element)
            return STYLE_CHANGE + text if is_restyled else text
        parts: list[str] = []
        outer, self.style = self.style, emphasis_inside(element, self.style)
        for child in element.iterchildren("*"):
            parts.append(self._math(child, (before + "".join(parts[-6:]))[-40:]))
        self.style = outer
        match element.tag, parts:
            case "msup", [base, script]:
                return base + superscript(before + base, script)
            case "msub" | "munder", [base, script] if script not in _UNDERBARS:
                return base + subscript(before + base, script)
            case "msubsup" | "munderover", [base, low, high]:
                return base + superscript(before + base, high) + subscript(before + base, low)
            case "munder", [base, _]:
                return base
            case "mover", [base, accent]:
                return base + {"^": "\u0302", "~": "\u0303", "¯": "\u0304"}.get(accent, "")
            case "mfrac", _:
                return "/".join(f"({it})" if re.search("[-−+/]", it) else it for it in parts)
            case "msqrt" | "mroot", _:
                return f"√({', '.join(parts)})"
            case "mtable" | "mtr" | "mmultiscripts", _:
                return LINE_BREAK.join(parts)
        return "".join(parts)


def _differs_only_in_emphasis(element: Element) -> bool:
    """Whether its digits continue the number before it, as in `<u>0.6</u>31`, at the same size."""
    previous = element.getprevious()
    adjacent = previous if previous is not None and not previous.tail else None
    if not re.fullmatch(r"\d+(?:\.\d+)?%?", element.text or ""):
        return False
    if adjacent is None:
        is_emphasis = kinds(element) - {"span", "ltx_text", "ltx_framed"} <= _BOLD | _UNDERLINED
        return is_emphasis and not element.get("style")
    looks = [(it.tag, {**it.attrib, "id": ""}) for it in (element, adjacent)]
    if looks[0] == looks[1] and (element.tag == "font" or "font" in element.get("style", "")):
        return not element.get("href")  # Word processors cut one run of text into several.
    own, other = (emphasis_inside(it, Emphasis.NONE) & ~Emphasis.GREY for it in (element, adjacent))
    return (
        own != other and element.get("style") == adjacent.get("style") and not element.get("href")
    )
