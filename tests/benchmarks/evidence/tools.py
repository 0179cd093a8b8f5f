"""How each tool is called, and how its output becomes a loss. Each imports its library when it is first used."""

import csv
import difflib
import io
import json
import re
from collections.abc import Callable
from typing import NamedTuple

Files = dict[str, str]
Lines = tuple[int, int]


class Comparison(NamedTuple):
    noticed: bool
    loss: float
    # The seed's lines at each place that the tool names. Working them out is not part of the tool's time.
    places: Callable[[], list[Lines]] = list


class Task(NamedTuple):
    domain: str
    files: Files
    file: str
    before: str
    after: str

    def sides(self) -> tuple[Files, Files]:
        return self.files | {self.file: self.before}, self.files | {self.file: self.after}


def fidelity(task: Task) -> Comparison:
    from fidelity import score

    report = score(*task.sides(), task.domain)
    return Comparison(
        not report.intact,
        1 - report.score,
        lambda: [(change.seed.line, change.seed.end_line) for change in report.changes if change.seed],
    )


def line_diff(task: Task) -> Comparison:
    """As `diff -bB`: blank lines and the amount of white space do not count."""
    old, new = (
        {number: " ".join(line.split()) for number, line in enumerate(text.split("\n"), 1) if line.strip()}
        for text in (task.before, task.after)
    )
    matcher = difflib.SequenceMatcher(None, list(old.values()), list(new.values()), autojunk=False)
    hunks = [(start, end) for tag, start, end, _, _ in matcher.get_opcodes() if tag != "equal"]
    numbers = list(old)
    return Comparison(
        bool(hunks),
        1 - matcher.ratio(),
        lambda: [(numbers[start], numbers[end - 1]) for start, end in hunks if start < end],
    )


def _lines_at(text: str, path: list) -> Lines:
    """Where a path leads in YAML or JSON."""
    import yaml

    node = yaml.compose(text.expandtabs())
    for step in path:
        members = {key.value: value for key, value in node.value} if isinstance(node, yaml.MappingNode) else node.value
        node = members[step]
    return node.start_mark.line + 1, node.end_mark.line + 1


def deepdiff(task: Task) -> Comparison:
    import yaml
    from deepdiff import DeepDiff

    sides = task.before, task.after
    is_yaml = task.file.endswith(".yaml")
    old, new = (yaml.load(text, yaml.CSafeLoader) if is_yaml else json.loads(text) for text in sides)
    # In order, items are compared by index, and one lost record makes all later ones differ.
    diff = DeepDiff(
        old,
        new,
        ignore_order_func=lambda level: "['coordinates']" not in level.path(),
        report_repetition=True,
        cutoff_intersection_for_pairs=1,
        ignore_numeric_type_changes=True,
        get_deep_distance=True,
    )
    in_seed = "values_changed", "iterable_item_removed", "repetition_change"
    return Comparison(
        bool(diff.keys() - {"deep_distance"}),
        diff.get("deep_distance", 0),
        lambda: [
            _lines_at(task.before, each.path(output_format="list"))
            for key in in_seed
            for each in diff.tree.get(key, [])
        ],
    )


def daff(task: Task) -> Comparison:
    import daff

    delimiter = "\t" if task.file.endswith(".tsv") else max(",;", key=task.before.count)
    sides = task.before, task.after
    old, new = ([*filter(None, csv.reader(io.StringIO(text), delimiter=delimiter))] for text in sides)
    flags = daff.CompareFlags()
    # Not `ignore_epsilon`: it would excuse 2.50 for 2.5, but reads a date as its year and so hides a wrong day.
    flags.ignore_whitespace = True
    flags.unchanged_context = 0
    flags.always_show_order, flags.never_show_order = True, False
    if len({row[0] for row in old}) == len(old):
        flags.addPrimaryKey(old[0][0])
    alignment = daff.Coopy.compareTables(daff.PythonTableView(old), daff.PythonTableView(new), flags).align()
    diff, table = daff.TableDiff(alignment, flags), []
    diff.hilite(daff.PythonTableView(table))
    summary = diff.getSummary()
    rows = summary.row_deletes + summary.row_inserts + summary.row_updates
    return Comparison(
        summary.different,
        min(1, rows / max(summary.row_count_initial, summary.row_count_final, 1)),
        # A changed row begins with its number on each side, as `7:7`, where the header is 0.
        lambda: [(int(row[0].split(":")[0]) + 1,) * 2 for row in table if row[1] == "->"],
    )


def _bars(text: str, numbers: list[str]) -> list[Lines]:
    bars = re.finditer(r'(?s)<measure [^>]*?number="(.*?)".*?</measure>', text)
    return [tuple(text.count("\n", 0, end) + 1 for end in bar.span()) for bar in bars if bar[1] in numbers]


def musicdiff(task: Task) -> Comparison:
    import music21
    import musicdiff

    scores = [music21.converter.parseData(text, format="musicxml") for text in (task.before, task.after)]
    detail = musicdiff.DetailLevel.AllObjects | musicdiff.DetailLevel.Metadata
    old, new = (musicdiff.AnnScore(score, detail) for score in scores)
    edits, cost = musicdiff.Comparison.annotated_scores_diff(old, new)
    output = musicdiff.Visualization
    return Comparison(
        cost > 0,
        output.get_omr_ned(cost, new.notation_size(), old.notation_size()),
        lambda: _bars(task.before, re.findall(r"@@ measure (\w+)", output.get_text_output(*scores, edits))),
    )
