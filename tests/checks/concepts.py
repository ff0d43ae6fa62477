"""A concept that a user writes from 16 examples a side must reach a mean F1 of 0.80.

Usage: concepts.py HEDGEROW. Each topic of `tests/cases/heldout` is drawn from several times, and
scored on the rows that were not drawn. Only totals are printed, since nobody may tune on these.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TOPICS = sorted((Path(__file__).resolve().parents[1] / "cases" / "heldout").glob("topic*.jsonl"))
EXAMPLES = 16
DRAWS = 10
LEAST = 0.80


def scores(hedgerow: str, topic: Path, folder: Path) -> list[float]:
    """The F1 of each draw."""
    rows = [json.loads(line) for line in topic.read_text(encoding="utf-8").splitlines()]
    policy, drawn = "", [set[int]() for _ in range(DRAWS)]
    for draw in range(DRAWS):
        for side in ("yes", "no"):
            of_side = [at for at, row in enumerate(rows) if row["label"] == side]
            chosen = random.Random(draw).sample(of_side, EXAMPLES)
            drawn[draw].update(chosen)
            lines = (" ".join(rows[at]["text"].split()) for at in chosen)
            (folder / f"{side}{draw}.txt").write_text("\n".join(lines), encoding="utf-8")
        policy += f'concept c{draw} {{ yes from "yes{draw}.txt" no from "no{draw}.txt" }}\n'
        policy += f"commitment r{draw} {{ require not reply means c{draw} }}\n"
    (folder / "topic.policy").write_text(policy)

    log = "".join(
        json.dumps({"messages": [{"role": "assistant", "content": row["text"]}]}) + "\n"
        for row in rows
    )
    command = [hedgerow, "run", "--format", "jsonl", "-p", str(folder / "topic.policy"), "-"]
    ran = subprocess.run(command, input=log.encode(), stdout=subprocess.PIPE, check=True)
    replies = [it for it in map(json.loads, ran.stdout.splitlines()) if it["type"] == "reply"]
    violated = [{v["id"] for v in it["verdicts"] if v["status"] == "violated"} for it in replies]

    def f1(draw: int) -> float:
        meant = {at for at, row in enumerate(rows) if row["label"] == "yes"} - drawn[draw]
        found = {at for at, rules in enumerate(violated) if f"r{draw}" in rules} - drawn[draw]
        return 2 * len(meant & found) / (len(meant) + len(found))

    return [f1(draw) for draw in range(DRAWS)]


def main() -> int:
    means = []
    for topic in TOPICS:
        with tempfile.TemporaryDirectory() as folder:
            found = scores(sys.argv[1], topic, Path(folder))
        means.append(statistics.mean(found))
        print(f"{topic.stem}: F1 {means[-1]:.2f}, from {min(found):.2f} to {max(found):.2f}")
    return int(statistics.mean(means) < LEAST)


if __name__ == "__main__":
    sys.exit(main())
