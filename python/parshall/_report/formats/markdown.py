"""The report as GitHub's Markdown.

Whatever could be markup goes in a code span. A backslash would not do, as it does not keep
`@name` from calling someone, or an address from becoming a link.
"""

import re
from typing import TYPE_CHECKING

from parshall._base.text import one_line
from parshall._report.summary import (
    named_groups,
    other_groups,
    outcome,
    run_error,
    totals,
    worst_first,
)

if TYPE_CHECKING:
    from parshall._report.report import CheckResult, Report

_MARKS = {"passed": "✅", "warned": "⚠️", "failed": "❌", "error": "🛑"}
_MARKUP = re.compile(r"[!\"#$&*<>@\[\\\]^_`{|}~]|:\S|\.[^\W\d]|(?i:www\.|gh-\d)")
# A name in backticks stays together.
_WORD = re.compile(r"(?:`[^`]*`|[^ ])+")


def _span(text: str) -> str:
    if not text.strip(" "):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if {text[0], text[-1]} & {"`", " "} else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def _code(text: str) -> str:
    # Renderers disagree on how a table's cell may hold a bar, but not on this.
    return "&#124;".join(map(_span, one_line(text).split("|")))


def _word(word: str) -> str:
    is_comparison = not word.strip("<>=!")
    return _code(word) if _MARKUP.search(word) and not is_comparison else word


def _prose(text: str) -> str:
    """Escapes text that does not start a line, where more would be markup."""
    return _WORD.sub(lambda found: _word(found[0]), one_line(text))


def _details(result: "CheckResult") -> list[str]:
    items = [f"{_code(key)}: {_prose(message)}" for key, message in named_groups(result)]
    items += filter(None, [other_groups(result)])
    for place, values in result.samples:
        items.append(" ".join(filter(None, [_code(values), place and f"at {_code(place)}"])))
    return ["", f"### {_code(result.id)}", "", *(f"- {item}" for item in items)] if items else []


def report_as_markdown(report: "Report") -> str:
    lines = [f"## {_MARKS[report.status]} {report.status.upper()}: {totals(report)}"]
    if error := run_error(report):
        lines += ["", f"**Error:** {_prose(error)}"]
    results = worst_first(report)
    if results:
        lines += ["", "| Status | Check | Finding |", "|---|---|---|"]
    for result in results:
        status = f"{_MARKS[outcome(result)]}&nbsp;{outcome(result)}"
        lines.append(f"| {status} | {_code(result.id)} | {_prose(result.message)} |")
    for note in report.notes:
        lines += ["", f"**Note:** {_prose(note)}"]
    for result in results:
        lines += _details(result) if result.status != "passed" else []
    return "\n".join(lines)
