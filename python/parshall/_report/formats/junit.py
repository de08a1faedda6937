"""The report as JUnit XML. It holds a failure or an error just when the exit status is not 0."""

from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from parshall._base.text import one_line
from parshall._report.summary import finding, outcome, run_error

if TYPE_CHECKING:
    from parshall._report.report import CheckResult, FailOn, Report


def _add(parent: Element, tag: str, lines: list[str] | None = None, **attributes: str) -> Element:
    element = SubElement(parent, tag, {key: one_line(text) for key, text in attributes.items()})
    element.text = "\n".join(map(one_line, lines or []))
    return element


def _add_check(suite: Element, result: "CheckResult", fail_on: "FailOn") -> None:
    case = _add(suite, "testcase", name=result.id, classname=f"{suite.get('name')}.{result.check}")
    lines = finding(result)
    if result.status == "error":
        _add(case, "error", lines, message=result.message, type="error")
    elif result.status == "failed" and result.severity in ("critical", fail_on):
        _add(case, "failure", lines, message=result.message, type=result.severity)
    else:
        _add(case, "system-out", [f"{outcome(result)}: {lines[0]}", *lines[1:]])


def report_as_junit(report: "Report", name: str, fail_on: "FailOn") -> str:
    root = Element("testsuites", name="parshall")
    suite = _add(root, "testsuite", name=name)
    properties = _add(suite, "properties")
    for key in ("status", "rows", "left_out_rows", "left_out_files", "scans"):
        if getattr(report, key) is not None:
            _add(properties, "property", name=key, value=str(getattr(report, key)))
    for result in report.checks:
        _add_check(suite, result, fail_on)

    notes = list(report.notes)
    if report._error is not None and (error := run_error(report)):
        case = _add(suite, "testcase", name="the run", classname=name)
        _add(case, "error", [error], message=error, type=report._error["kind"])
    elif report._fails(fail_on) and all(result.status == "passed" for result in report.checks):
        case = _add(suite, "testcase", name="the run", classname=name)
        _add(case, "failure", notes, message="; ".join(notes), type="warning")
    if notes:
        _add(suite, "system-out", [f"Note: {note}" for note in notes])

    for key, tag in {"tests": "testcase", "failures": "failure", "errors": "error"}.items():
        for element in (root, suite):
            element.set(key, str(len(suite.findall(f".//{tag}"))))
    suite.set("skipped", "0")
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode")
