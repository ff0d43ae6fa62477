"""Checks `check --format sarif` against the SARIF schema, and `test --format junit` with a parser.

Usage: ci_formats.py HEDGEROW SARIF_SCHEMA
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from jsonschema.validators import validator_for
from junitparser import Error, Failure, JUnitXml

CASES = Path(__file__).parents[2] / "tests" / "compiler" / "cases"

AWKWARD_TEST = r'test "<é> & \"b\"\n\u{1b}\u{ffff}]]>" { assistant "<\u{0}>" expect surface "" }'


def run(hedgerow: Path, folder: Path, *args: str) -> bytes:
    done = subprocess.run([hedgerow, *args], cwd=folder, capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr.decode()
    return done.stdout


def write_cases(folder: Path) -> None:
    """Each case starts in `main.policy`, and a line `//- NAME` starts another file."""
    for case in CASES.glob("*.policy"):
        files = folder / f"é {case.stem}"
        files.mkdir()
        for part in f"main.policy\n{case.read_text(encoding='utf-8')}".split("//- "):
            name, text = part.split("\n", 1)
            (files / name).write_text(text, encoding="utf-8")
    (folder / "awkward.policy").write_text(AWKWARD_TEST, encoding="utf-8")
    (folder / "shadow.policy").write_text('import std.english lexicon urls { "a" }')


def check_sarif(hedgerow: Path, folder: Path, schema_path: Path) -> None:
    schema = json.loads(schema_path.read_text(encoding="utf-8"))
    kind = validator_for(schema)
    validator = kind(schema, format_checker=kind.FORMAT_CHECKER)
    assert not validator.is_valid({"version": "2.1.0", "runs": [{}]})
    for path in (".", str(folder), "std.core"):
        log = json.loads(run(hedgerow, folder, "check", "--format", "sarif", path))
        validator.validate(log)
        results = log["runs"][0]["results"]
        lines = run(hedgerow, folder, "check", "--format", "json", path).splitlines()
        assert [it["ruleId"] for it in results] == [json.loads(it)["code"] for it in lines]
        print(f"SARIF: {len(results)} results are valid")


def check_junit(hedgerow: Path, folder: Path) -> None:
    report = folder / "report.xml"
    report.write_bytes(run(hedgerow, folder, "test", "--format", "junit"))
    suites = JUnitXml.fromfile(str(report))
    cases = [case for suite in suites for case in suite]
    failed = sum(isinstance(it, Failure) for case in cases for it in case.result)
    broken = sum(isinstance(it, Error) for case in cases for it in case.result)
    counts = [len(cases) - failed - broken, failed, broken]
    tally = run(hedgerow, folder, "test").decode().splitlines()[-1]
    assert all(counts), counts
    assert counts == [int(number) for number in re.findall(r"\d+", tally)], (counts, tally)
    assert (suites.tests, suites.failures, suites.errors) == (len(cases), failed, broken)
    assert cases[0].name.startswith('<é> & "b"\n'), cases[0].name
    print(f"JUnit: {tally}")


def main() -> None:
    hedgerow, schema = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_cases(folder)
        check_sarif(hedgerow, folder, schema)
        check_junit(hedgerow, folder)


if __name__ == "__main__":
    main()
