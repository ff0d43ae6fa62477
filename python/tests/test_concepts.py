"""Concepts, on the real model, which the first of these downloads."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hedgerow

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
WEATHER = """
concept weather {
  yes "It will rain tomorrow.", "Expect snow and strong winds.", "A sunny, warm afternoon."
  no "The invoice is overdue.", "Restart the server.", "Add two eggs."
}
boundary on_topic { require not reply means weather }
"""


def evidence(policy):
    reply, _ = policy.run([{"role": "assistant", "content": "Café paid. Storms are forecast."}])
    return reply["verdicts"][0]["evidence"]


def test_a_concept_scores_alike_in_threads_and_after_pickling():
    policy = hedgerow.Policy.compile(WEATHER)
    [found] = evidence(policy)
    assert (found["concept"], found["char_start"]) == ("weather", 11) and found["score"] >= 0.5
    with ThreadPoolExecutor() as threads:
        copies = [policy, policy, pickle.loads(pickle.dumps(policy))]
        assert list(threads.map(evidence, copies)) == [[found]] * 3


def test_without_the_model_loading_says_what_to_do(tmp_path):
    script = """
import sys, hedgerow
try:
    hedgerow.Policy.load(sys.argv[1])
except hedgerow.PolicyError as error:
    print(error.kind, error)
"""
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "XDG_CACHE_HOME": str(tmp_path)}
    offline.pop("HEDGEROW_MODEL_DIR", None)
    command = [sys.executable, "-c", script, EXAMPLES / "retention.policy"]
    printed = subprocess.run(command, env=offline, capture_output=True, text=True).stdout
    assert printed.startswith("no_model ") and "set HEDGEROW_MODEL_DIR" in printed
