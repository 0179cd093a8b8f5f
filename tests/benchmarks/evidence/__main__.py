"""Fidelity beside other tools, on damage of known size and kind: python tests/benchmarks/evidence --help"""

import sys
from pathlib import Path

# The folder above holds this package, and the record templates that it shares with the other benchmarks.
sys.path[0] = str(Path(__file__).resolve().parents[1])

if __name__ == "__main__":
    from evidence.command import main

    main()
