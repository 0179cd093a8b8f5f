"""Cold starts against a bare interpreter's: python tests/benchmarks/start.py

Run it where the project is installed from a wheel. Exits 1 if a target is missed.
"""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SEED = "".join(f"2024-03-{day:02} Shop\n    Expenses:Food  ${day}.50\n    Assets:Bank\n\n" for day in range(1, 29))
ROUNDS = 25


def main(folder):
    (folder / "seed.ledger").write_text(SEED)
    (folder / "candidate.ledger").write_text(SEED.replace("$7.50", "$7.05"))
    commands = {
        "a bare interpreter": (["-c", "pass"], 0, 1),
        "`import fidelity`": (["-c", "import fidelity"], 0, 4),
        "`from fidelity import score`": (["-c", "from fidelity import score"], 0, math.inf),
        "`fidelity score`, 28 transactions": (["-m", "fidelity", "score", "seed.ledger", "candidate.ledger"], 1, 15),
    }
    best = dict.fromkeys(commands, math.inf)
    for _ in range(ROUNDS):
        for name, (arguments, status, _) in commands.items():
            started = time.perf_counter()
            result = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True)
            best[name] = min(best[name], time.perf_counter() - started)
            assert (result.returncode, result.stderr) == (status, b""), result
    ratios = {name: seconds / best["a bare interpreter"] for name, seconds in best.items()}
    for name, seconds in best.items():
        print(f"| {name} | {seconds * 1000:.0f} ms | {ratios[name]:.1f} |")
    return any(ratios[name] > target for name, (*_, target) in commands.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
