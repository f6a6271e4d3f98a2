"""Reads a metric from what a command printed, or from a JSON or CSV file that it wrote."""

import csv
import glob
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from tasks.project.commands.schema import MetricSource
from tasks.project.results import Measurement
from tasks.runs import failures
from tasks.runs.unmodified.working_copy import Stamp, stamp

MOST_BYTES_READ = 64 * 2**20
_MOST_KEYS_LISTED = 40
_MOST_CHARACTERS_QUOTED = 200
# A fraction that was computed in single precision may be a little above 1.
_LARGEST_FRACTION = Decimal("1.000001")

_NOT_FINITE = r"(?i:[-+]?(?:nan|inf(?:inity)?))\b"
_NUMBER = re.compile(rf"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{{1,3}})?|{_NOT_FINITE}")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class MetricError(Exception):
    """A metric could not be read. Only `hint`, which is for the log, may quote the command."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


class Outputs:
    """What one attempt prints and writes. Make it just before the command starts."""

    def __init__(self, sources: Sequence[MetricSource], cwd: Path, log: Path) -> None:
        self._sources, self._cwd, self._log = sources, cwd, log
        self._log_start = failures.log_size(log)
        # Authors often commit their own results, which must never pass for a rerun's.
        self._earlier = {it.file: self._files(it.file) for it in sources if it.file}

    def measurements(self) -> list[Measurement]:
        return [self._measure(source) for source in self._sources]

    def _measure(self, source: MetricSource) -> Measurement:
        try:
            value = _number(self._find(source), source.unit)
        except MetricError as error:
            message = f"The {source.label} could not be read: {error}."
            raise MetricError(message, error.hint) from None
        return Measurement(value=value, **source.model_dump(include={"name", "split", "scoring"}))

    def _find(self, source: MetricSource) -> str:
        if not source.file:
            printed = failures.log_end(self._log, self._log_start, MOST_BYTES_READ)
            return _last_match(source.output or "", printed, "the command's output")
        path = self._written(source.file)
        if source.output:
            text = failures.log_end(path, 0, MOST_BYTES_READ)
            return _last_match(source.output, text, source.file)
        if path.stat().st_size > MOST_BYTES_READ:
            raise MetricError(f"{source.file} is over the limit of {MOST_BYTES_READ >> 20} MB")
        return value_in_file(path, source.file, source.key or "")

    def _files(self, name: str) -> dict[Path, Stamp]:
        """Only `*` is a wildcard, since Hydra puts brackets in the names of its folders."""
        pattern = re.sub(r"[\[?]", r"[\g<0>]", name)
        found = glob.glob(pattern, root_dir=self._cwd, recursive=True)  # noqa: PTH207
        paths = (Path(os.path.realpath(self._cwd / it)) for it in found)
        return {path: stamp(path) for path in paths if path.is_file()}

    def _written(self, name: str) -> Path:
        files = self._files(name)
        written = sorted(path for path, it in files.items() if self._earlier[name].get(path) != it)
        if len(written) > 1:
            hint = f"Among the files are {written[0]} and {written[1]}."
            raise MetricError(f"the command wrote {len(written)} files that match {name}", hint)
        if files and not written:
            raise MetricError(f"{name} was there before the run, and the command did not write it")
        if not written:
            raise MetricError(f"the command wrote no file {name}")
        if not written[0].is_relative_to(self._log.parent.resolve()):
            raise MetricError(
                f"{name} lies outside the run's own folder, so another run may have written it. "
                "Have the command write it in its copy of the code, or in {workdir}"
            )
        return written[0]


def _last_match(output: str, text: str, where: str) -> str:
    text = _TERMINAL_CODES.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    pattern = re.compile(output, re.MULTILINE)
    group = pattern.groupindex.get("value", pattern.groups)
    last = None
    for match in pattern.finditer(text):
        last = match if match[group] else last
    if not last:
        raise MetricError(f"nothing in {where} matches '{output}'")
    start, end = last.span(group)
    # A pattern for digits skips a later `nan`, and an earlier epoch would pass for the result.
    label = text[last.start() : start]
    if label.strip() and (later := re.search(f"{re.escape(label)}({_NOT_FINITE})", text[end:])):
        return later[1]
    if _is_part_of_a_number(last, group):
        around = text[max(0, start - 20) : end + 20]
        hint = f"The pattern took {_quoted(last[group])} from {_quoted(around)}."
        raise MetricError(f"'{output}' takes only a part of a number. Try (\\S+) for it", hint)
    return last[group]


def _is_part_of_a_number(match: re.Match[str], group: int) -> bool:
    """As ([0-9.]+) takes 2.5 from 2.5e-05, and .*([0-9.]+) takes the last digit alone."""
    start, end = match.span(group)
    if not _NUMBER.match(match[group]):
        return False
    before, after = match.string[max(0, start - 3) : start], match.string[end : end + 3]
    # A dash that the pattern spells out is no minus sign.
    lost_sign = re.search(r"(?<![\w-])-\Z", before) and "-(" not in match.re.pattern
    lost_start = match[group][0] not in "+-" and re.search(r"\d(\.|[eE][-+]?)?\Z", before)
    continues = r"\d|[eE][-+]?\d" + ("" if "." in match[group] else r"|\.\d")
    # Where the pattern itself has the comma, it parts two numbers.
    lost_decimals = end == match.end() and match[group].isdigit() and re.match(r",\d", after)
    return bool(lost_sign or lost_start or lost_decimals or re.match(continues, after))


def value_in_file(path: Path, name: str, key: str) -> str:
    """Of a table, a list of records or JSON Lines, the last value that is not empty."""
    try:
        text = path.read_text(encoding="utf-8-sig").strip("\n")
    except UnicodeDecodeError:
        raise MetricError(f"{name} is not UTF-8 text") from None
    is_json = text.lstrip().startswith(("{", "[")) and path.suffix.lower() not in (".csv", ".tsv")
    try:
        return _json_value(text, name, key) if is_json else _csv_value(text, name, key)
    except (ValueError, RecursionError, csv.Error) as error:
        kind = "JSON" if is_json else "CSV"
        raise MetricError(f"{name} is not valid {kind}", f"{name}: {error}") from None


def _json_value(text: str, name: str, key: str) -> str:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    documents, end, rest = [], 0, re.compile(r"\S")
    while start := rest.search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        documents.append(document)
    if len(documents) == 1 and isinstance(documents[0], list):
        documents = [*documents[0], documents[0]]
    for document in reversed(documents):
        if (value := _nested(document, key)) is None:
            continue
        if isinstance(value, list):
            raise MetricError(f"{key} in {name} is a list. For its last item, write {key}.-1")
        return value if isinstance(value, str) else json.dumps(value)
    keys = [key for it in documents if isinstance(it, dict) for key in _keys(it)]
    raise MetricError(f"{name} has no value for the key {key}", _listing(name, keys))


def _nested(value: object, key: str) -> object:
    """Dots lead inwards, but may also be part of a key."""
    if isinstance(value, list):
        index, dot, inner = key.partition(".")
        if re.fullmatch(r"-?\d+", index) and -len(value) <= int(index) < len(value):
            return _nested(value[int(index)], inner) if dot else value[int(index)]
    if not isinstance(value, dict):
        return None
    outer = (name for name in value if key.startswith(f"{name}."))
    found = (_nested(value[name], key[len(name) + 1 :]) for name in outer)
    return value[key] if key in value else next((it for it in found if it is not None), None)


def _keys(record: dict[str, object]) -> Iterator[str]:
    for key, value in record.items():
        yield from (f"{key}.{it}" for it in _keys(value)) if isinstance(value, dict) else [key]


def _csv_value(text: str, name: str, key: str) -> str:
    for delimiter in ",\t;":
        table = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in table)
        if not (header := next((row for row in rows if _columns(row, key)), None)):
            continue
        column, *others = _columns(header, key)
        if others:
            raise MetricError(f"{name} has {len(others) + 1} columns named {key}")
        value = None
        for row in rows:
            if any(row[len(header) :]):
                raise MetricError(f"line {table.line_num} of {name} has more cells than its header")
            if row != header and column < len(row) and row[column]:
                value = row[column]
        if value is None:
            raise MetricError(f"the column {key} of {name} is empty")
        return value
    columns = re.split(r"[,\t;]", text.partition("\n")[0])
    raise MetricError(f"{name} has no column {key}", _listing(name, columns))


def _columns(header: Sequence[str], key: str) -> list[int]:
    """Case counts only where it tells two columns apart."""
    alike = [at for at, name in enumerate(header) if name.casefold() == key.casefold()]
    return [at for at in alike if header[at] == key] or alike


def _number(found: str, unit: str | None) -> float:
    # A pattern such as ([0-9.]+) or (\S+) also takes the punctuation after the number.
    text = found.strip().rstrip(".,;").replace("\N{MINUS SIGN}", "-")
    digits, hint = text.removesuffix("%").strip(), f"The value was {_quoted(found)}."
    if not _NUMBER.fullmatch(digits):
        raise MetricError("the value is not a number, with a point for decimals", hint)
    value = Decimal(digits)
    if unit != "fraction" or not value.is_finite():
        return float(value)
    if abs(value) > _LARGEST_FRACTION or text.endswith("%"):
        raise MetricError("the value is above 1 or has a % sign. Remove `unit: fraction`", hint)
    return float(value * 100)


def _quoted(text: str) -> str:
    return repr(text[:_MOST_CHARACTERS_QUOTED])


def _listing(name: str, keys: Sequence[str]) -> str:
    listed = [*dict.fromkeys(keys)][:_MOST_KEYS_LISTED]
    return f"{name} has: {', '.join(it[:_MOST_CHARACTERS_QUOTED] for it in listed) or 'nothing'}"
