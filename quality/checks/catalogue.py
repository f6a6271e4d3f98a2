"""Which checks a project has, and how severe each is there."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from warehouse.reader import Reader

CHECKS = Path(__file__).parent
SEVERITIES = ("info", "warning", "error")
OFF = "off"

_HEADER = re.compile(
    r"^[ \t]*-- *(severity|subjects|idle) *: *(.*\S)", re.MULTILINE | re.IGNORECASE
)


@dataclass(frozen=True)
class Check:
    name: str
    query: str
    built_in: bool
    severity: str = "warning"
    subjects: str | None = None
    idle: str | None = None

    @classmethod
    def parse(cls, name: str, query: str, built_in: bool) -> "Check":
        header = {key.lower(): value for key, value in _HEADER.findall(query)}
        severity = header.get("severity", cls.severity).lower()
        if not built_in:
            return cls(name, query, built_in, severity)
        return cls(name, query, built_in, severity, header["subjects"], header["idle"])


def built_in_names() -> list[str]:
    return sorted(path.stem for path in CHECKS.glob("*.sql"))


def load_checks(reader: Reader, folder: Path) -> list[Check]:
    checks = [_built_in(path) for path in sorted(folder.glob("*.sql"))] + [
        Check.parse(row["check_name"], row["query"], built_in=False)
        for row in reader.rows("from internal.user_checks order by check_name")
    ]
    chosen = {
        it["check_name"]: it["severity"] for it in reader.rows("from internal.check_settings")
    }
    return [replace(check, severity=chosen.get(check.name, check.severity)) for check in checks]


def _built_in(path: Path) -> Check:
    check = Check.parse(path.stem, path.read_text(encoding="utf-8"), built_in=True)
    steps = ",\n".join(
        f"{step.stem.partition('_')[2]} as materialized (\n{step.read_text(encoding='utf-8')})"
        for step in sorted(path.with_suffix("").glob("*.sql"))
    )
    return replace(check, query=f"with {steps}\nfrom (\n{check.query})") if steps else check
