"""Asks through the official clients, in each format, streamed or not."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import anthropic
import openai

ERRORS = (openai.APIError, anthropic.APIError)

KEY = "sk-only-for-these-checks"


@dataclass
class Heard:
    text: str = ""
    calls: list[tuple[str, object]] = field(default_factory=list)
    every_field: str = field(default="", compare=False, repr=False)


def request(prompt: str, key: str, more: dict[str, Any]) -> dict[str, Any]:
    return {"model": "assistant", key: [{"role": "user", "content": prompt}], "extra_body": more}


def openai_client(url: str) -> openai.OpenAI:
    return openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0)


def chat(url: str, prompt: str, streamed: bool, **more: Any) -> Heard:
    api, asked = openai_client(url).chat.completions, request(prompt, "messages", more)
    events: list[object] = []
    if streamed:
        with api.stream(**asked) as stream:
            events += stream
            answer = stream.current_completion_snapshot
    else:
        answer = api.create(**asked)
    message = answer.choices[0].message
    functions = [call.function for call in message.tool_calls or []]
    calls = [(function.name, json.loads(function.arguments)) for function in functions]
    return Heard(message.content or "", calls, repr([answer, events]))


def responses(url: str, prompt: str, streamed: bool, **more: Any) -> Heard:
    api, asked = openai_client(url).responses, request(prompt, "input", more)
    events: list[Any] = []
    if streamed:
        with api.stream(**asked) as stream:
            events += stream
            answer = stream.get_final_response()
        deltas = [event.delta for event in events if event.type == "response.output_text.delta"]
        assert "".join(deltas) == answer.output_text
    else:
        answer = api.create(**asked)
    calls = [
        (it.name, json.loads(it.arguments)) for it in answer.output if it.type == "function_call"
    ]
    return Heard(answer.output_text, calls, repr([answer, events]))


def bare_responses(url: str, prompt: str, streamed: bool, **more: Any) -> Heard:
    """Without the client's helper, which needs indices that llama-server leaves out."""
    if not streamed:
        return responses(url, prompt, False, **more)
    events = list(
        openai_client(url).responses.create(stream=True, **request(prompt, "input", more))
    )
    text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert events[-1].type == "response.completed" and events[-1].response.output_text == text
    return Heard(text, [], repr(events))


def messages(url: str, prompt: str, streamed: bool, **more: Any) -> Heard:
    api = anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0).messages
    asked = request(prompt, "messages", more)
    events: list[object] = []
    if streamed:
        with api.stream(max_tokens=100, **asked) as stream:
            events += stream
            answer = stream.get_final_message()
    else:
        answer = api.create(max_tokens=100, **asked)
    text = "".join(block.text for block in answer.content if block.type == "text")
    calls: list[tuple[str, object]]
    calls = [(block.name, block.input) for block in answer.content if block.type == "tool_use"]
    assert (answer.stop_reason == "tool_use") == bool(calls)
    return Heard(text, calls, repr([answer, events]))


Ask = Callable[..., Heard]

FORMATS: list[Ask] = [chat, responses, messages]
