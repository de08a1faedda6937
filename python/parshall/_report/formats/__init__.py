"""A report as text, JUnit XML, Markdown or a page."""
