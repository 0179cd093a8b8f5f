"""Markdown: CommonMark, with GitHub's tables, tasks, alerts and footnotes, maths, and front matter."""

from fidelity.syntax.markdown.reader import read_markdown

__all__ = ["read_markdown"]
