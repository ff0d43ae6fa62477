"""Asking about calls and prompts before they happen, and streaming a reply."""

import hedgerow
import pytest

POLICY = hedgerow.Policy.compile("""
import std.pii

guard small on refund { require call.args.amount <= 100 }
guard once on refund { require not any c in history.calls: c.name == "refund" }
guard polite on prompt { require not prompt has "idiot" }
deny small, polite
ask once

signal grounding: number = 1
commitment modest { require not reply has "guarantee" }
commitment grounded { require grounding > 0.5 }
refuse modest with "I can't say that."
append grounded with "Please check."
redact cards { find payment_cards }
""")


@pytest.mark.parametrize("amount, action", [(100, "allow"), (101, "deny"), ("5", "deny")])
def test_a_call_in_any_apis_form(amount, action):
    conversation, arguments = POLICY.conversation(), {"amount": amount}
    written = f'{{"amount": {amount!r}}}'.replace("'", '"')
    before = conversation.save()
    for call in [
        ("refund", arguments),
        ("refund", written),
        ({"type": "function", "function": {"name": "refund", "arguments": written}},),
        ({"type": "function_call", "name": "refund", "arguments": written},),
        ({"type": "tool_use", "name": "refund", "input": arguments},),
        ({"type": "tool_call", "name": "refund", "args": arguments},),
    ]:
        record = conversation.preview_call(*call)
        assert (record["type"], record["name"], record["action"]) == ("call", "refund", action)
    assert conversation.save() == before


@pytest.mark.parametrize(
    "arguments", [None, "", "{", '{"amount": 500, "amount": 5}', {"amount": None}, [5]]
)
def test_odd_arguments_are_stopped(arguments):
    assert POLICY.conversation().preview_call("refund", arguments)["guards"] == ["small"]


@pytest.mark.parametrize("call", [{}, {"arguments": "{}"}, {"tool": "refund"}, 5, None, [], ""])
def test_what_is_no_call_is_an_error_and_never_allowed(call):
    with pytest.raises(hedgerow.InputError):
        POLICY.conversation().preview_call(call)


def test_a_preview_is_the_record_that_pushing_gives():
    calls = [{"id": id, "name": "refund", "args": {"amount": 5}} for id in "ab"]
    conversation, message = POLICY.conversation(), {"role": "assistant", "tool_calls": calls}
    previewed = conversation.preview_calls(message)
    assert [record["action"] for record in previewed] == ["allow", "ask"]
    assert conversation.push(message) == previewed
    prompt = conversation.preview_prompt("You idiot.")
    assert prompt["action"] == "deny"
    assert conversation.push({"role": "user", "content": "You idiot."}) == [prompt]


def test_a_policy_without_guards_allows_everything():
    conversation = hedgerow.Policy.load().conversation()
    assert conversation.preview_call("refund", {})["action"] == "allow"
    assert conversation.preview_prompt("Hi \ud83d")["surface"] == "Hi \ufffd"


def streamed(text, size, **signals):
    stream = POLICY.conversation().stream(signals=signals)
    shown = [stream.push(text[at : at + size]) for at in range(0, len(text), size)]
    return [*filter(None, shown), stream.finish()], stream.records[0]


@pytest.mark.parametrize("size", [1, 7, 100])
def test_a_stream_gives_what_may_be_shown(size):
    shown, record = streamed("Voilà 🙂. It was 4111 1111 1111 1111. Bye", size)
    assert "".join(shown) == record["surface"] == "Voilà 🙂. It was [redacted]. Bye"
    assert len(shown) > 1
    shown, record = streamed("Hello there. We guarantee it. Bye.", size)
    assert record["action"] == "refuse" and "guarantee" not in "".join(shown)
    assert "".join(streamed("Hello.", size, grounding=0)[0]) == "Hello.\n\nPlease check."


def test_a_stream_ends_with_its_reply_or_with_another_message():
    conversation = POLICY.conversation()
    finished, overtaken = conversation.stream(), conversation.stream()
    finished.finish()
    for stream, cause in [(finished, "has finished"), (overtaken, "another message")]:
        with pytest.raises(hedgerow.InputError, match=cause):
            stream.push("More.")
