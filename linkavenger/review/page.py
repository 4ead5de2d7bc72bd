"""What all tabs of one review share."""

import hashlib
import threading
from typing import Any

from linkavenger.errors import SettingsError
from linkavenger.publishing.mappings import last_verdicts
from linkavenger.review.insight import Insight
from linkavenger.review.refitting import Refit, refit
from linkavenger.review.screens import Screens
from linkavenger.review.session import Review

FILTERS = {
    "open": "To review",
    "changed": "Changed",
    "alike": "Like cases",
    "doubtful": "Doubtful",
    "linked": "Linked",
    "unmatched": "No match",
    "unsure": "Unsure",
    "decided": "Decided",
    "relations": "Relations",
    "audit": "Audit",
}


class Page:
    """A review, with the screens of its latest state."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.trouble: str | None = None
        self.insight = Insight(review.folder, review.stored)
        self._screens = Screens(review.snapshot(), self.insight)
        self._lock = threading.Lock()
        self._previewed: tuple[str, Refit] | None = None

    def reload(self) -> None:
        """Take up the model of a rerun or a refit."""
        with self._lock:
            self.review.reload()
            if self.insight.fit != self.review.stored.fit:
                self.insight = Insight(self.review.folder, self.review.stored)

    def screens(self) -> Screens:
        with self._lock:
            if (snapshot := self.review.snapshot()) is not self._screens.snapshot:
                self._screens = Screens(snapshot, self.insight)
            return self._screens

    def version(self, log_sha256: str | None = None) -> str:
        """It changes whenever a tab has something new to show."""
        state = self.insight.fit, log_sha256 or self.review.log.fingerprint(), self.trouble
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    def status(self, screens: Screens, show: str) -> dict[str, Any]:
        """The counts, and what else a reviewer should know."""
        linkset, cases = screens.linkset, screens.snapshot.cases
        return {
            "links": int((linkset.table["outcome"] == "linked").sum()),
            "doubtful": cases["doubtful"].sum(),
            "verdicts": len(last_verdicts(linkset)),
            "listed": len(screens.listed(show)),
            "audit": linkset.audit if show == "audit" else None,
            "refits": len(screens.run.record.get("refits", ())),
            "overlinked": linkset.overlinked,
            "alone": linkset.rules.alone,
            "cardinality": linkset.cardinality,
            "notes": [note for note in (self.trouble, self.insight.note) if note],
        }

    def preview(self, undo: bool) -> tuple[str, Refit]:
        """A refit or its undoing, and the name under which it can be applied."""
        found = refit(self.review.folder, undo=undo)
        self._previewed = f"{self.version()}-{undo}", found
        return self._previewed

    def apply(self, name: str) -> None:
        """Only what was last previewed can be applied."""
        if not self._previewed or self._previewed[0] != name:
            raise SettingsError(
                "Another refit has been previewed since this one. Nothing changed. Ask again."
            )
        self._previewed[1].apply()
        self._previewed = None
        self.reload()
