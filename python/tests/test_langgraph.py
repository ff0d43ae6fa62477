"""Runs examples/langgraph_memory.py against LangGraph itself."""

import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import hedgerow
import pytest
from langgraph.store.memory import InMemoryStore

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "langgraph_memory.py"
example = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


@pytest.fixture
def graph(tmp_path):
    return example.build(hedgerow.Store.open(tmp_path / "memory.db"), InMemoryStore())


def texts(graph, user_id):
    return [item.value["text"] for item in graph.store.search((user_id,), limit=1000)]


def test_only_what_was_promoted_gets_in(graph):
    for text in ["Maybe we'll use Redis?", "My CVV is 123.", "I'm allergic to walnuts."]:
        example.say(graph, "ana", "june", text)
    assert texts(graph, "ana") == ["I'm allergic to walnuts."]
    example.say(graph, "ana", "june", "Scratch that.")
    assert texts(graph, "ana") == []


def test_a_later_thread_corrects_and_forgets_for_its_own_user(graph):
    for user_id in ["ana", "anabel"]:
        example.say(graph, user_id, f"{user_id}-1", "I live in Leeds. My email is a@example.com.")
    reply = example.say(graph, "ana", "ana-2", "I've moved to York. Forget my email.")
    assert "York" in reply and "Leeds" not in reply
    assert texts(graph, "ana") == ["I've moved to York."]
    assert texts(graph, "anabel") == ["I live in Leeds.", "My email is a@example.com."]


def test_forgetting_reaches_past_the_first_page(graph):
    said = " ".join(f"I'm allergic to pollen{number}." for number in range(example.PAGE + 20))
    example.say(graph, "ana", "june", said)
    assert len(texts(graph, "ana")) == example.PAGE + 20
    example.say(graph, "ana", "july", "Forget everything you know about me.")
    assert texts(graph, "ana") == []


def test_it_runs_as_a_script():
    printed = subprocess.check_output([sys.executable, EXAMPLE], text=True)
    assert printed.splitlines()[-1] == """I have 1 on file: ["I've moved to York."]"""
