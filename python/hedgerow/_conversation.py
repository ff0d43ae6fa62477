"""A conversation, taken one message at a time."""

from __future__ import annotations

from collections.abc import Mapping

from . import _native
from ._json import Record, decode, encode, well_formed
from ._stream import Stream


class Conversation:
    """The state of one conversation. `Policy.conversation` and `Policy.resume` make one."""

    def __init__(self, native: _native.Conversation, id: str) -> None:
        self._native = native
        self._id = id

    def push(self, message: object) -> list[Record]:
        """Takes the next message, and returns its `prompt`, `reply`, `call` and `delta` records.

        A call is taken to have run, whatever the guards say, so ask `preview_call` first.
        Raises `InputError` if the message can't be read or judged. Don't show such a reply.
        """
        return decode(self._native.push(self._id, encode(message)))

    def preview_call(self, call: object, arguments: object = None) -> Record:
        """Asks the guards about a call before it runs, and leaves the conversation as it was.

        It takes a tool's name and its arguments, as a value or as the text that the model wrote, or
        else a call as any API writes one. Run it only if the record's `action` is `allow`.
        """
        if isinstance(call, str):
            call = {"name": call, "arguments": arguments}
        elif arguments is not None:
            raise TypeError("`arguments` go with a tool's name")
        return decode(self._native.preview_call(self._id, encode(call)))[0]

    def preview_calls(self, message: object) -> list[Record]:
        """`preview_call` for each call of a message. Each sees those before it as earlier calls."""
        return decode(self._native.preview_calls(self._id, encode(message)))

    def preview_prompt(self, text: str) -> Record:
        """Asks the guards about a user's turn, and leaves the conversation as it was.

        If the record's `action` is `allow`, give the model its `surface`.
        """
        return decode(self._native.preview_prompt(self._id, well_formed(text)))[0]

    def items(self) -> list[Record]:
        """Memory as it now stands, as `item` records."""
        return self.end()[:-1]

    def end(self) -> list[Record]:
        """The records that would close the conversation here: each `item`, then `end`."""
        return decode(self._native.end(self._id))

    def stream(self, *, signals: Mapping[str, object] | None = None) -> Stream:
        """Starts the next reply, to be given a chunk at a time."""
        return Stream(_native.Stream(self._native, encode(signals or {})), self._id)

    def set_signal(self, name: str, value: object) -> None:
        """Supplies a signal for every later message that does not have its own."""
        self._native.set_signal(name, encode(value))

    def save(self) -> str:
        """The whole state as JSON, for `Policy.resume`. It holds the conversation's text."""
        return self._native.save()

    @property
    def previous_pack(self) -> str | None:
        """The digest of the policy that it was saved under, if it was resumed under another."""
        return self._native.previous_pack()
