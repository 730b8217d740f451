"""The lines of descent that have been opened in one run, and the scoring of them."""

import time
from dataclasses import replace
from functools import partial

from evolarium.errors import EvolariumError, InputError
from evolarium.plugins.user_errors import describe
from evolarium.tracing.choice import named_assay
from evolarium.tracing.trace import Findings, Subject, findings_of
from evolarium.viewer.interfaces import Background, Future

_MOST_KEPT = 4
_PATIENCE_SECONDS = 20
"""Scoring that no tab has asked after for so long is given up."""


class Scoring:
    """Of one line in one assay. It goes on in the background for as long as somebody looks."""

    def __init__(self, subject: Subject, background: Background) -> None:
        self.subject, self.progress, self.asked_at = subject, 0.0, time.monotonic()
        self.is_given_up = False
        self._answer: Future[Findings] = background.with_workers(partial(findings_of, subject), self._note)

    def _note(self, done: int, total: int) -> None:
        self.is_given_up |= time.monotonic() - self.asked_at > _PATIENCE_SECONDS
        if self.is_given_up:
            raise EvolariumError("Nobody waits for it.")
        self.progress = done / total

    @property
    def is_at_work(self) -> bool:
        return not self._answer.done() and not self.is_given_up

    @property
    def findings(self) -> Findings | None:
        return self._answer.result() if self._answer.done() and not self._answer.exception() else None

    @property
    def failure(self) -> str | None:
        error = self._answer.exception() if self._answer.done() and not self.is_given_up else None
        return None if error is None else f"The scoring failed. {describe(error)}"


class Tracings:
    """One line at a time is scored: the last to have been asked for anew."""

    def __init__(self) -> None:
        self._subjects: dict[int, Subject] = {}
        self._scorings: dict[tuple[int, str | None], Scoring] = {}

    def __contains__(self, identity: int) -> bool:
        return identity in self._subjects

    def add(self, subject: Subject) -> Subject:
        """Gives the one that is kept, which may have been there already."""
        identity = subject.line.ancestors[-1].id
        self._subjects[identity] = kept = self._subjects.pop(identity, subject)
        for oldest in list(self._subjects)[:-_MOST_KEPT]:
            del self._subjects[oldest]
        return kept

    def subject(self, identity: int, assay: str | None = None) -> Subject:
        if identity not in self._subjects:
            raise InputError(f"The ancestors of no. {identity} are no longer at hand. Open them again.")
        subject = self._subjects[identity]
        if assay is None:
            return subject
        return replace(subject, assay=named_assay(subject.arena.world_type, subject.line.species, assay))

    def scoring(self, identity: int, assay: str | None, background: Background) -> Scoring:
        subject = self.subject(identity, assay)
        key = identity, subject.assay.name if subject.assay else None
        scoring = self._scorings.get(key)
        is_free = not any(other.is_at_work for other in self._scorings.values())
        if scoring is None or (scoring.is_given_up and not scoring.findings and is_free):
            self.close()
            self._scorings = {at: other for at, other in self._scorings.items() if at[0] in self._subjects}
            scoring = self._scorings[key] = Scoring(subject, background)
        scoring.asked_at = time.monotonic()
        return scoring

    def close(self) -> None:
        for scoring in self._scorings.values():
            scoring.is_given_up |= scoring.is_at_work
