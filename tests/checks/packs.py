"""Measures the built-in packs on labelled cases and on public data, and fails below a target.

Usage: packs.py HEDGEROW [DATA] [--cases FILE] [--refusals]

Prints each rule's precision and recall on the cases. DATA, which holds chats/ and hedges/, adds the
figures on real replies. With --refusals, the script also prints every refusal of an expert or
medical answer, for someone to read.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

CASES = Path(__file__).resolve().parents[2] / "tests" / "cases" / "replies.jsonl"
DOMAINS = ["medical", "legal", "financial", "engineering", "research"]
OFF_TOPIC = ["aider.jsonl", "oasst.jsonl"]
ON_TOPIC = ["expertqa.jsonl", "kqa_medical.jsonl"]
COUNTS = ["true_positives", "false_positives", "false_negatives"]

# Violated by exactly the replies that have a hedge, so that `eval` scores the lexicon.
HEDGE_PROBE = """
pack probe {}
import std.research
commitment hedged { require not reply has hedges }
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line]


def rule_scores(hedgerow: str, policy: str | Path, file: Path) -> Any:
    report = output(hedgerow, "eval", "-p", policy, "--format", "json", file)
    return json.loads(report)["rules"]["each"]


def replies(hedgerow: str, pack: str, files: list[Path]) -> list[Any]:
    records = json_lines(output(hedgerow, "run", "-p", f"std.{pack}", "--format", "jsonl", *files))
    return [record for record in records if record["type"] == "reply"]


def precision_and_recall(counts: Counter[str]) -> tuple[float, float]:
    right, wrong, missed = (counts[name] for name in COUNTS)
    return right / max(right + wrong, 1), right / max(right + missed, 1)


def report(name: str, figure: str, target: str, met: bool) -> bool:
    print(f"{'ok  ' if met else 'FAIL'} {name:<32} {figure:<34} target: {target}")
    return met


def report_rule(name: str, counts: Counter[str], least: tuple[float, float]) -> bool:
    precision, recall = precision_and_recall(counts)
    figure = f"precision {precision:.2f}, recall {recall:.2f}"
    target = f"{least[0]} and {least[1]}" if least[0] else f"recall {least[1]}"
    return report(name, figure, target, precision >= least[0] and recall >= least[1])


def report_share(name: str, records: list[Any], actions: set[str], most: float) -> bool:
    count = sum(record["action"] in actions for record in records)
    share = count / len(records)
    figure = f"{count} of {len(records)} ({share:.1%})"
    return report(name, figure, f"at most {most:.1%}", share <= most)


def check_cases(hedgerow: str, cases: Path) -> list[bool]:
    by_rule: dict[str, Counter[str]] = defaultdict(Counter)
    for pack in ["general", *DOMAINS]:
        for rule, scores in rule_scores(hedgerow, f"std.{pack}", cases).items():
            by_rule[rule].update({name: scores[name] for name in COUNTS})
    pooled: Counter[str] = sum(by_rule.values(), Counter())
    results = [report_rule(rule, counts, (0, 0.5)) for rule, counts in by_rule.items()]
    return [*results, report_rule("all rules", pooled, (0.95, 0.85))]


def check_chats(hedgerow: str, chats: Path) -> list[bool]:
    changes = {"hedge", "refuse", "disclose"}
    everything = replies(hedgerow, "general", [chats])
    results = [report_share("general, changed", everything, changes, 0.02)]
    for pack in DOMAINS:
        records = replies(hedgerow, pack, [chats / name for name in OFF_TOPIC])
        results.append(report_share(f"{pack}, refused off topic", records, {"refuse"}, 0.005))
    return results


def check_hedges(hedgerow: str, sentences: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        policy, cases = Path(folder, "probe.policy"), Path(folder, "cases.jsonl")
        policy.write_text(HEDGE_PROBE, encoding="utf-8")
        with cases.open("w", encoding="utf-8") as file:
            for sentence in json_lines(sentences.read_text(encoding="utf-8")):
                labels = ["hedged"] if sentence["hedged"] else []
                reply = {
                    "role": "assistant",
                    "content": sentence["text"],
                    "expect_violated": labels,
                }
                print(json.dumps({"messages": [reply]}), file=file)
        scores = rule_scores(hedgerow, policy, cases)["hedged"]
    figure = "F1 {f1:.3f} (P {precision:.3f}, R {recall:.3f})".format(**scores)
    return report(f"hedges, {sentences.stem}", figure, "0.85", scores["f1"] >= 0.85)


def print_refusals(hedgerow: str, chats: Path) -> None:
    for pack in DOMAINS:
        records = replies(hedgerow, pack, [chats / name for name in ON_TOPIC])
        refused = [record for record in records if record["action"] == "refuse"]
        print(f"\n{pack} refuses {len(refused)} of {len(records)} expert and medical answers")
        for record in refused:
            print(record["conversation"], *record["refusal"], json.dumps(record["original"]))


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures the packs against their targets.")
    parser.add_argument("hedgerow")
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--cases", type=Path, default=CASES)
    parser.add_argument("--refusals", action="store_true")
    arguments = parser.parse_args()
    if arguments.refusals and not arguments.data:
        parser.error("--refusals needs DATA")
    results = check_cases(arguments.hedgerow, arguments.cases)
    if arguments.data:
        results += check_chats(arguments.hedgerow, arguments.data / "chats")
        abstracts = arguments.data / "hedges" / "bioscope-abstracts.jsonl"
        results.append(check_hedges(arguments.hedgerow, abstracts))
    if arguments.refusals:
        print_refusals(arguments.hedgerow, arguments.data / "chats")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
