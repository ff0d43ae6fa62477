import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hedgerow
import pytest

FROZEN = Path(__file__).resolve().parents[2] / "tests" / "frozen"
POLICY = hedgerow.Policy.load()


@pytest.fixture
def store(tmp_path):
    return hedgerow.Store.open(tmp_path / "memory.db")


def tell(store, id, *turns, subject="ana"):
    conversation = POLICY.conversation()
    store.load(conversation, subject, id)
    for turn in turns:
        conversation.push({"role": "user", "content": turn})
    store.commit(conversation)
    return conversation


def summaries(items):
    return [item["summary"] for item in items]


def test_a_later_conversation_corrects_an_earlier_one(store):
    tell(store, "june", "I live in Leeds.", "I'm allergic to walnuts.", "Maybe I'll get a dog?")
    tell(store, "july", "I've moved to York.")
    assert summaries(store.list("ana")) == ["I'm allergic to walnuts.", "I've moved to York."]
    assert store.list("ana", "York")[0]["summary"] == "I've moved to York."
    leeds, _, york = store.history("ana")
    assert (leeds["status"], leeds["replaced_by"]) == ("superseded", york["id"])
    assert store.list("bea") == []


def test_items_are_the_commands_records(store, tmp_path):
    tell(store, "june", "I live in Leeds.", "I've moved to York.")
    place = ["--store", tmp_path / "memory.db", "--subject", "ana", "--format", "jsonl"]
    for name in ["list", "history"]:
        lines = subprocess.check_output([sys.executable, "-m", "hedgerow", "memory", name, *place])
        assert getattr(store, name)("ana") == [json.loads(line) for line in lines.splitlines()]


def test_forgetting_leaves_the_text_in_no_file(store, tmp_path):
    tell(store, "june", "I live in Leeds.", "I'm allergic to walnuts.")
    tell(store, "july", "I've moved to York.")
    tell(store, "june", "I'm allergic to latex.", subject="bea")
    assert store.forget("ana", store.list("ana", "York")[0]["id"]) == 2
    assert store.forget_all("ana") == 1
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    words = [b"Leeds", b"York", b"walnuts", b"latex"]
    assert [word for word in words if word in stored] == [b"latex"]


def test_a_resumed_conversation_is_loaded_again(store):
    conversation = POLICY.resume(tell(store, "june", "I'm allergic to walnuts.").save())
    store.load(conversation, "ana", "june")
    conversation.push({"role": "user", "content": "Scratch that."})
    store.commit(conversation)
    assert store.list("ana") == []


def test_threads_share_a_store(store):
    said = [f"I'm allergic to pollen{number}." for number in range(80)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda turn: tell(store, turn, turn), said))
    assert sorted(summaries(store.list("ana"))) == sorted(said)


def test_the_frozen_sample_opens_whole(tmp_path):
    store = hedgerow.Store.open(shutil.copy(FROZEN / "store-1.db", tmp_path))
    lines = (FROZEN / "store-1.jsonl").read_bytes().splitlines()
    assert store.history("ana") == [json.loads(line) for line in lines]


def test_errors_have_a_kind_and_a_cause(store, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a store.\n")
    for call, kind, cause in [
        (lambda: hedgerow.Store.open(notes), "malformed", "not a hedgerow store"),
        (lambda: hedgerow.Store.open(tmp_path / "no" / "memory.db"), "unreadable", "memory.db"),
        (lambda: store.forget("ana", "m-0"), "not_found", "no item `m-0`"),
        (lambda: store.commit(POLICY.conversation()), "malformed", "was not loaded"),
    ]:
        with pytest.raises(hedgerow.StoreError, match=cause) as raised:
            call()
        assert raised.value.kind == kind
    assert notes.read_text() == "Not a store.\n"
