"""Asks a language model for proposals, and stores its answers in the project.

`questions` lists what is left to ask, `prompts` words a question with the passages that `retrieval`
finds, `client` sends it, and `replies` reads the answer. tasks/load/second_readings verifies it.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from threading import Event

from quality.wording import counted
from tasks.load.second_readings.paper_text import PaperText
from tasks.load.second_readings.proposals import Verifier
from tasks.load.vocabulary import read_vocabulary
from tasks.project.answers import Answer, require_writable, store_answer
from tasks.project.layout import Project
from tasks.project.locks import holding
from tasks.project.problems import FetchError, InputError
from tasks.project.second_reader import SecondReaderSettings, key_for
from tasks.project.settings import load_settings
from tasks.second_reader.prompts import Prompt, make_prompt
from tasks.second_reader.questions import Question, open_questions
from tasks.second_reader.replies import parse_proposals
from warehouse.writer import writing

_MOST_REFUSALS_IN_A_ROW = 3


@dataclass
class Reading:
    """What one round of questions brought."""

    left: int = 0
    """How many questions are still open."""
    tokens: int = 0
    replies: Counter[str] = field(default_factory=Counter)
    """By `Answer.reply`."""
    proposed: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    """By reason."""
    limit: str | None = None
    """The setting whose limit ended it."""
    failure: str | None = None

    def summary(self) -> list[str]:
        lines = []
        if self.replies:
            lines.append(
                f"The second reader answered {counted(self.replies.total(), 'question')} for "
                f"{counted(self.tokens, 'token')}. Of {counted(self.proposed, 'proposal')}, "
                f"{self.proposed - self.dropped.total():,} kept."
            )
        if self.dropped:
            reasons = (f"{count:,} {why}" for why, count in self.dropped.most_common())
            lines.append(f"Dropped: {'; '.join(reasons)}.")
        if count := self.replies["malformed"]:
            lines.append(f"{counted(count, 'answer')} had no list of proposals.")
        if count := self.replies["cut_off"]:
            lines.append(f"{counted(count, 'answer')} ran past `reply_tokens`. Raise it to retry.")
        if self.failure:
            lines.append(f"The second reader failed: {self.failure}")
        if self.left:
            why = f", as `{self.limit}` allows no more" if self.limit else ""
            lines.append(f"{counted(self.left, 'question')} left for another night{why}.")
        return lines


def ask_second_reader(project: Project, tell: Callable[[str], None], stop: Event) -> bool:
    """A night's step, which no failure of the reader stops. False if it stored nothing."""
    settings = load_settings(project).second_reader
    if not (settings.endpoint and settings.tokens_per_night):
        return False
    try:
        reading = read(project, settings, stop)
    except InputError as error:
        tell(f"The second reader was not asked. {error}")
        return False
    except Exception as error:
        # Only its name, since the text of an error about a proxy may hold a password.
        name = type(error).__name__
        tell(f"The second reader failed ({name}). `remeasure second-read` shows where.")
        return True
    for line in reading.summary():
        tell(line)
    return bool(reading.replies)


def read(
    project: Project,
    settings: SecondReaderSettings,
    stop: Event,
    retry: bool = False,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Reading:
    """Ask until a limit is reached. Raises InputError, but only before anything is sent."""
    endpoint = settings.endpoint or ""
    key, (vocabulary, _) = key_for(endpoint), read_vocabulary(project)
    project.home.mkdir(exist_ok=True)
    # Two rounds at once would pay twice for the same answers.
    with holding(
        project.home / "second-reader.lock",
        InputError("Another command is already asking the second reader."),
    ):
        questions = open_questions(project, settings, retry)
        reading = Reading(left=len(questions))
        if not questions:
            return reading
        # The client takes a second to import.
        from tasks.second_reader.client import Client, Refused

        deadline, refusals = time.monotonic() + 60 * settings.minutes_per_night, 0
        with closing(Client(settings, endpoint, key)) as client:
            for question, paper, prompt in _within_limit(project, settings, questions, reading):
                if stop.is_set() or time.monotonic() > deadline:
                    break
                progress("Asking", len(questions) - reading.left, len(questions))
                try:
                    require_writable(project, paper.id)
                    if not (reply := client.ask(prompt, stop, deadline)):
                        break
                    proposals = parse_proposals(reply.text)
                    unread = "cut_off" if reply.cut_off else "malformed"
                    answer = Answer(
                        model=settings.model,
                        topic=question.topic,
                        paper_content=question.paper_content,
                        document=question.document,
                        only_source=question.only_source,
                        asked=prompt.asked,
                        reply=unread if proposals is None else "read",
                        reply_tokens=settings.reply_tokens,
                        tokens=reply.tokens or most_tokens(prompt, settings),
                        proposals=proposals or [],
                    )
                    store_answer(project, paper.id, answer)
                except (FetchError, InputError, OSError) as error:
                    reading.failure, refusals = f"{question}: {error}", refusals + 1
                    if isinstance(error, Refused) and refusals < _MOST_REFUSALS_IN_A_ROW:
                        continue
                    break
                refusals = 0
                reading.left -= 1
                reading.tokens += answer.tokens
                reading.replies[answer.reply] += 1
                reading.proposed += len(answer.proposals)
                reading.dropped += Verifier(paper, vocabulary).add(answer)
        if time.monotonic() > deadline:
            reading.limit = "minutes_per_night"
        return reading


def preview(
    project: Project, settings: SecondReaderSettings, retry: bool = False
) -> tuple[list[tuple[Question, Prompt]], int]:
    """What would be sent if each request cost its most, and how many questions would be left."""
    questions = open_questions(project, settings, retry)
    reading, planned = Reading(left=len(questions)), []
    for question, _, prompt in _within_limit(project, settings, questions, reading):
        planned.append((question, prompt))
        reading.tokens += most_tokens(prompt, settings)
    return planned, reading.left - len(planned)


def most_tokens(prompt: Prompt, settings: SecondReaderSettings) -> int:
    return prompt.most_tokens + settings.reply_tokens


def _within_limit(
    project: Project, settings: SecondReaderSettings, questions: list[Question], reading: Reading
) -> Iterator[tuple[Question, PaperText, Prompt]]:
    """Ends before the first request that could take `reading.tokens` past the limit."""
    for question in questions:
        # The lock is released before anything is sent.
        with writing(project.warehouse) as writer:
            loaded = writer.values("from internal.papers where paper_id = ?", question.paper_id)
            paper = PaperText.read(writer, question.paper_id) if loaded else None
        if not (paper and (prompt := make_prompt(question, paper, settings.passage_characters))):
            reading.left -= 1
        elif reading.tokens + most_tokens(prompt, settings) > settings.tokens_per_night:
            reading.limit = "tokens_per_night"
            return
        else:
            yield question, paper, prompt
