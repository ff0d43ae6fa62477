"""Puts the gate in front of LangGraph's store: `python examples/langgraph_memory.py`.

The graph's nodes read memory from LangGraph's store as usual. Only `remember` writes to it, and
only what the policy promoted. hedgerow's own store says what each statement replaces, so a
correction or a request to forget reaches the items of earlier threads too.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NotRequired

import hedgerow
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore, SearchItem
from langgraph.store.memory import InMemoryStore

POLICY = hedgerow.Policy.load("std.general")
PAGE = 100


@dataclass
class Context:
    user_id: str


class State(MessagesState):
    saved: NotRequired[str]
    """hedgerow's side of the thread."""
    heard: NotRequired[int]
    """How many of the messages that covers."""


Graph = CompiledStateGraph[State, Context, State, State]


def memories(store: BaseStore, user_id: str) -> list[SearchItem]:
    found: list[SearchItem] = []
    while page := store.search((user_id, "memories"), limit=PAGE, offset=len(found)):
        found += page
    return found


def mirror(ledger: hedgerow.Store, store: BaseStore, user_id: str) -> None:
    """Makes LangGraph's store hold exactly the user's live items, under their stable ids."""
    live = {item["id"]: item for item in ledger.list(user_id)}
    held = {memory.key for memory in memories(store, user_id)}
    for key in held - live.keys():
        store.delete((user_id, "memories"), key)
    for key, item in live.items():
        if key not in held:
            store.put((user_id, "memories"), key, {"kind": item["kind"], "text": item["summary"]})


def build(ledger: hedgerow.Store, store: BaseStore) -> Graph:
    def remember(state: State, runtime: Runtime[Context]) -> dict[str, Any]:
        user_id = runtime.context.user_id
        conversation = POLICY.resume(state["saved"]) if "saved" in state else POLICY.conversation()
        ledger.load(conversation, user_id, str(get_config()["configurable"]["thread_id"]))
        for message in state["messages"][state.get("heard", 0) :]:
            conversation.push(message)
        ledger.commit(conversation)
        mirror(ledger, store, user_id)
        return {"saved": conversation.save(), "heard": len(state["messages"])}

    def reply(state: State, runtime: Runtime[Context]) -> dict[str, Any]:
        """Stands in for the call to your model, whose prompt would have the memories in it."""
        known = [memory.value["text"] for memory in memories(store, runtime.context.user_id)]
        return {"messages": [AIMessage(f"I have {len(known)} on file: {known}")]}

    graph = StateGraph(State, context_schema=Context)
    graph.add_node(remember).add_node(reply)
    graph.add_edge(START, "remember").add_edge("remember", "reply")
    return graph.compile(checkpointer=InMemorySaver(), store=store)


def say(graph: Graph, user_id: str, thread: str, text: str) -> str:
    config: RunnableConfig = {"configurable": {"thread_id": thread}}
    state = graph.invoke(State(messages=[HumanMessage(text)]), config, context=Context(user_id))
    return str(state["messages"][-1].content)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        graph = build(hedgerow.Store.open(Path(folder, "memory.db")), InMemoryStore())
        for thread, text in [
            ("june", "I live in Leeds. Maybe I'll get a dog?"),
            ("june", "My phone number is 555 0142."),
            ("july", "I've moved to York. Please forget my phone number."),
        ]:
            print(f"{thread}> {text}\n{say(graph, 'ana', thread, text)}")
