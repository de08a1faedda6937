"""Sample text, and runs of a suite with a source block."""

import parshall
import refusals
from helpers import Measured

# Past the first block.
MANY = 150_000
CLEAN = "ort,preis,tag\nKöln,1234.5,2024-01-31\nZürich,2.25,2024-02-01\n"
GERMAN = "ort;preis;tag\r\nKöln;1.234,5;31.01.2024\r\nZürich;2,25;01.02.2024\r\n"


def suite_of(*exprs, **source):
    checks = [Measured(expr, id=str(i)) for i, expr in enumerate(exprs)]
    return {"source": source, "checks": checks}


def run(data, *exprs, **source):
    return parshall.check(data, suite_of(*exprs, **source))


def read(data, *exprs, **source):
    """The figures, and the notes as one text."""
    report = run(data, *exprs, **source)
    assert report.to_dict().get("error") is None
    return [check.value for check in report.checks], "\n".join(report.notes)


def refusal(data, **source):
    return str(refusals.refusal(data, suite_of("count(*)", **source)))
