"""Guarded steps, and random edits that know the step of every figure that they remove or write.

As a program, it measures the figures in docs/history.md.
"""

import io
import json
import random
import re
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import fidelity

_FIGURE = re.compile(r"\d{6}")


def guarded_steps(path, seed, *states, **keywords):
    """Write the seed, unless it is None, and then each state in a step. A folder's state is a dictionary."""
    if seed is not None:
        _write(path, seed)
    for number, state in enumerate(states, 1):
        with fidelity.guard(path, **{"allow": [{"path": "*"}], "label": f"edit {number}"} | keywords) as step:
            _write(step.path, state)
    return path


def _write(path, state):
    if not isinstance(state, dict):
        path.write_bytes(state.encode() if isinstance(state, str) else state)
        return
    path.mkdir(exist_ok=True)
    for file in path.iterdir():
        file.unlink()
    for name, text in state.items():
        _write(path / name, text)


@dataclass
class Record:
    #: Its key, then its values. No figure occurs twice in a script.
    figures: list[int]
    #: None for a record that was added.
    in_seed: list[int] | None
    present: bool = True


def _json(rows, variant):
    records = [{"id": key, "net": net, "tax": tax, "fee": fee} for key, net, tax, fee in rows]
    return json.dumps(records, indent=(2, None)[variant])


def _csv(rows, variant):
    cell, end = (("{}", "\n"), ('"{}"', "\r\n"))[variant]
    return "".join(",".join(map(cell.format, row)) + end for row in [["id", "net", "tax", "fee"], *rows])


def _markdown(rows, variant):
    sentence = "Branch {} took {} in spring,\nthen {} in summer and {} in autumn."
    return "# Sales\n\n" + "\n\n".join(sentence.format(*row).replace("\n", " \n"[variant]) for row in rows) + "\n"


def _python(rows, variant):
    function = "def rate(kind={}):\n    low = {}\n    high = {}\n    return low, high, {}\n"
    return ("\n", "\n\n")[variant].join(function.format(*row).replace("rate", f"rate_{row[0]}") for row in rows)


def _ledger(rows, variant):
    entry = "2024-03-01 Invoice {}\n  Costs:Net  ${}\n  Costs:Tax  ${}\n  Costs:Fee  ${}\n  Assets:Bank\n"
    return "\n".join(entry.format(*row).replace("  ", ("  ", "    ")[variant]) for row in rows)


def _workbook(rows, _variant):
    from openpyxl import Workbook

    workbook, stream = Workbook(), io.BytesIO()
    for row in [["id", "net", "tax", "fee"], *rows]:
        workbook.active.append(row)
    workbook.save(stream)
    return stream.getvalue()


#: By the name of the file. Each writes the same records in two ways, which mean the same.
WRITERS = {
    "sales.json": _json,
    "sales.csv": _csv,
    "sales.md": _markdown,
    "sales.py": _python,
    "sales.ledger": _ledger,
    "sales.xlsx": _workbook,
}


class Script:
    def __init__(self, name, seed, steps):
        self._random = random.Random(seed)
        self._figures = iter(self._random.sample(range(100_000, 1_000_000), 2000))
        self._records = [Record(figures, list(figures)) for figures in (self._new_figures() for _ in range(14))]
        #: By figure: the step that took it from the seed, that deleted its record, or that wrote it.
        self._lost, self._deleted, self._written = {}, {}, {}
        self.states = [self._state(name)]
        for step in range(1, steps + 1):
            for record in self._random.sample(self._records, self._random.randint(1, 2)):
                self._edit(record, step)
            self.states.append(self._state(name))

    def true_origins(self, change):
        before, after = (set(map(int, _FIGURE.findall(text or ""))) for text in (change.before, change.after))
        lost = self._lost | self._deleted if change.kind == "deleted" else self._lost
        return tuple(sorted({lost[each] for each in before - after} | {self._written[each] for each in after - before}))

    def _new_figures(self):
        return [next(self._figures) for _ in range(4)]

    def _state(self, name):
        return WRITERS[name]([each.figures for each in self._records if each.present], self._random.randrange(2))

    def _edit(self, record, step):
        action = self._random.choice(["change", "change", "mend", "delete", "add"])
        if record.in_seed and (action == "mend" or not record.present):
            record.figures, record.present = list(record.in_seed), True
            for figure in record.in_seed:
                self._lost.pop(figure, None)
                self._deleted.pop(figure, None)
        elif action == "change":
            record.figures[1] = next(self._figures)
            self._written[record.figures[1]] = step
            if record.in_seed:
                self._lost.setdefault(record.in_seed[1], step)
        elif action == "add":
            figures = self._new_figures()
            self._written |= dict.fromkeys(figures, step)
            self._records.insert(self._records.index(record), Record(figures, None))
        elif record.in_seed:
            record.present = False
            self._deleted |= dict.fromkeys(record.in_seed, step)
            self._lost = dict.fromkeys(record.in_seed, step) | self._lost
        else:
            self._records.remove(record)


def found_and_true(folder, name, seed):
    """For each change that survives a script, the origins that its history gives, and the true ones."""
    script = Script(name, seed, steps=10)
    history = fidelity.history(guarded_steps(folder / f"{seed}-{name}", *script.states))
    # A step that leaves the bytes as they were is not stored, so the labels have the script's numbers.
    found = [tuple(int(history.checkpoints[each].label.split()[1]) for each in numbers) for numbers in history.origins]
    return found, list(map(script.true_origins, history.report.changes))


def _measure(folder):
    results = [found_and_true(folder, name, seed) for name in WRITERS for seed in range(40)]
    agreed = [found == true for result in results for found, true in zip(*result, strict=True)]
    print(f"{sum(agreed):,} of {len(agreed):,} changes have exactly their true steps")
    rows = [[key, key + 1, key + 2, key + 3] for key in range(100_000, 108_000, 4)]
    states = (
        _csv(
            [
                [key, net + (index % 10 == 0 and index < 10 * step), *rest]
                for index, (key, net, *rest) in enumerate(rows)
            ],
            0,
        )
        for step in range(201)
    )
    path, start = guarded_steps(folder / "long.csv", *states), time.process_time()
    print(f"{fidelity.history(path)} took {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _measure(Path(scratch))
