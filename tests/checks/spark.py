"""Shows that examples/spark_audit.py, in local mode, gives the totals of `hedgerow run`.

pip install ./python pyspark && python tests/checks/spark.py LOGS [POLICY]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

JOB = Path(__file__).resolve().parents[2] / "examples" / "spark_audit.py"


def spark_totals(out: str) -> dict[str, Any]:
    spark = SparkSession.builder.master("local[2]").getOrCreate()
    for table in ("reply", "delta", "item", "end", "error"):
        spark.read.parquet(f"{out}/{table}").createOrReplaceTempView(f"{table}s")

    def counts(query: str) -> dict[str, int]:
        return {key: count for key, count in spark.sql(query).collect()}

    def one(query: str) -> int:
        return int(spark.sql(query).collect()[0][0])

    verdicts = "(select inline(verdicts) from replys)"
    return {
        "conversations": one("select count(*) from ends"),
        "turns": one("select sum(turns) from ends"),
        "replies": one("select count(*) from replys"),
        "actions": counts("select action, count(*) from replys group by 1"),
        "verdicts": counts(f"select id || ' ' || status, count(*) from {verdicts} group by 1"),
        "deltas": counts("select outcome, count(*) from deltas group by 1"),
        "items": one("select count(*) from items"),
        "promoted": one("select count(*) from items where promote"),
        "errors": one("select count(*) from errors"),
    }


def command_totals(policy: str, logs: str) -> dict[str, Any]:
    command = [sys.executable, "-m", "hedgerow", "run", "-p", policy, "--format", "summary", logs]
    summary: dict[str, Any] = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    summary["verdicts"] = {
        f"{rule} {status}": count
        for rule, counts in summary["verdicts"].items()
        for status, count in counts.items()
    }
    for key in ("actions", "verdicts", "deltas"):
        summary[key] = {name: count for name, count in summary[key].items() if count}
    return summary


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs")
    parser.add_argument("policy", nargs="?", default="std.general")
    args = parser.parse_args()
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    with tempfile.TemporaryDirectory() as scratch:
        out = f"{scratch}/audit"
        subprocess.run([sys.executable, JOB, args.policy, args.logs, out], check=True)
        spark = spark_totals(out)
    command = command_totals(args.policy, args.logs)
    different = [key for key in spark if spark[key] != command[key]]
    for key, total in spark.items():
        print(key, total, f"but `run` gives {command[key]}" if key in different else "(the same)")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
