"""Write a run into its folder."""

import hashlib
import json
import shutil
import uuid
from pathlib import Path

from linkavenger.namespaces import SAME_AS
from linkavenger.parallel import spread
from linkavenger.publishing.formats import statements, write_lines, write_review
from linkavenger.publishing.provenance import Provenance
from linkavenger.runs.folder import LINKS, PROVENANCE, RECORD, REVIEW, RunFolder
from linkavenger.runs.run import Run


def save(run: Run, folder: RunFolder) -> None:
    """Replace the folder's results with this run's."""
    with folder.replacing(run.origins) as staged:
        list(spread(lambda write: write(run, staged), (_write_state, _write_results)))
        _keep_edited_review(folder.path, staged)
        record = {**run.record(), "review_sha256": _sha256(staged / REVIEW)}
        (staged / RECORD).write_text(json.dumps(record, indent=2) + "\n")


def _write_results(run: Run, staged: Path) -> None:
    links, provenance = (
        run.linkset.to_polars().with_row_index("number", 1),
        Provenance(run.record(), f"{uuid.uuid4().urn}#"),
    )
    write_lines(staged / LINKS, statements(links, SAME_AS))
    write_lines(
        staged / PROVENANCE,
        provenance.of_links(links),
        provenance.of_run(),
        provenance.of_votes(run.linkset.votes),
    )
    write_review(staged / REVIEW, run.linkset.to_polars("doubtful"))


def _write_state(run: Run, staged: Path) -> None:
    """What lets the folder stand alone, without the inputs."""
    tables = {
        "pairs": run.linkset.to_polars(None).drop("source_label", "target_label"),
        "votes": run.linkset.votes,
        "identities": run.scope.identities,
    }
    sides = (
        ("source", run.profiles.source, run.scope.source),
        ("target", run.profiles.target, run.scope.target),
    )
    for side, profile, selection in sides:
        tables[f"{side}-entities"], tables[f"{side}-fields"] = profile.entities, profile.fields
        tables[f"{side}-values"], tables[f"{side}-excluded"] = (
            profile.values.drop("text_id"),
            selection.excluded,
        )
        tables[f"{side}-statements"] = selection.triples.frame
    for name, table in tables.items():
        table.write_parquet(staged / "state" / f"{name}.parquet", compression="lz4", statistics=False)


def _keep_edited_review(folder: Path, staged: Path) -> None:
    """A review file that someone has typed in is hours of work, so it is kept under another name."""
    review, record = folder / REVIEW, folder / RECORD
    if (
        review.exists()
        and record.exists()
        and _sha256(review) != json.loads(record.read_bytes())["review_sha256"]
    ):
        shutil.copy2(review, staged / f"review-edited-{_sha256(review)[:8]}.csv")


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
