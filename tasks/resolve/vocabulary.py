"""The factors, metrics, datasets and systems that are known: the built-in ones and the user's."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeVar, cast

from tasks.project.validation import (
    typed_level,
    validate,
)
from tasks.project.vocabulary import (
    DatasetEntry,
    MetricEntry,
    SystemEntry,
    TermEntry,
    VocabularyFile,
)
from tasks.project.yaml_files import YamlFile, parse_yaml
from tasks.resolve.datasets import Datasets
from tasks.resolve.names import Name, level_key, name_key, spelling_key, unresolved
from tasks.resolve.systems import Systems

BUILT_IN = Path(__file__).with_name("vocabulary.yaml")
_CATALOGUE = Path(__file__).with_name("catalogue.yaml")
_CACHED_NAMES = 2**10

Entry = TypeVar("Entry", bound=DatasetEntry | SystemEntry)


class Vocabulary:
    """Resolves spellings by the built-in vocabulary and a project's `additions` to it."""

    def __init__(self, additions: YamlFile | None = None) -> None:
        self._additions = additions
        self.metrics: dict[str, MetricEntry] = {}
        self.omitted: dict[str, str] = {}
        self.display_names: dict[tuple[str, str], str] = {}
        self.spellings: list[str] = []
        self.level_spellings: dict[tuple[str, str], list[str]] = {}
        self.terms: dict[str, TermEntry] = {}
        """Only the project's. `tasks.resolve.terms` adds the built-in ones when needed."""
        self.names = Spellings()
        self._metric_by_spelling: dict[str, str] = {}
        self._settings_by_spelling: dict[str, dict[str, str]] = {}
        self.datasets: dict[str, DatasetEntry] = dict(_catalogue().datasets)
        self.systems: dict[str, SystemEntry] = dict(_catalogue().systems)
        self._add(parse_yaml(BUILT_IN.read_text(encoding="utf-8"), "the built-in vocabulary"))
        if additions:
            self._add(additions)
        datasets, systems = Datasets(self.datasets), Systems(self.systems)
        self.dataset: Callable[[str], Name] = lru_cache(_CACHED_NAMES)(datasets.resolve)
        self.system: Callable[[str], Name] = lru_cache(_CACHED_NAMES)(systems.resolve)
        self.family = systems.family
        self.names_family = systems.names_family
        self.may_begin_dataset = datasets.beginnings.match
        self.may_begin_system = systems.beginnings.match
        self.label_key: Callable[[str], str] = lru_cache(_CACHED_NAMES)(self._label_key)

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[YamlFile | None]]:
        """A worker process builds its own, since the caches cannot be pickled."""
        return Vocabulary, (self._additions,)

    def settings_for(self, spelling: str) -> Mapping[str, str]:
        """The factor settings that one technique's name stands for, if any."""
        return self._settings_by_spelling.get(name_key(spelling), {})

    def metric_for(self, spelling: str) -> str | None:
        return self._metric_by_spelling.get(name_key(spelling))

    def metric_name(self, spelling: str) -> str:
        """The vocabulary's name for it, or else the spelling itself."""
        return self.metric_for(spelling) or spelling

    def metric(self, spelling: str) -> Name:
        name = self.metric_for(spelling)
        return Name(name, True, name) if name else unresolved(spelling)

    def known_key(self, spelling: str) -> str | None:
        """The key of the known system or dataset that it names, if any."""
        names = self.system(spelling), self.dataset(spelling)
        return next((name.key for name in names if name.canonical), None)

    def _label_key(self, label: str) -> str:
        """Equal for two row or column labels that name one system or dataset, or read alike."""
        return self.known_key(label) or unresolved(label).key

    def _add(self, file: YamlFile) -> None:
        entries = validate(VocabularyFile, file)
        for typed_name, factor_entry in entries.factors.items():
            factor = self.names.factor(typed_name)
            for typed, spellings in factor_entry.levels.items():
                level = self.names.level(factor, typed)
                for spelling in spellings or []:
                    settings = self._settings_by_spelling.setdefault(name_key(spelling), {})
                    if settings.setdefault(factor, level) != level:
                        raise file.error(
                            ("factors", typed_name, "levels", typed),
                            f'"{spelling}" already means {factor}: {settings[factor]}.',
                        )
                    self.spellings.append(spelling)
                    self.level_spellings.setdefault((factor, level), []).append(spelling)
                    self.names.alias(factor, spelling, level)
                    self.display_names.setdefault((factor, level), spelling)
            if factor_entry.omitted is not None:
                self.omitted[factor] = self.names.level(factor, factor_entry.omitted)

        for typed_name, entry in entries.metrics.items():
            metric = self._metric_by_spelling.setdefault(name_key(typed_name), typed_name)
            earlier = self.metrics.get(metric, MetricEntry())
            self.metrics[metric] = earlier.model_copy(update=entry.model_dump(exclude_unset=True))
            self._metric_by_spelling |= {name_key(each): metric for each in entry.spellings}

        _merge(self.datasets, entries.datasets, file, "datasets")
        _merge(self.systems, entries.systems, file, "systems")
        for name, term in entries.terms.items():
            for words in (name, *term.spellings, *term.signs):
                if not any(map(str.isalnum, words)):
                    raise file.error(("terms", name), f'"{words}" has no letter or digit.')
            self.terms[name] = term


@cache
def _catalogue() -> VocabularyFile:
    text = _CATALOGUE.read_text(encoding="utf-8")
    return validate(VocabularyFile, parse_yaml(text, "the built-in catalogue"))


def _merge(known: dict[str, Entry], added: dict[str, Entry], file: YamlFile, section: str) -> None:
    """An entry under a known name or spelling extends that entry. Its lists add to the old ones."""
    if not added:
        return
    names = {spelling_key(it): name for name in known for it in (name, *known[name].spellings)}
    taken: dict[str, str] = {}
    for typed, entry in added.items():
        name = names.get(spelling_key(typed), typed)
        if typed != name and typed.lower() == name.lower() and _is_case_sensitive(known[name]):
            message = f'This differs only in case from "{name}". Write that, or another name.'
            raise file.error((section, typed), message)
        for spelling in (typed, *entry.spellings):
            if not (key := spelling_key(spelling)):
                raise file.error((section, typed), f'"{spelling}" has no letter or digit.')
            if taken.setdefault(key, name) != name:
                raise file.error((section, typed), f'"{spelling}" already means {taken[key]}.')
        # Removed and added again, since the last entry wins a spelling that two of them have.
        earlier = known.pop(name, type(entry)())
        given = entry.model_dump(exclude_unset=True) | {"spellings": [typed, *entry.spellings]}
        merged = earlier.model_copy(
            update={
                key: getattr(earlier, key) + value if isinstance(value, list) else value
                for key, value in given.items()
            }
        )
        known[name] = cast(Entry, merged)


def _is_case_sensitive(entry: DatasetEntry | SystemEntry) -> bool:
    return isinstance(entry, DatasetEntry) and entry.case_sensitive


class Spellings:
    """Maps each spelling of a factor or level to the first one seen, so that `==` can compare."""

    def __init__(self, inherited: "Spellings | None" = None) -> None:
        self._factors: dict[str, str] = dict(inherited._factors) if inherited else {}
        self._levels: dict[tuple[str, str], str] = dict(inherited._levels) if inherited else {}

    def factor(self, typed: str) -> str:
        return self._factors.setdefault(name_key(typed), typed.strip())

    def knows(self, typed_factor: str) -> bool:
        return name_key(typed_factor) in self._factors

    def level(self, factor: str, typed: str) -> str:
        key = level_key(typed)
        spelling = key if isinstance(typed_level(typed), bool) else str(typed)
        return self._levels.setdefault((factor, key), spelling)

    def alias(self, factor: str, spelling: str, level: str) -> None:
        self._levels[factor, level_key(spelling)] = level

    def system(self, typed: Mapping[str, str | None]) -> dict[str, str | None]:
        named = {self.factor(factor): level for factor, level in typed.items()}
        return {factor: level and self.level(factor, level) for factor, level in named.items()}
