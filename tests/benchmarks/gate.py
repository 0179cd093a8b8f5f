"""What a policy adds to the time of a score: python tests/benchmarks/gate.py"""

import random
import time

import fidelity


def table(rows, edited=False):
    return "id,amount\n" + "".join(f"k{row},{row * 7 + edited * row % 2}\n" for row in range(rows))


def prose(chance):
    words = [f"w{number}" for number in range(300)] + ["the", "of"] * 30
    return "\n\n".join(f"p{number} " * 3 + " ".join(chance.choices(words, k=200)) for number in range(200))


def cases():
    large = table(50_000), table(50_000, edited=True), "csv"
    yield "25,000 changes, no rules", large, {}
    yield "25,000 changes, one rule for a figure", large, {"expect": [{"before": 7, "after": 8}]}
    rules = [{"before": row * 7, "after": row * 7 + 1} for row in range(1, 20_000, 2)]
    yield "10,000 changes, a rule for each", (table(20_000), table(20_000, edited=True), "csv"), {"expect": rules}
    rewritten = prose(random.Random(1)), prose(random.Random(2)), "text"
    yield "200 rewritten paragraphs, a rule for a common word", rewritten, {"allow": [{"before": "the", "after": "of"}]}


def seconds(function, *arguments, **keywords):
    start = time.process_time()
    function(*arguments, **keywords)
    return time.process_time() - start


if __name__ == "__main__":
    for name, pair, settings in cases():
        print(f"| {name} | {seconds(fidelity.score, *pair):.1f} | {seconds(fidelity.check, *pair, **settings):.1f} |")
