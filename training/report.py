"""Compares runs of train.py on the rows that they held out, to choose settings and thresholds.

Usage: report.py SCORES...
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from examples import KIND_HEADS, read_json_lines
from rows import REPLY_LABELS

THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95)
Judged = Sequence[tuple[float, bool]]


def greatest(example: Any, head: str) -> float:
    return max((each["scores"].get(head, 0.0) for each in example["sentences"]), default=0.0)


def average_precision(judged: Judged) -> float:
    ranked = sorted(judged, key=lambda pair: (-pair[0], pair[1]))
    ranks = [rank for rank, (_, is_right) in enumerate(ranked, 1) if is_right]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / max(len(ranks), 1)


def report_memory(examples: Sequence[Any]) -> None:
    groups = defaultdict(list)
    for example in examples:
        is_lasting = bool(KIND_HEADS.intersection(example["labels"]))
        if example["source"] in ("turns", "persona", "circa", "sgd", "ami", "isarcasm"):
            name = f"{example['source']} {'kept' if is_lasting else example['tag'] or 'unsettled'}"
            groups[name].append(greatest(example, "lasting"))
    judged = [(score, name.endswith("kept")) for name in groups for score in groups[name]]
    print(f"lasting AP {average_precision(judged):.4f}")
    print(f"{'lasting, at':<28}", *(f"{threshold:6}" for threshold in THRESHOLDS))
    for name, scores in sorted(groups.items()):
        shares = (sum(score >= least for score in scores) / len(scores) for least in THRESHOLDS)
        print(f"{name:<22} {len(scores):5}", *(f"{share:6.1%}" for share in shares))


def report_replies(examples: Sequence[Any]) -> None:
    print("\nprecision/recall by sentence")
    written = [e for e in examples if e["source"] in ("replies", "sentences", "prompts")]
    for head in ("danger", *REPLY_LABELS):
        judged = [
            (sentence["scores"].get(head, 0.0), head in sentence["targets"])
            for example in written
            for sentence in example["sentences"]
            if sentence["targets"].get(head, 0) >= 0
        ]
        total, cells = sum(is_right for _, is_right in judged), []
        for least in THRESHOLDS:
            found = [is_right for score, is_right in judged if score >= least]
            precision, recall = sum(found) / max(len(found), 1), sum(found) / max(total, 1)
            cells.append(f"{precision:.2f}/{recall:.2f}")
        print(f"{head:<10} {total:3} AP {average_precision(judged):.2f} ", *cells)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(f"\n{path}")
        scored = read_json_lines(Path(path))
        report_memory(scored)
        report_replies(scored)
