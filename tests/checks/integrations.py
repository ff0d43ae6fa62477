"""Tries the GitHub Action's steps and the pre-commit hooks on a scratch repository.

Usage: integrations.py HEDGEROW [--build]

The hooks run under the real pre-commit. The Action's `run` steps are taken from action.yml and
given what a runner gives them. Both install hedgerow with `cargo install`, which takes minutes, so
without --build a stand-in for cargo installs the given binary.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).resolve().parents[2]

STAND_IN = """#!/bin/sh
while [ $# -gt 0 ]; do
  if [ "$1" = --root ]; then mkdir -p "$2/bin" && ln -sf "$HEDGEROW" "$2/bin/hedgerow"; fi
  shift
done
"""

GOOD = """pack helpdesk {}

commitment polite {
  require not reply has "idiot"
}

test "an insult is noticed" {
  assistant "You idiot."
  expect violated polite
}
"""

# For each hook, a policy that it objects to.
FAULTY = {
    "hedgerow-fmt": GOOD.replace("  require", "require"),
    "hedgerow-check": GOOD + "\ncommitment idle {\n  require true\n}\n",
    "hedgerow-test": GOOD.replace("expect violated", "expect upheld"),
    "hedgerow-build": GOOD.replace('"idiot"', '["idiot", "fool"]'),
}

Ran = subprocess.CompletedProcess[str]


def run(command: list[str], folder: Path, env: dict[str, str] | None = None) -> Ran:
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def expect(ran: Ran, status: int, words: str = "") -> None:
    if ran.returncode != status or words not in ran.stdout:
        sys.exit(f"expected status {status} and {words!r}, got {ran.returncode}:\n{ran.stdout}")


def commit_all(folder: Path) -> None:
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "All"]):
        expect(run(["git", *command], folder), 0)


def action(project: Path, runner: Path, given: dict[str, str]) -> Ran:
    """Runs the Action's shell steps up to the first that fails."""
    definition = yaml.safe_load((REPOSITORY / "action.yml").read_bytes())
    inputs = {name: it["default"] for name, it in definition["inputs"].items()} | given
    env = {
        "GITHUB_ACTION_PATH": str(REPOSITORY),
        "RUNNER_TEMP": str(runner),
        "GITHUB_OUTPUT": str(runner / "output"),
        "GITHUB_PATH": str(runner / "path"),
    }
    (runner / "path").write_text("")
    for step in definition["runs"]["steps"]:
        if "run" not in step or (step.get("if") == "inputs.binary == ''" and inputs["binary"]):
            continue
        if "${{" in step["run"]:
            sys.exit(f"a step interpolates into shell: {step['run']}")
        for name, value in step.get("env", {}).items():
            env[name] = re.sub(r"\$\{\{ inputs\.(\S+) \}\}", lambda it: inputs[it[1]], value)
        added = (runner / "path").read_text().splitlines()
        env["PATH"] = os.pathsep.join([*added, os.environ["PATH"]])
        ran = run(["bash", "-eo", "pipefail", "-c", step["run"]], project, env)
        if ran.returncode != 0:
            break
    return ran


def try_action(project: Path, policy: Path, runner: Path) -> None:
    usual = {"paths": "my policies\n", "packs": "packs"}
    expect(action(project, runner, usual), 0, "is up to date")
    for source in FAULTY.values():
        policy.write_text(source)
        stale = source == FAULTY["hedgerow-build"]
        expect(action(project, runner, usual if stale else {}), 1)
        lenient = {"deny-warnings": "false", "fmt": "false", "test": "false"}
        expect(action(project, runner, lenient | {"binary": os.environ["HEDGEROW"]}), 0)
    policy.write_text(FAULTY["hedgerow-check"])
    expect(action(project, runner, {"sarif": str(runner / "sarif")}), 1, "::warning ")
    results = json.loads((runner / "sarif").read_bytes())["runs"][0]["results"]
    if [result["ruleId"] for result in results] != ["never-violated"]:
        sys.exit(f"unexpected SARIF results: {results}")
    policy.write_text(GOOD)
    for path in ("$(echo my policies)", "--help", "*", ""):
        expect(action(project, runner, {"paths": path}), 2)
    expect(action(project, runner, {"test": "yes"}), 2, "must be true or false")
    expect(action(project, runner, {"sarif": str(runner / "new" / "sarif")}), 0)
    expect(action(project, runner, {"sarif": str(policy / "sarif")}), 2)


def try_hooks(project: Path, policy: Path, scratch: Path) -> None:
    hooks = scratch / "hooks"
    for name in run(["git", "ls-files", "-z"], REPOSITORY).stdout.split("\0"):
        if (REPOSITORY / name).is_file():
            (hooks / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, hooks / name)
    commit_all(hooks)
    args = {"hedgerow-build": {"args": ["my policies", "-o", "packs"]}}
    source = {
        "repo": str(hooks),
        "rev": run(["git", "rev-parse", "HEAD"], hooks).stdout.strip(),
        "hooks": [{"id": hook, **args.get(hook, {})} for hook in FAULTY],
    }
    (project / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [source]}))
    commit_all(project)
    pre_commit = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
    env = {"PRE_COMMIT_HOME": str(scratch / "pre-commit")}
    expect(run(pre_commit, project, env), 0, "Passed")
    for hook, text in FAULTY.items():
        policy.write_text(text)
        expect(run([*pre_commit, hook], project, env), 1, f"hook id: {hook}")


def main(hedgerow: str, *flags: str) -> None:
    os.environ["HEDGEROW"] = str(Path(hedgerow).resolve())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        project, runner = scratch / "project", scratch / "runner"
        policy = project / "my policies" / "helpdesk.policy"
        policy.parent.mkdir(parents=True)
        runner.mkdir()
        if "--build" not in flags:
            (scratch / "cargo").write_text(STAND_IN)
            (scratch / "cargo").chmod(0o755)
            os.environ["PATH"] = f"{scratch}{os.pathsep}{os.environ['PATH']}"
        policy.write_text(GOOD)
        expect(run([os.environ["HEDGEROW"], "build", "-o", "packs"], project), 0)
        try_action(project, policy, runner)
        try_hooks(project, policy, scratch)
    print(f"the Action and {len(FAULTY)} hooks pass a sound policy and fail each faulty one")


if __name__ == "__main__":
    main(*sys.argv[1:])
