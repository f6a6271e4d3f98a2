"""Gets many notes' papers from arXiv, and remembers those that it does not have."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from tasks.add.arxiv import Arxiv, Unavailable
from tasks.add.draft import Metadata
from tasks.add.drafter import Drafter, Wanted
from tasks.add.versions import ask_about_other_versions, listed_metadata
from tasks.load.parallel_reading import Progress
from tasks.project.layout import Project
from tasks.project.problems import FetchError, InputError
from tasks.read.identifiers import ArxivId, is_well_formed
from warehouse.files import replace_text

DAYS_BEFORE_ASKING_AGAIN = 14
FAILURES_IN_AN_OUTAGE = 3


class Request(NamedTuple):
    """A paper that is to come from arXiv."""

    wanted: ArxivId
    note: str
    """What messages say that it is for."""
    keys: Metadata
    """What its paper file is to have beside arXiv's metadata."""
    completes: str | None
    """A paper file that has only its metadata so far."""
    is_known: bool
    """Whether it has a paper file, so that only the document is needed."""


class Downloads:
    """One pass over the papers that are missing. It writes each paper file as it goes."""

    def __init__(self, project: Project, arxiv: Arxiv, drafter: Drafter) -> None:
        self._arxiv, self._drafter, self._result = arxiv, drafter, drafter.result
        self._memory = project.home / "arxiv" / "failures.json"
        self._retry_at: dict[str, float] = {}
        """For each id that has failed, the time before which a night does not ask again."""
        with suppress(OSError, ValueError, TypeError):
            self._retry_at = dict(json.loads(self._memory.read_bytes()))

    def run(
        self, requests: Sequence[Request], nightly_limit: int | None, progress: Progress
    ) -> None:
        """A person's command has no limit, and asks again for all that failed. Raises Stopped."""
        requests = list({it.wanted: it for it in reversed(requests)}.values())[::-1]
        if nightly_limit:
            requests = [it for it in requests if self._failed_until(it) < time.time()]
        # Those that failed before come last, so that they cannot keep the others waiting.
        requests.sort(key=lambda it: (self._failed_until(it), not it.wanted.version))
        new = [it.wanted for it in requests if not it.is_known]
        done = 0
        try:
            progress("Asking arXiv", 0, len(requests))
            self._arxiv.ask_in_batches(new)
            ask_about_other_versions(self._arxiv, new, self._drafter.notes)
            failures = 0
            for request in requests[:nightly_limit]:
                progress("Fetching", done, len(requests))
                failures = 0 if self._fetch(request) else failures + 1
                done += 1
                if failures == FAILURES_IN_AN_OUTAGE and done < len(requests):
                    raise Unavailable(f"arXiv failed for {failures} papers in a row.")
        except Unavailable as error:
            left = f"{len(requests) - done:,} of {len(requests):,} papers are left for next time."
            self._result.failures.append(Unavailable(f"{error} {left}"))
        for request in requests[done:]:
            self._keep_metadata(request)

    def _failed_until(self, request: Request) -> float:
        return self._retry_at.get(str(request.wanted), 0)

    def _fetch(self, request: Request) -> bool:
        """Returns whether arXiv answered, if only to say that it has no such paper."""
        wanted, failures = request.wanted, self._result.failures
        try:
            if not is_well_formed(wanted.id):
                raise InputError(f"{wanted} cannot be an arXiv id. Check its trailing zeros.")
            if request.is_known:
                path = self._arxiv.source(str(wanted))
            else:
                was_listed = self._arxiv.known(wanted)
                path = self._arxiv.fetch(*wanted)
                if not was_listed:
                    ask_about_other_versions(self._arxiv, [wanted], self._drafter.notes)
        except Unavailable:
            raise
        except FetchError as error:
            failures.append(FetchError(f"{request.note}: {error}"))
            self._failed(request, days=0)
            return False
        except InputError as error:
            if request.is_known or self._arxiv.known(wanted):
                remark = "It may have been withdrawn. Its metadata is used."
                self._result.passed_over.append(f"{request.note}: {error} {remark}")
            else:
                failures.append(InputError(f"{request.note}: {error}"))
            self._failed(request, DAYS_BEFORE_ASKING_AGAIN)
            return True
        listed = listed_metadata(self._arxiv, wanted) | request.keys
        failed_before = len(failures)
        self._drafter.add([Wanted.at(path, listed, request.completes)], None, lambda *_: None)
        if len(failures) > failed_before:
            self._failed(request, DAYS_BEFORE_ASKING_AGAIN)
        return True

    def _failed(self, request: Request, days: int) -> None:
        self._keep_metadata(request)
        # Once it has a paper file, it is asked for by its version.
        listing = self._arxiv.known(request.wanted)
        names = [str(request.wanted), *([listing.arxiv + listing.arxiv_version] if listing else [])]
        self._retry_at |= dict.fromkeys(names, time.time() + days * 24 * 3600)
        replace_text(self._memory, json.dumps(self._retry_at))

    def _keep_metadata(self, request: Request) -> None:
        if not request.is_known and self._arxiv.known(request.wanted):
            listed = listed_metadata(self._arxiv, request.wanted) | request.keys
            self._drafter.add_without_source(listed)
