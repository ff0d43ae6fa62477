"""A model that does as its prompt says, in each of the three formats.

`Say: TEXT` gives that text, `Call: COMMAND` a call to `shell`, `Die: TEXT` a stream that breaks
off, and `Busy` the status 429.
"""

import json
import re
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

Answer = tuple[Json, list[Json]]
"""The same answer whole, and as events."""


def pieces(text: str) -> list[str]:
    return re.findall(".{1,4}", text, re.DOTALL)


def logprobs(text: str) -> list[Json]:
    return [{"token": it, "logprob": -1, "bytes": [], "top_logprobs": []} for it in pieces(text)]


def chat(text: str, arguments: str) -> Answer:
    head = {"id": "chatcmpl-1", "created": 1, "model": "m"}
    usage = {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7}
    message: Json = {"role": "assistant", "content": text or None}
    choices: list[Json] = [{"delta": {"role": "assistant", "content": ""}}]
    for piece in pieces(text):
        choices.append({"delta": {"content": piece}, "logprobs": {"content": logprobs(piece)}})
    if arguments:
        call = {"id": "call_1", "type": "function"}
        message["tool_calls"] = [{**call, "function": {"name": "shell", "arguments": arguments}}]
        fragments: list[Json] = [{**call, "function": {"name": "shell", "arguments": ""}}]
        fragments += [{"function": {"arguments": piece}} for piece in pieces(arguments)]
        choices += [{"delta": {"tool_calls": [{"index": 0, **it}]}} for it in fragments]
    ending = {"index": 0, "finish_reason": "tool_calls" if arguments else "stop"}
    choices.append({"delta": {}, **ending})
    chunk = {**head, "object": "chat.completion.chunk"}
    events = [{**chunk, "choices": [{"index": 0, "finish_reason": None, **it}]} for it in choices]
    choice = {**ending, "message": message, "logprobs": {"content": logprobs(text)}}
    whole = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    return whole, [*events, {**chunk, "choices": [], "usage": usage}]


def responses(text: str, arguments: str) -> Answer:
    inner: list[tuple[str, Json]]
    if arguments:
        item: Json = {"type": "function_call", "call_id": "call_1", "name": "shell"}
        begun, item = {**item, "arguments": ""}, {**item, "arguments": arguments}
        inner = [("function_call_arguments.delta", {"delta": it}) for it in pieces(arguments)]
        inner.append(("function_call_arguments.done", {"name": "shell", "arguments": arguments}))
    else:
        empty = {"type": "output_text", "text": "", "annotations": []}
        said = {"text": text, "logprobs": logprobs(text)}
        item = {"type": "message", "role": "assistant", "content": [{**empty, **said}]}
        begun = {**item, "content": []}
        inner = [("content_part.added", {"part": empty})]
        for piece in pieces(text):
            inner.append(("output_text.delta", {"delta": piece, "logprobs": logprobs(piece)}))
        inner += [("output_text.done", said), ("content_part.done", {"part": {**empty, **said}})]
        inner = [(kind, {**data, "content_index": 0}) for kind, data in inner]
    item |= {"id": "item_1", "status": "completed"}
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "tools": []}
    head |= {"parallel_tool_calls": True, "tool_choice": "auto"}
    whole = {**head, "status": "completed", "output": [item]}
    events: list[tuple[str, Json]] = [
        ("created", {"response": {**head, "status": "in_progress", "output": []}}),
        ("output_item.added", {"output_index": 0, "item": {**item, **begun}}),
        *((kind, {**data, "output_index": 0, "item_id": "item_1"}) for kind, data in inner),
        ("output_item.done", {"output_index": 0, "item": item}),
        ("completed", {"response": whole}),
    ]
    return whole, [
        {"type": f"response.{kind}", "sequence_number": number, **data}
        for number, (kind, data) in enumerate(events)
    ]


def messages(text: str, arguments: str) -> Answer:
    if arguments:
        begun: Json = {"type": "tool_use", "id": "toolu_1", "name": "shell", "input": {}}
        block = {**begun, "input": json.loads(arguments)}
        deltas = [{"type": "input_json_delta", "partial_json": it} for it in pieces(arguments)]
    else:
        begun, block = {"type": "text", "text": ""}, {"type": "text", "text": text}
        deltas = [{"type": "text_delta", "text": it} for it in pieces(text)]
    usage = {"input_tokens": 3, "output_tokens": 4}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    ending = {"stop_reason": "tool_use" if arguments else "end_turn", "stop_sequence": None}
    return {**head, **ending, "content": [block]}, [
        {"type": "message_start", "message": {**head, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": begun},
        {"type": "ping"},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


FORMATS = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt = request.get("messages", request.get("input"))[-1]["content"]
        verb, _, rest = prompt.partition(": ")
        # A prompt's own card would be redacted before it could be said.
        rest = rest.replace("CARD", "4111 1111 1111 1111")
        text, arguments = ("", json.dumps({"command": rest})) if verb == "Call" else (rest, "")
        whole, events = FORMATS[self.path](text, arguments)
        if verb == "Busy":
            self.answer(429, "application/json", json.dumps({"error": {"message": "Slow down."}}))
        elif not request.get("stream"):
            self.answer(200, "application/json", json.dumps(whole))
        else:
            names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
            lines = [f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(names, events, strict=True)]
            lines += ["data: [DONE]\n\n"] * ("chat" in self.path)
            self.answer(200, "text/event-stream", "".join(lines[:5] if verb == "Die" else lines))

    def answer(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def model(tls: ssl.SSLContext | None = None) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.shutdown()
