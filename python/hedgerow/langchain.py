"""Middleware that puts a LangChain agent under a policy. It needs the `langchain` extra.

The conversation is saved in the agent's own state. So it is checkpointed and forked with the
thread, and guards still see the calls that other middleware trims or summarizes away.
"""

from __future__ import annotations

import json
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Annotated, Any, TypeVar, Union

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
    hook_config,
)
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt
from typing_extensions import NotRequired, TypedDict

from ._conversation import Conversation
from ._json import Record
from ._policy import Policy

__all__ = ["PolicyMiddleware"]

_Message = TypeVar("_Message", bound=BaseMessage)
_ToolResult = Union[ToolMessage, Command[Any]]

# What stands in the thread for a denied prompt, which the model must not see on a later turn.
_WITHHELD = "[withheld by policy]"
# The key in `response_metadata` that marks the answer to a call which did not run.
_STOPPED = "hedgerow_stopped"


class _Progress(TypedDict):
    saved: str
    """The conversation."""
    seen: list[str | None]
    """The ids of the thread's messages that it has taken in."""
    system: str
    """The instructions that it last took in."""


class _State(AgentState[Any]):
    hedgerow: NotRequired[Annotated[_Progress, PrivateStateAttr]]


class PolicyMiddleware(AgentMiddleware[_State, Any, Any]):
    """Guards an agent's prompts and tool calls, and judges its replies.

    Put it last in `middleware`, so that it judges each call as it will run. Whatever can't be
    judged raises `InputError`, and is neither run nor shown.

    Args:
        policy: The policy.
        signals: Signals for every message, or a function from the run's `context` to them.
        on_record: Is given the record of each prompt, call, reply and delta.
        can_ask: Whether `ask` interrupts the run for a person's decision. If not, it denies.
        stream_tokens: Whether the model's tokens may be streamed, which is before they are judged.
    """

    state_schema = _State

    def __init__(
        self,
        policy: Policy,
        *,
        signals: Mapping[str, object] | Callable[[Any], Mapping[str, object]] | None = None,
        on_record: Callable[[Record], object] | None = None,
        can_ask: bool = True,
        stream_tokens: bool = False,
    ) -> None:
        self._policy = policy
        self._signals = signals or {}
        self._on_record = on_record
        self._can_ask = can_ask
        self._stream_tokens = stream_tokens

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        """Takes in what is new in the thread, and ends the run if the latest prompt is stopped."""
        conversation, progress = self._resume(state, runtime.context)
        seen, records, edits = set(progress["seen"]), [], list[BaseMessage]()
        calls: dict[str | None, ToolCall] = {}
        denial = None
        for message in state["messages"]:
            if isinstance(message, AIMessage):
                calls.update((call["id"], call) for call in message.tool_calls)
                denial = None
            if message.id in seen:
                continue
            if not _is_prompt(message):
                _take_in(conversation, message, calls)
                continue
            ruling = conversation.preview_prompt(message.text)
            if reason := self._objection(ruling, "prompt", {"text": message.text}):
                denial = reason
                records.append(ruling)
                edits.append(HumanMessage(_WITHHELD, id=message.id))
                continue
            records += conversation.push({"role": "user", "content": message.text})
            if ruling["surface"] != message.text:
                edits.append(_with_text(message, ruling["surface"]))
        self._report(records)

        if denial is not None:
            edits.append(AIMessage(denial, id=str(uuid.uuid4())))
        ids = list({message.id: None for message in [*state["messages"], *edits]})
        update = {
            "messages": edits,
            "hedgerow": {**progress, "saved": conversation.save(), "seen": ids},
        }
        return update if denial is None else {**update, "jump_to": "end"}

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        """Puts each reply's surface in its place, before anything else sees the reply."""
        return self._judged(request, handler(self._held_back(request)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        """As `wrap_model_call`."""
        return self._judged(request, await handler(self._held_back(request)))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _ToolResult]
    ) -> _ToolResult:
        """Runs a call unless the guards stop it, in which case the model is told why."""
        return self._stopped(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_ToolResult]]
    ) -> _ToolResult:
        """As `wrap_tool_call`."""
        return self._stopped(request) or await handler(request)

    def _resume(self, state: Mapping[str, Any], context: object) -> tuple[Conversation, _Progress]:
        progress: _Progress | None = state.get("hedgerow")
        if progress is None:
            progress = {"saved": self._policy.conversation().save(), "seen": [], "system": ""}
        thread = get_config().get("configurable", {}).get("thread_id", "-")
        conversation = self._policy.resume(progress["saved"], id=str(thread))
        signals = self._signals(context) if callable(self._signals) else self._signals
        for name, value in signals.items():
            conversation.set_signal(name, value)
        return conversation, progress

    def _held_back(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        if self._stream_tokens:
            return request
        tags = [*(request.model.tags or []), TAG_NOSTREAM]
        return request.override(model=request.model.model_copy(update={"tags": tags}))

    def _judged(
        self, request: ModelRequest[Any], response: ModelResponse[Any]
    ) -> ExtendedModelResponse[Any]:
        conversation, progress = self._resume(request.state, request.runtime.context)
        system = request.system_message.text if request.system_message else ""
        if system and system != progress["system"]:
            conversation.push({"role": "system", "content": system})
        result, structured = list[BaseMessage](), response.structured_response
        for message in response.result:
            message = message.model_copy(update={"id": message.id or str(uuid.uuid4())})
            if isinstance(message, AIMessage) and message.text.strip():
                records = conversation.push({"role": "assistant", "content": message.text})
                self._report(records)
                for record in records:
                    if record["type"] == "reply" and record["action"] != "pass":
                        # What was parsed from the original must not outlive it.
                        message, structured = _with_text(message, record["surface"]), None
            result.append(message)
        seen = [*progress["seen"], *(it.id for it in result if isinstance(it, AIMessage))]
        progress = {"saved": conversation.save(), "seen": seen, "system": system}
        return ExtendedModelResponse(
            ModelResponse(result, structured), Command(update={"hedgerow": progress})
        )

    def _stopped(self, request: ToolCallRequest) -> ToolMessage | None:
        conversation, _ = self._resume(request.state, request.runtime.context)
        call = request.tool_call
        proposed = [*_calls_before(call, request.state["messages"]), call]
        ruling = conversation.preview_calls(_calling(proposed))[-1]
        reason = self._objection(ruling, call["name"], call["args"])
        self._report([ruling])
        if reason is None:
            return None
        return ToolMessage(
            reason,
            name=call["name"],
            tool_call_id=call["id"],
            status="error",
            response_metadata={_STOPPED: ruling["guards"]},
        )

    def _objection(self, ruling: Record, name: str, args: dict[str, Any]) -> str | None:
        """Why it may not go on, if so. A question has the form of `HumanInTheLoopMiddleware`'s."""
        message: str | None = ruling["message"]
        if ruling["action"] != "ask" or not self._can_ask:
            return message
        question = {
            "action_requests": [{"name": name, "args": args, "description": message}],
            "review_configs": [{"action_name": name, "allowed_decisions": ["approve", "reject"]}],
        }
        [decision] = interrupt(question)["decisions"]
        return None if decision["type"] == "approve" else decision.get("message") or message

    def _report(self, records: Iterable[Record]) -> None:
        if self._on_record:
            for record in records:
                self._on_record(record)


def _is_prompt(message: BaseMessage) -> bool:
    """Middleware writes its summaries under the user's role, and marks them."""
    is_users = message.type == "human" or getattr(message, "role", None) in ("user", "human")
    return is_users and "lc_source" not in message.additional_kwargs


def _take_in(
    conversation: Conversation, message: BaseMessage, calls: Mapping[str | None, ToolCall]
) -> None:
    """A call is taken in with its result, so that one which was stopped never counts as made."""
    if not isinstance(message, ToolMessage):
        role = "assistant" if isinstance(message, AIMessage) else "system"
        if message.text:
            conversation.push({"role": role, "content": message.text})
    elif _STOPPED not in message.response_metadata:
        if call := calls.get(message.tool_call_id):
            conversation.push(_calling([call]))
        answer = {"tool_call_id": message.tool_call_id, "name": message.name}
        conversation.push({"role": "tool", "content": message.content, **answer})


def _calling(calls: list[ToolCall]) -> dict[str, object]:
    """The arguments go as text, so that those which are not JSON, such as NaN, fail closed."""

    def written(call: ToolCall) -> dict[str, object]:
        arguments = json.dumps(call["args"], ensure_ascii=False, default=str)
        return {"id": call["id"], "name": call["name"], "arguments": arguments}

    return {"role": "assistant", "tool_calls": [written(call) for call in calls]}


def _calls_before(call: ToolCall, messages: list[BaseMessage]) -> list[ToolCall]:
    """The calls that run beside this one and come before it, which a limit must count."""
    latest = next((it for it in reversed(messages) if isinstance(it, AIMessage)), AIMessage(""))
    # The last with its id, so that calls which share one can't each pass for the first.
    places = [at for at, other in enumerate(latest.tool_calls) if other["id"] == call["id"]]
    return [{**other, "id": None} for other in latest.tool_calls[: max(places, default=0)]]


def _with_text(message: _Message, text: str) -> _Message:
    """The message with other words. Its images, reasoning and calls stay."""
    if isinstance(message.content, str):
        return message.model_copy(update={"content": text})
    is_text = [isinstance(it, str) or it.get("type") == "text" for it in message.content]
    blocks = [block for block, goes in zip(message.content, is_text) if not goes]
    blocks.insert(is_text.index(True) if any(is_text) else 0, {"type": "text", "text": text})
    return message.model_copy(update={"content": blocks})
