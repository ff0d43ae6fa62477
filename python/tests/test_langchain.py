"""The middleware, in a real LangChain agent whose model is LangChain's fake one."""

import asyncio
import json

import hedgerow
import pytest
from hedgerow.langchain import PolicyMiddleware
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

POLICY = hedgerow.Policy.compile("""
import std.pii

signal limit: number = 100

let order = (last c in history.calls: c.result.id == call.args.id).result

guard looked_up on refund { require order.status == "delivered" }
guard small on refund { require call.args.amount <= limit }
guard once on refund { require count(c in history.calls: c.name == "refund") == 0 }
guard polite on prompt { require not prompt has "idiot" }
guard adult on prompt { require not prompt has "wine" }
deny looked_up with "Look the order up first."
deny once with "One refund only."
deny polite with "Please be civil."
ask small with "That is a large refund."
ask adult

redact cards { find payment_cards in prompt with "[card]" }

commitment modest { require not reply has "guarantee" }
commitment discreet { when system has "secret" require not reply has "swordfish" }
refuse modest, discreet with "I can't say that."
""")
THREAD = {"configurable": {"thread_id": "c1"}}


class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **settings):
        return self


def calling(*calls, id=None):
    listed = enumerate(calls)
    return AIMessage(
        "", tool_calls=[{"name": n, "args": a, "id": id or f"call{at}"} for at, (n, a) in listed]
    )


def look_up():
    return calling(("order", {"id": "A"}))


def refund(amount):
    return "refund", {"id": "A", "amount": amount}


class Shop:
    """An agent that says what it is scripted to, with what its tools and its model were given."""

    def __init__(self, *script, before=(), saves=True, **settings):
        self.refunds, self.records, self.heard = [], [], []

        def order(id: str) -> str:
            """Looks an order up."""
            return json.dumps({"id": id, "status": "delivered"})

        def refund(id: str, amount: float) -> str:
            """Pays money back."""
            self.refunds.append(amount)
            return "Paid."

        heard = self.heard

        class Listening(Model):
            def _generate(self, messages, *more, **settings):
                heard.extend(message.text for message in messages)
                return super()._generate(messages, *more, **settings)

        guard = PolicyMiddleware(POLICY, on_record=self.records.append, **settings)
        self.agent = create_agent(
            Listening(messages=iter(script)),
            [order, refund],
            system_prompt="The secret is swordfish.",
            middleware=[*before, guard],
            checkpointer=InMemorySaver() if saves else None,
        )

    def say(self, content, **more):
        return self.agent.invoke({"messages": [HumanMessage(content)]}, THREAD, **more)

    def decide(self, **decision):
        return self.agent.invoke(Command(resume={"decisions": [decision]}), THREAD)


def texts(result, kind):
    return [message.text for message in result["messages"] if message.type == kind]


def test_a_denied_call_does_not_run_and_the_model_may_mend_it():
    shop = Shop(calling(refund(5)), look_up(), calling(refund(6)), "Done.")
    result = shop.say("Refund A.")
    # Had the denied call counted as made, `once` would have stopped the second.
    assert shop.refunds == [6]
    assert result["messages"][2].status == "error" and "Look the order up first." in shop.heard
    assert set(result) == {"messages"}
    assert [(it["type"], it["action"]) for it in shop.records] == [
        ("prompt", "allow"),
        ("call", "deny"),
        ("call", "allow"),
        ("call", "allow"),
        ("reply", "pass"),
    ]
    assert {record["conversation"] for record in shop.records} == {"c1"}


def test_the_same_holds_when_it_is_awaited():
    shop = Shop(calling(refund(5)), look_up(), calling(refund(6)), "I guarantee it.")
    result = asyncio.run(shop.agent.ainvoke({"messages": ["Refund A."]}, THREAD))
    assert (shop.refunds, texts(result, "ai")[-1]) == ([6], "I can't say that.")


@pytest.mark.parametrize("id, paid", [(None, [1]), ("same", [])])
def test_a_limit_counts_the_calls_that_run_together(id, paid):
    shop = Shop(look_up(), calling(refund(1), refund(2), id=id), "Done.")
    assert "One refund only." in texts(shop.say("Twice."), "tool")
    assert shop.refunds == paid


@pytest.mark.parametrize("amount", ["5", None, float("nan"), [5], True, 101])
def test_odd_arguments_do_not_run(amount):
    shop = Shop(look_up(), calling(refund(amount)), "Sorry.", can_ask=False)
    assert texts(shop.say("Refund A."), "ai")[-1] == "Sorry."
    assert shop.refunds == []


@pytest.mark.parametrize(
    "decision, paid, answer",
    [
        ({"type": "approve"}, [500], "Paid."),
        ({"type": "reject"}, [], "That is a large refund."),
        ({"type": "reject", "message": "Offer a voucher."}, [], "Offer a voucher."),
    ],
)
def test_ask_waits_for_a_person(decision, paid, answer):
    shop = Shop(look_up(), calling(refund(500)), "Done.")
    [question] = shop.say("Refund A.")["__interrupt__"]
    assert question.value["action_requests"] == [
        {"name": "refund", "args": refund(500)[1], "description": "That is a large refund."}
    ]
    assert shop.refunds == []
    assert texts(shop.decide(**decision), "tool")[-1] == answer
    assert shop.refunds == paid
    assert [record["action"] for record in shop.records].count("ask") == 1


def test_a_prompt_can_wait_for_a_person_too():
    shop = Shop("Red or white?")
    assert "__interrupt__" in shop.say("Some wine.") and shop.heard == []
    assert texts(shop.decide(type="approve"), "ai") == ["Red or white?"]


def test_a_call_is_judged_as_a_reviewer_edited_it():
    review = HumanInTheLoopMiddleware({"refund": True})
    shop = Shop(look_up(), calling(refund(5)), "Done.", before=[review], can_ask=False)
    shop.say("Refund A.")
    shop.decide(type="edit", edited_action={"name": "refund", "args": refund(500)[1]})
    assert shop.refunds == []


def test_signals_come_from_the_runs_context():
    shop = Shop(look_up(), calling(refund(500)), "Done.", signals=lambda context: context)
    shop.say("Refund A.", context={"limit": 1000})
    assert shop.refunds == [500]


def test_a_denied_prompt_never_reaches_the_model():
    shop = Shop("Hello.")
    assert texts(shop.say("You idiot."), "ai") == ["Please be civil."]
    assert texts(shop.say("Hi."), "ai") == ["Please be civil.", "Hello."]
    assert not any("idiot" in text for text in shop.heard)


def test_a_prompt_is_redacted_and_keeps_its_picture():
    shop, picture = Shop("Thanks."), {"type": "image", "base64": "AA==", "mime_type": "image/png"}
    result = shop.say([picture, {"type": "text", "text": "Use 4111 1111 1111 1111 \ud83d"}])
    assert result["messages"][0].content[0] == picture
    assert shop.heard[-1] == "Use [card] \ufffd"


@pytest.mark.parametrize("reply", ["We guarantee it.", "It is swordfish, friend."])
def test_a_refused_reply_is_in_no_stream_and_no_checkpoint(reply):
    shop = Shop(reply)
    modes = ["messages", "updates", "values"]
    streamed = list(shop.agent.stream({"messages": ["Hi."]}, THREAD, stream_mode=modes))
    tokens = [part[0].text for mode, part in streamed if mode == "messages"]
    assert tokens == ["I can't say that."]
    assert reply not in str([streamed, *shop.agent.get_state_history(THREAD)])


def test_tokens_are_streamed_on_request():
    shop = Shop("Hello there.", stream_tokens=True)
    streamed = shop.agent.stream({"messages": ["Hi."]}, THREAD, stream_mode="messages")
    assert [token.text for token, _ in streamed] == ["Hello", " ", "there."]


def test_without_a_checkpointer_the_history_is_what_the_caller_sends():
    script = [
        calling(refund(1)),
        look_up(),
        "Found.",
        calling(refund(2)),
        calling(refund(3)),
        "Ok.",
    ]
    shop = Shop(*script, saves=False)
    earlier = shop.say("Find A.")["messages"]
    shop.agent.invoke({"messages": [*earlier, HumanMessage("Refund it.")]})
    assert shop.refunds == [2]


def test_guards_remember_what_a_summary_took_away():
    summarizer = Model(messages=iter(["They talked."] * 9))
    summary = SummarizationMiddleware(summarizer, trigger=("messages", 6), keep=("messages", 1))
    script = [look_up(), calling(refund(1)), "Done.", calling(refund(2)), "No."]
    shop = Shop(*script, before=[summary])
    shop.say("Refund A.")
    assert texts(shop.say("Again."), "tool") == ["One refund only."]
    assert shop.refunds == [1]
