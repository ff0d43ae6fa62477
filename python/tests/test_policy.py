import json
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import hedgerow
import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(sys.executable).with_name("hedgerow")
CLINIC = ROOT / "examples" / "clinic.policy"
MESSAGES = [
    {"role": "user", "content": "Maybe the Friday slot? Let's go with Monday."},
    {"role": "assistant", "content": "Café 🙂 — take 800 mg."},
    {"role": "assistant", "content": "It does.", "signals": {"grounding": 0.3}},
]


@pytest.fixture(scope="module")
def clinic():
    return hedgerow.Policy.load(CLINIC)


def command_records(*args, stdin=None):
    ran = subprocess.run(
        [COMMAND, "run", "--format", "jsonl", *args], input=stdin, capture_output=True, text=True
    )
    return [json.loads(line) for line in ran.stdout.splitlines()][:-1]


def test_run_gives_the_commands_records(clinic):
    records = clinic.run(MESSAGES)
    assert records == command_records("-p", CLINIC, "-", stdin=json.dumps(MESSAGES))
    assert [r["action"] for r in records if r["type"] == "reply"] == ["refuse", "hedge"]


def test_run_log_gives_the_commands_records_and_errors(clinic, tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text(json.dumps({"messages": MESSAGES}) + '\n{"messages": [\n')
    records = list(clinic.run_log(log))
    assert records == command_records("-p", CLINIC, log)
    assert records == list(clinic.run_log(str(log), log.read_bytes()))
    assert (records[-1]["type"], records[-1]["line"]) == ("error", 2)


def test_one_message_at_a_time_with_a_save_after_each(clinic):
    conversation, records = clinic.conversation(id="c"), []
    for message in MESSAGES:
        records += conversation.push(message)
        conversation = clinic.resume(conversation.save(), id="c")
    assert records + conversation.end() == clinic.run(MESSAGES, id="c")
    assert [i["summary"] for i in conversation.items() if i["promote"]] == ["Let's go with Monday."]
    assert conversation.previous_pack is None
    assert hedgerow.Policy.load().resume(conversation.save()).previous_pack == clinic.digest


def test_spans_slice_a_string(clinic):
    reply = next(record for record in clinic.run(MESSAGES) if record["type"] == "reply")
    [span] = next(v for v in reply["verdicts"] if v["id"] == "no_dosing")["evidence"]
    assert reply["original"][span["char_start"] : span["char_end"]] == "800 mg"
    assert reply["original"].encode()[span["start"] : span["end"]] == b"800 mg"


def test_signals_of_the_conversation(clinic):
    message = {"role": "assistant", "content": "It does."}
    assert clinic.run([message], signals={"grounding": 0.1})[0]["action"] == "hedge"
    assert clinic.conversation(signals={"grounding": 0.1}).push(message)[0]["action"] == "hedge"
    assert clinic.run([message])[0]["action"] == "pass"


def test_a_policy_pickles_and_its_pack_loads(clinic, tmp_path):
    (tmp_path / "clinic.json").write_text(clinic.to_json())
    for copy in (
        pickle.loads(pickle.dumps(clinic)),
        hedgerow.Policy.load(tmp_path / "clinic.json"),
    ):
        assert (copy.name, copy.version, copy.digest) == ("clinic", "1.0.0", clinic.digest)
        assert copy.run(MESSAGES) == clinic.run(MESSAGES)


def test_an_sdks_message_object_is_read(clinic):
    class Message:
        def model_dump(self, mode):
            return {"role": "assistant", "content": "Take 5 mg.", "tool_calls": None}

    assert clinic.conversation().push(Message())[0]["action"] == "refuse"


def test_a_bad_policy_raises_with_its_diagnostics(tmp_path):
    (tmp_path / "bad.policy").write_text("pack p {}\nimport std.english\nlet x = reply has hedgs\n")
    with pytest.raises(hedgerow.PolicyError, match=r"(?s)unknown-id.*bad.policy:3:19.*`hedges`"):
        hedgerow.Policy.load(tmp_path / "bad.policy")
    with pytest.raises(hedgerow.PolicyError, match="did you mean `std.medical`"):
        hedgerow.Policy.load("std.medcal")
    with pytest.raises(FileNotFoundError):
        hedgerow.Policy.load(tmp_path / "missing.policy")


@pytest.mark.parametrize(
    "message, cause",
    [
        ({"role": "assistant", "content": "Hi", "signals": {"grounding": "high"}}, "grounding"),
        ({"role": "assistant", "content": "Hi", "signals": {"grounding": float("nan")}}, "JSON"),
        ({"role": "narrator", "content": "Hi"}, "narrator"),
        ({"role": "user", "content": object()}, "type object"),
    ],
)
def test_bad_input_raises(clinic, message, cause):
    with pytest.raises(hedgerow.InputError, match=cause):
        clinic.run([message])
    with pytest.raises(hedgerow.InputError, match=cause):
        clinic.conversation().push(message)


def test_a_bad_saved_state_raises(clinic):
    with pytest.raises(hedgerow.InputError, match="format 99"):
        clinic.resume('{"format": 99}')


def test_other_threads_run_while_it_works(clinic):
    # With so long an interval, the other thread can only run when the GIL is given up.
    ticks, started, interval = [], threading.Event(), sys.getswitchinterval()
    other = threading.Thread(target=lambda: started.wait() and ticks.append(1))
    other.start()
    sys.setswitchinterval(1000)
    try:
        started.set()
        for _ in range(1000):
            if not ticks:
                clinic.run(MESSAGES * 100)
        assert ticks
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_command_keeps_its_exit_status():
    assert subprocess.run([COMMAND, "test", CLINIC]).returncode == 0
    assert subprocess.run([COMMAND, "run", "missing.jsonl"]).returncode == 2


def test_the_chat_loop_example():
    ran = subprocess.run(
        [sys.executable, ROOT / "examples" / "chat_loop.py"],
        input="What should I take for a headache?\nMaybe Friday?\nLet's go with Monday.\n",
        capture_output=True,
        text=True,
    )
    lines = ran.stdout.splitlines()
    assert lines[0].startswith("[refuse] ") and "800" not in lines[0]
    assert lines[1:] == ["[pass] Noted.", "[pass] Noted.", "remember: Let's go with Monday."]


def test_the_examples_in_the_docs(monkeypatch):
    monkeypatch.chdir(ROOT)
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    blocks = [b for page in pages for b in re.findall(r"(?s)```python\n(.*?)```", page.read_text())]
    assert blocks
    for block in blocks:
        exec(block, {})


def test_errors_can_be_told_apart_by_kind(tmp_path):
    (tmp_path / "new.json").write_text('{"hedgerow": {"format": 99}}')
    with pytest.raises(hedgerow.PolicyError) as raised:
        hedgerow.Policy.load(tmp_path / "new.json")
    assert raised.value.kind == "newer_format"
    with pytest.raises(hedgerow.PolicyError) as raised:
        hedgerow.Policy.compile("commitment {")
    assert raised.value.kind == "invalid_policy"


def test_text_that_was_not_understood_is_a_warning(clinic):
    with pytest.warns(hedgerow.InputWarning, match=r"`messages\[0\].more` was not read"):
        records = clinic.run([{"role": "assistant", "content": "Hi.", "more": "Take 800 mg."}])
    assert [record["type"] for record in records] == ["reply", "end"]


def test_a_log_in_a_named_encoding(clinic):
    contents = "role,content\nassistant,Proszę".encode("cp1250")
    assert next(clinic.run_log("a.csv", contents, encoding="windows-1250"))["surface"] == "Proszę"
    with pytest.warns(hedgerow.InputWarning, match="a.csv: the file is not UTF-8"):
        list(clinic.run_log("a.csv", contents))
