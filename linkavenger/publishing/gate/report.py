"""The gate's findings, for programs and for people. They quote the data, so they stay in the run."""

from collections import Counter
from pathlib import Path

import polars as pl
from rdflib import SH

from linkavenger.publishing.formats import as_text
from linkavenger.publishing.gate.check import Findings
from linkavenger.publishing.terms import literal

EXAMPLES = 3
WITHDRAWALS = "withdrawals.csv"


def write_report(findings: Findings, held_back: pl.DataFrame, folder: Path) -> None:
    """The standard validation report, its summary, and the links at fault."""
    folder.mkdir(exist_ok=True)
    (folder / WITHDRAWALS).unlink(missing_ok=True)  # an earlier attempt's
    (folder / "report.ttl").write_text(standard_report(findings), encoding="utf-8")
    (folder / "summary.txt").write_text(summary(findings) + "\n", encoding="utf-8")
    columns = as_text(pl.col("source_label", "target_label")), "source", "target", as_text(pl.col("reason"))
    held_back.select(columns).write_csv(folder / "held-back.csv", include_bom=True)


def standard_report(findings: Findings) -> str:
    """A `sh:ValidationReport` in Turtle."""
    parts = [
        f"@prefix sh: <{SH}> .\n\n[] a sh:ValidationReport ; sh:conforms {str(not findings.results).lower()}"
    ]
    for r in findings.results:
        said = {"focusNode": r.focus, "value": r.value, "resultPath": r.path, "sourceShape": r.source_shape}
        said |= {
            "sourceConstraintComponent": r.component,
            "resultSeverity": r.severity,
            "resultMessage": literal(r.message),
        }
        parts.append(
            "sh:result [ a sh:ValidationResult"
            + "".join(f" ;\n    sh:{k} {v}" for k, v in said.items() if v)
            + " ]"
        )
    return " ;\n  ".join(parts) + " .\n"


def summary(findings: Findings) -> str:
    """Each shape with its focus nodes, its results and a few examples."""
    counts = Counter((result.shape, result.is_violation) for result in findings.results)
    lines = ["focus nodes  violations  warnings  shape"]
    for shape in dict.fromkeys([*findings.focus_nodes, *(shape for shape, _ in counts)]):
        lines.append(
            f"{findings.focus_nodes.get(shape, 0):11,}  "
            f"{counts[shape, True]:10,}  {counts[shape, False]:8,}  {shape}"
        )
        examples = sorted({f"{r.focus} {r.message}" for r in findings.results if r.shape == shape})
        lines += [f"    {example[:250]}" for example in examples[:EXAMPLES]]
    return "\n".join(lines)
