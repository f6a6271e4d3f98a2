"""Renders tokens as plain Unicode, and collects their citations, spans, rules and emphasis."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tasks.read.document import Passage
from tasks.read.latex import commands
from tasks.read.latex.siunitx import as_printed
from tasks.read.latex.tokens import Stream, Token, as_typed
from tasks.read.typeset import (
    LINE_BREAK,
    STYLE_CHANGE,
    Emphasis,
    leading_emphasis,
    plain,
    subscript,
    superscript,
)

TABULARS = {
    **dict.fromkeys(("tabular", "longtable", "longtable*", "array", "supertabular"), "om"),
    **dict.fromkeys(("xtabular", "tabu", "longtabu", "tblr", "longtblr", "talltblr"), "om"),
    **dict.fromkeys(("tabular*", "tabularx", "tabulary", "xltabular"), "mom"),
    "booktabs": "om",
    "NiceTabular": "omo",
    "NiceTabular*": "momo",
    "NiceTabularX": "momo",
}
"""Their arguments, of which the last in braces describes the columns."""
UNKNOWN = "\x1d"
"""Marks the start and end of what an unknown command prints."""

_BOXES = {"minipage": "ooom", "varwidth": "om", "adjustbox": "m", "turn": "m", "rotate": "m"}
_GREY = re.compile(r"gr[ae]y|silver|black![1-6]\d$|HTML ([6-9A-D]\w)\1\1$", re.IGNORECASE)
_LITERAL_MODE = re.compile("direct|page")
_LENGTH = re.compile(
    r"=? ?[-+]?(?:[\d.]* ?(?:pt|em|ex|cm|mm|in|mu|bp)(?: (?:plus|minus) ?[\d.]+[a-z]+)*|[\d.]+)"
)
_ASSIGNED = re.compile(
    r"\\([hvm]skip|m?kern|tabcolsep|arrayrulewidth|baselineskip|raise|lower|(above|below)rulesep"
    r"|looseness|parindent|parskip|(widow|club)?penalty)"
)
_RULE_SIZE = re.compile(r"(?: ?(?:width|height|depth) ?[-\d.]* ?(?:pt|em|ex|cm|mm)?)+")
_LIGATURES = (("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("`", "‘"))


@dataclass
class TextRenderer:
    """Renders one cell or passage, and keeps what its commands say besides text."""

    cited_names: Mapping[str, str] = field(default_factory=dict)
    is_prose: bool = False
    """Prose prints every citation. A cell prints only those that serve as a name."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What each `\\label` stands for, such as `Table 2`."""
    style: Emphasis = Emphasis.NONE
    """The emphasis in force at the token that is being rendered."""
    siunitx_options: str = ""
    bolds_row: bool = False
    """Whether it makes the rest of its row bold, as `\\rowfont{\\bfseries}` does."""
    footnotes: list[Passage] = field(default_factory=list)
    cites: list[str] = field(default_factory=list)
    columns: int = 1
    rows: int = 1
    """How many rows the cell spans. Negative if it spans upwards."""
    covers: bool = False
    """Whether the cells that it spans are still typed, as in nicematrix and tabularray."""
    ruled: bool = False
    ruled_columns: list[range] = field(default_factory=list)
    has_picture: bool = False
    _unknown: list[str] = field(default_factory=list)
    _nested: int = 0
    _bold_math: bool = False
    _pieces: list[tuple[str, Emphasis]] = field(default_factory=list)

    @property
    def emphasis(self) -> Emphasis:
        return leading_emphasis(self._pieces)

    def text(self, tokens: list[Token], math: bool = False) -> str:
        if self.is_prose:
            return plain(self.marked(tokens, math).replace(UNKNOWN, ""))
        # Whatever an unknown command does, the digits on either side of it are not one number.
        printed = re.sub(rf"(?<=\d){UNKNOWN}+(?=[\d.])", " | ", self.marked(tokens, math))
        return plain(printed.replace(UNKNOWN, "")) or " ".join(self._unknown)

    def marked(self, tokens: list[Token], math: bool = False) -> str:
        """The text of one group of tokens, with the markers that `plain` resolves."""
        outer = outside_math = self.style, self._bold_math
        stream = Stream(tokens)
        printed = ""
        while stream:
            text = stream.pop().text
            if text in ("$", "\\(", "\\)"):
                math = not math
                if math:
                    # TeX prints a formula in bold text as regular, unless \boldmath is in force.
                    outside_math = self.style, self._bold_math
                    self._set_bold(self._bold_math)
                else:
                    self.style, self._bold_math = outside_math
            elif text == "{":
                printed += self.marked(stream.until("}"), math)
            elif text in ("^", "\\textsuperscript", "\\sp"):
                script = stream.argument()
                if not any(token.text in commands.REFERENCES for token in script):
                    printed += superscript(printed[-40:], self._script(script, math))
            elif text in ("_", "\\textsubscript"):
                printed += subscript(printed[-40:], self._script(stream.argument(), math))
            elif text[:1] == "\\":
                printed += self._command(text, stream, math)
            elif text in ("~", "&"):
                printed += " " if text == "~" else LINE_BREAK
            elif math:
                self._pieces.append((text, self.style))
                printed += text.replace(" ", "").replace("}", "")
            elif text != "}":
                for typed, ligature in _LIGATURES:
                    text = text.replace(typed, ligature)
                self._pieces.append((text, self.style))
                printed += text
        self.style, self._bold_math = outer
        return printed

    def _set_bold(self, bold: bool) -> None:
        self.style = self.style | Emphasis.BOLD if bold else self.style & ~Emphasis.BOLD

    def _set_colour(self, model: list[Token], colour: list[Token]) -> None:
        is_grey = _GREY.search(f"{as_typed(model)} {as_typed(colour)}")
        self.style = self.style | Emphasis.GREY if is_grey else self.style & ~Emphasis.GREY

    def _wrapped(self, command: str, tokens: list[Token], math: bool) -> str:
        outer = self.style
        if command in commands.UNDERLINE_WRAPPERS:
            self.style |= Emphasis.UNDERLINE
        elif command in commands.BOLD_WRAPPERS or command in commands.REGULAR_WRAPPERS:
            self._set_bold(command in commands.BOLD_WRAPPERS)
        # These bolden a formula whether or not their argument opens one of its own.
        bold_math = self._bold_math
        self._bold_math |= command in commands.BOLD_WRAPPERS and command != "\\textbf"
        printed = self.marked(tokens, math)
        self.style, self._bold_math = outer, bold_math
        return printed

    def _apply_silent(self, name: str, last: list[Token]) -> None:
        """Note the effect of a command that prints nothing. `last` is its last argument."""
        if name in commands.BOLD_SWITCHES or name in commands.REGULAR_SWITCHES:
            self._set_bold(name in commands.BOLD_SWITCHES)
        elif name == "\\fontseries":
            self._set_bold("b" in as_typed(last))
        elif name in ("\\boldmath", "\\unboldmath"):
            self._bold_math = name == "\\boldmath"
        elif name in commands.ROW_STYLES and "\\bf" in as_typed(last):
            self.bolds_row = True
            self._set_bold(True)
        elif name == "\\noalign":
            self.ruled |= "\\hrule" in as_typed(last)
        elif name in commands.FOOTNOTES:
            note = TextRenderer(self.cited_names, is_prose=True, labels=self.labels)
            if text := note.text(last):
                self.footnotes.append(Passage("footnote", text, last[0].place, cites=note.cites))

    def _cross_reference(self, command: str, typed: str) -> str:
        names = [self.labels.get(label.strip()) for label in typed.split(",")]
        if not all(names):
            return f"[{typed}]"
        is_named = command in ("\\cref", "\\Cref", "\\autoref")
        return ", ".join(name if is_named else name.split()[-1] for name in filter(None, names))

    def _citation(self, command: str, keys: list[str]) -> str:
        self.cites += filter(None, keys)
        if command in commands.NAMING_CITATIONS:
            return self.names(keys)
        if not self.is_prose:
            return ""
        names = [self.cited_names.get(key, key) for key in keys]
        if all(name.endswith(")") for name in names):
            return "(" + "; ".join(name[:-1].replace(" (", ", ") for name in names) + ")"
        return f"[{', '.join(names)}]"

    def _script(self, tokens: list[Token], math: bool) -> str:
        start = len(self._pieces)
        printed = self.marked(tokens, math).replace(UNKNOWN, "")
        del self._pieces[start:]
        return printed

    def _command(self, name: str, stream: Stream, math: bool) -> str:
        if self._read_rule(name, stream):
            return ""
        if name in commands.SILENT:
            arguments = stream.arguments(commands.SILENT[name])
            self._apply_silent(name, arguments[-1] if arguments else [])
            return ""
        if name == "\\ul" and stream.peek() != "{":
            # Table generators define it as a switch: `{\ul \textbf{2.5}}`.
            self.style |= Emphasis.UNDERLINE
            return ""
        if name == "\\pdfliteral":
            return self._pdf_literal(stream)
        if name in commands.WRAPPERS:
            content = self._wrapped(name, stream.arguments(commands.WRAPPERS[name])[-1], False)
            return STYLE_CHANGE + content if name in ("\\scalebox", "\\raisebox") else content
        if name in commands.MATH_WRAPPERS:
            arguments = stream.arguments(commands.MATH_WRAPPERS[name])
            content = self._wrapped(name, arguments[-1], True)
            is_number = name in ("\\num", "\\tablenum")
            return self._siunitx_number(content, arguments[0]) if is_number else content
        if name in commands.SMALL_TYPE:
            return STYLE_CHANGE
        if name in commands.BREAKS:
            skip_row_spacing(stream)
            return LINE_BREAK
        if name in commands.REFERENCES:
            return self._cross_reference(name, as_typed(stream.arguments("sm")[-1]))
        if name in commands.ACCENTS:
            letters = self.marked(stream.argument(), math).replace("ı", "i")
            if letters[:1].isdigit() and name == "\\overline":
                return letters
            return letters[:1] + commands.ACCENTS[name] + letters[1:] if letters else name[1:2]
        if commands.CITATION.fullmatch(name):
            keys = [key.strip() for key in as_typed(stream.arguments("soom")[-1]).split(",")]
            return self._citation(name, keys)
        if _ASSIGNED.fullmatch(name):
            stream.match(_LENGTH)
            return " " if name == "\\hskip" else ""
        spanning = self._span(name, stream)
        return self._special(name, stream, math) if spanning is None else self.marked(spanning)

    def _pdf_literal(self, stream: Stream) -> str:
        """Stroking the outlines of digits (`2 Tr`) makes them bold and keeps their width."""
        stream.match(_LITERAL_MODE)
        if mode := re.search(r"\b([02]) Tr\b", as_typed(stream.argument())):
            self._set_bold(mode[1] == "2")
        return ""

    def _siunitx_number(self, text: str, options: list[Token]) -> str:
        return as_printed(text, f"{self.siunitx_options},{as_typed(options)}")

    def names(self, keys: list[str]) -> str:
        return ", ".join(self.cited_names.get(key, key) for key in keys)

    def _read_rule(self, name: str, stream: Stream) -> bool:
        if name in commands.FULL_RULES:
            stream.arguments(commands.FULL_RULES[name])
            if name == "\\hrule":
                stream.match(_RULE_SIZE)
            elif name == "\\hline" and re.match(r"[\d.]+ ?pt|dashed|dotted", _option_ahead(stream)):
                stream.optional()
            self.ruled |= not self._nested
        elif name == "\\hhline":
            self.ruled |= "~" not in as_typed(stream.argument())
        elif name in commands.PARTIAL_RULES:
            ends = re.findall("[0-9]{1,4}", as_typed(stream.arguments("opm")[-1]))
            stream.arguments({"\\cdashline": "o", "\\Xcline": "m", "\\clineB": "m"}.get(name, ""))
            if ends and not self._nested:
                self.ruled_columns.append(range(int(ends[0]) - 1, int(ends[-1])))
        else:
            return False
        return True

    def _span(self, name: str, stream: Stream) -> list[Token] | None:
        """The content of a command that spans cells."""
        columns = rows = ""
        if name == "\\multicolumn":
            count, _, content = stream.arguments("mmm")
            columns = as_typed(count)
        elif name in ("\\multirow", "\\multirowcell", "\\multirowthead"):
            _, count, *_, content = stream.arguments("omomom" if name == "\\multirow" else "omoom")
            rows = as_typed(count)
        elif name == "\\Block":
            _, size, content = stream.arguments("omm")
            rows, _, columns = as_typed(size).partition("-")
        elif name == "\\SetCell":
            spans, styles = map(as_typed, stream.arguments("om"))
            sizes = dict(re.findall(r"([rc]) *= *(\d+)", spans))
            if "\\bf" in styles:
                self._set_bold(True)
            rows, columns, content = sizes.get("r", ""), sizes.get("c", ""), []
        else:
            return None
        if not self._nested:
            self.covers |= name in ("\\Block", "\\SetCell")
            self.columns = max(_count(columns) or self.columns, 1)
            self.rows = _count(rows) or self.rows
        return content

    def _special(self, name: str, stream: Stream, math: bool) -> str:
        match name[1:]:
            case "begin" | "end":
                self._begin_or_end(name, stream)
                return LINE_BREAK
            case "color":
                self._set_colour(*stream.arguments("om"))
                return STYLE_CHANGE
            case "textcolor":
                model, colour, content = stream.arguments("omm")
                start, outer = len(self._pieces), self.style
                self._set_colour(model, colour)
                printed, self.style = self.marked(content, math), outer
                is_padding = as_typed(colour) == "white" and re.fullmatch(r"0+|\.0+|[-−*]", printed)
                if is_padding:
                    del self._pieces[start:]
                return "" if is_padding else STYLE_CHANGE + printed
            case "phantom" | "hphantom" | "hspace":
                stream.arguments("sm")
                return " " if name == "\\hspace" else ""
            case "xspace":
                return "" if stream.peek()[:1] in ",.'/?;:!-)" else " "
            case "frac" | "dfrac" | "tfrac" | "nicefrac" | "sfrac":
                parts = [self.marked(part, math) for part in stream.arguments("mm")]
                return "/".join(f"({it})" if re.search("[-+/]", it) else it for it in parts)
            case "sqrt":
                return f"√({self.marked(stream.arguments('om')[1], math)})"
            case "SI" | "qty" | "SIrange" | "numrange":
                signature = "ommm" if name == "\\SIrange" else "omm"
                options, *arguments = stream.arguments(signature)
                first, *rest = (self.marked(it, True) for it in arguments)
                first = self._siunitx_number(first, options)
                return first + ("–" if name.endswith("range") else " ") + " ".join(rest)
            case "diagbox" | "backslashbox" | "slashbox":
                return " \\ ".join(self.marked(it) for it in stream.arguments("omm")[1:])
            case "texorpdfstring":
                return self.marked(stream.arguments("mm")[0], math)
            case "ding":
                return commands.DINGS.get(_count(as_typed(stream.argument())), "•")
            case "textcircled":
                return f"({self.marked(stream.argument())})"
            case "includegraphics" | "includesvg" | "tikz" | "epsfig":
                stream.arguments("som")
                self.has_picture = True
                return ""
            case "rowcolor":
                stream.arguments("om")
                for _overhang in range(2):
                    skip_row_spacing(stream)
                return ""
            case "CodeBefore":
                stream.until("\\Body")
                return ""
            case "CodeAfter":
                stream.stack.clear()
                return ""
            case "vrule":
                stream.match(_RULE_SIZE)
                return ""
        return commands.symbol(name) or self._unknown_command(name, stream, math)

    def _begin_or_end(self, command: str, stream: Stream) -> None:
        name = as_typed(stream.argument())
        if name in TABULARS:
            self._nested += 1 if command == "\\begin" else -1
        if command == "\\begin":
            stream.arguments(TABULARS.get(name) or _BOXES.get(name, "o"))

    def _unknown_command(self, name: str, stream: Stream, math: bool) -> str:
        arguments = []
        if "=" in _option_ahead(stream):
            stream.optional()
        while stream and stream.stack[-1].text == "{":
            arguments.append(self.marked(stream.argument(), math))
        if not any(arguments):
            self._unknown.append(name[1:])
        return UNKNOWN + UNKNOWN.join(arguments) + UNKNOWN


def skip_row_spacing(stream: Stream) -> None:
    """Pass over the `*` and `[2pt]` after `\\\\`, but not a row that starts with `[CLS]`."""
    if stream and stream.stack[-1].text == "*":
        stream.pop()
    if re.fullmatch(r"[-+ \d.,]*(pt|em|ex|cm|mm|in|bp|\\[a-zA-Z]+) *", _option_ahead(stream)):
        stream.optional()


def _option_ahead(stream: Stream) -> str:
    if stream.peek() != "[":
        return ""
    return as_typed(stream.stack[:-12:-1])[1:].partition("]")[0]


def _count(typed: str) -> int:
    found = re.match("[-+]?[0-9]{1,6}", typed)
    return int(found[0]) if found else 0
