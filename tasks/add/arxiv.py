"""Fetches a paper's metadata and source from arXiv, at the pace that its terms of use ask for."""

import json
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from email.utils import parsedate_to_datetime
from importlib.metadata import version as installed_version
from pathlib import Path
from threading import Event

import httpx
from filelock import FileLock

from tasks.add.arxiv_feed import Listing, parse_feed
from tasks.load.document_cache import read_source
from tasks.project.layout import Project
from tasks.project.problems import FetchError, InputError
from tasks.read.identifiers import ArxivId, is_well_formed
from warehouse.files import replace_text

# One request every three seconds, over one connection at a time.
SECONDS_BETWEEN_REQUESTS = 3.0
ATTEMPTS = 4
IDS_PER_REQUEST = 100
LONGEST_WAIT_SECONDS = 60
TIMEOUT_SECONDS = 30
MAX_DOWNLOAD_BYTES = 256 * 2**20
# "The latest version" changes; a numbered one never does.
LATEST_IS_KEPT_SECONDS = 24 * 3600

# A source with less text than this, and no table, is only a wrapper around the paper.
_FEWEST_WORDS = 200

_LONGEST_PAUSE_SECONDS = 24 * 3600
_TRANSIENT = (429, 500, 502, 503, 504)
_DENIED = 403


class Unavailable(FetchError):
    """No request is worth making for now: the machine is offline, or arXiv wants a pause."""


class Stopped(Exception):
    """The caller's `stop` was set."""


class Arxiv:
    """A client for one project, which keeps what it downloads."""

    def __init__(self, project: Project, url: str, stop: Event | None = None) -> None:
        self._project = project
        self._url = url.rstrip("/")
        self._stop = stop or Event()
        self._cache = project.home / "arxiv"
        self._sources = project.root / "sources"
        self._cache.mkdir(parents=True, exist_ok=True)

    def fetch(self, arxiv_id: str, version: str | None) -> Path:
        """The paper's file under sources/. What arXiv says of it is then `known`."""
        if not version:
            listing = self.listing(arxiv_id, None)
            return self.source(listing.arxiv + listing.arxiv_version)
        path = self.source(arxiv_id + version)
        # The metadata API often turns even polite clients away, and the paper has most of it.
        with suppress(FetchError, InputError):
            self.listing(arxiv_id, version, attempts=1)
        return path

    def known(self, wanted: ArxivId) -> Listing | None:
        """From the cache alone."""
        kept = self._listing_file(wanted)
        with suppress(OSError, ValueError, TypeError):
            if wanted.version or time.time() - kept.stat().st_mtime < LATEST_IS_KEPT_SECONDS:
                return Listing(**json.loads(kept.read_text(encoding="utf-8")))
        return None

    def listing(self, arxiv_id: str, version: str | None, attempts: int = ATTEMPTS) -> Listing:
        wanted = ArxivId(arxiv_id, version)
        if listing := self.known(wanted):
            return listing
        try:
            self._ask([wanted], attempts)
        except FetchError as error:
            hint = f"An id with a version, as in {arxiv_id}v1, works without arXiv's metadata API."
            raise type(error)(f"{error} {hint}") from None
        if not (listing := self.known(wanted)):
            raise InputError(f"arXiv has no paper {wanted}. Check the id, and its trailing zeros.")
        return listing

    def ask_in_batches(self, wanted: Iterable[ArxivId]) -> None:
        """Fills the cache. An id that fails here is left for `listing` to ask about alone.

        Raises Unavailable.
        """
        left = [it for it in dict.fromkeys(wanted) if is_well_formed(it.id) and not self.known(it)]
        while left:
            # An answer has one entry a paper, so two versions go in two requests.
            batch = list({it.id: it for it in reversed(left)}.values())[-IDS_PER_REQUEST:]
            left = [it for it in left if it not in batch]
            try:
                self._ask(sorted(batch, key=str), ATTEMPTS)
            except Unavailable:
                raise
            except FetchError:
                return
            except InputError:
                continue

    def _ask(self, batch: Sequence[ArxivId], attempts: int) -> None:
        named = str(batch[0]) if len(batch) == 1 else f"the metadata of {len(batch)} papers"
        # Unless it is told otherwise, the API answers with ten entries.
        limit = f"&max_results={len(batch)}" * (len(batch) > 1)
        feed = self._get(f"/api/query?id_list={','.join(map(str, batch))}{limit}", named, attempts)
        listings = {_number(it.arxiv): it for it in parse_feed(feed, named)}
        for wanted in batch:
            listing = listings.get(_number(wanted.id))
            if listing and wanted.version in (None, listing.arxiv_version):
                for name in {wanted, ArxivId(wanted.id, listing.arxiv_version)}:
                    replace_text(self._listing_file(name), json.dumps(asdict(listing)))

    def _listing_file(self, wanted: ArxivId) -> Path:
        return self._cache / f"{_file_stem(str(wanted))}.json"

    def source(self, wanted: str) -> Path:
        """The LaTeX of an id with its version, or else its PDF."""
        archive, pdf = (self._sources / f"{_file_stem(wanted)}{end}" for end in (".tar.gz", ".pdf"))
        if pdf.exists():
            return pdf
        content = b""
        if not archive.exists():
            with suppress(InputError):  # Authors may withhold their source.
                content = self._get(f"/src/{wanted}", wanted)
            if content.startswith(b"\x1f\x8b") or content[257:262] == b"ustar":
                self._save(content, archive)
        if archive.exists() and self._has_latex(archive):
            return archive
        if not content.startswith(b"%PDF"):
            content = self._get(f"/pdf/{wanted}", wanted)
        if not content.startswith(b"%PDF"):
            raise FetchError(f"arXiv sent neither LaTeX nor a PDF for {wanted}. Try again later.")
        return self._save(content, pdf)

    def _has_latex(self, archive: Path) -> bool:
        """A source may be PostScript or HTML, only wrap a PDF, or be more than we can read."""
        try:
            document = read_source(self._project, archive).document
        except InputError:
            return False
        return bool(document.tables or len(document.text.split()) >= _FEWEST_WORDS)

    def _save(self, content: bytes, path: Path) -> Path:
        partial = self._cache / path.name
        partial.unlink(missing_ok=True)
        partial.write_bytes(content)
        self._sources.mkdir(exist_ok=True)
        return partial.replace(path)

    def _get(self, path: str, wanted: str, attempts: int = ATTEMPTS) -> bytes:
        headers = {"User-Agent": f"remeasure/{installed_version('remeasure')}"}
        with (
            FileLock(self._cache / "lock"),
            httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS) as client,
        ):
            pause = SECONDS_BETWEEN_REQUESTS
            for attempt in range(1, attempts + 1):
                try:
                    response, content = self._follow(client, path, pause)
                except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                    raise Unavailable(
                        f"{self._url} cannot be reached ({error}). Are you offline? You can also "
                        "download the paper elsewhere, and give `add` the file."
                    ) from None
                except httpx.HTTPError as error:
                    trouble = str(error) or type(error).__name__
                else:
                    if response.is_success:
                        return content
                    trouble = f"status {response.status_code}"
                    # For a source, 403 means that its authors withhold it.
                    if response.status_code == _DENIED and not path.startswith("/src/"):
                        raise FetchError(
                            f"arXiv refused the request for {wanted} ({trouble}). It may have "
                            "blocked this machine's address."
                        )
                    if response.status_code not in _TRANSIENT:
                        raise InputError(f"arXiv does not serve {wanted} ({trouble}).")
                    if (asked := _seconds_asked(response)) > 0:
                        replace_text(self._cache / "not-before", str(time.time() + asked))
                pause = SECONDS_BETWEEN_REQUESTS * 2**attempt
        raise FetchError(f"arXiv did not deliver {wanted} ({trouble}). Try again later.")

    def _follow(
        self, client: httpx.Client, path: str, pause: float
    ) -> tuple[httpx.Response, bytes]:
        """Follows redirects itself, because each is a request that must wait its turn."""
        request = client.build_request("GET", self._url + path)
        for _ in range(ATTEMPTS):
            response, content = self._send(client, request, pause)
            if not response.next_request:
                return response, content
            request, pause = response.next_request, SECONDS_BETWEEN_REQUESTS
        raise httpx.TooManyRedirects("too many redirects")

    def _send(
        self, client: httpx.Client, request: httpx.Request, pause: float
    ) -> tuple[httpx.Response, bytes]:
        # Files keep the last request's time and any Retry-After, so both hold across commands.
        last_request, wait = self._cache / "last-request", 0.0
        if last_request.exists():
            wait = min(pause, last_request.stat().st_mtime + pause - time.time())
        with suppress(OSError, ValueError):
            wait = max(wait, float((self._cache / "not-before").read_bytes()) - time.time())
        if wait > LONGEST_WAIT_SECONDS:
            raise Unavailable(f"arXiv asks for a pause of {wait / 60:.0f} min. Try again later.")
        if self._stop.wait(max(wait, 0)):
            raise Stopped
        try:
            response = client.send(request, stream=True)
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if self._stop.is_set():
                    raise Stopped
                if len(content) > MAX_DOWNLOAD_BYTES:
                    raise FetchError(f"{request.url} is over {MAX_DOWNLOAD_BYTES >> 20} MB.")
            return response, bytes(content)
        finally:
            last_request.touch()


def _file_stem(wanted: str) -> str:
    return wanted.replace("/", "-")


def _number(arxiv_id: str) -> str:
    """arXiv answers for math.GT/0309136 as math/0309136."""
    return re.sub(r"\.[a-z-]+/", "/", arxiv_id.lower())


def _seconds_asked(response: httpx.Response) -> float:
    """Retry-After is a number of seconds or a date."""
    typed = response.headers.get("Retry-After", "").strip()
    with suppress(ValueError, OverflowError):
        seconds = int(typed) if typed.isdecimal() else _timestamp(typed) - time.time()
        return min(seconds, _LONGEST_PAUSE_SECONDS)
    return 0


def _timestamp(http_date: str) -> float:
    return parsedate_to_datetime(http_date).timestamp()
