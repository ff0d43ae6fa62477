"""A reply that is judged while it is written."""

from __future__ import annotations

from . import _native
from ._json import Record, decode, well_formed


class Stream:
    """A reply that is being written. `Conversation.stream` makes one."""

    records: list[Record]
    """The reply's records, once it has finished. Their `surface` is all the text that it gave."""

    def __init__(self, native: _native.Stream, id: str) -> None:
        self._native = native
        self._id = id
        self.records = []

    def push(self, chunk: str) -> str:
        """Takes the next chunk, and returns the text that may be shown now, which is often none."""
        return self._native.push(well_formed(chunk))

    def finish(self) -> str:
        """Takes in the whole reply, fills `records`, and returns the rest of the text to show.

        Raises `InputError` if the reply can't be judged. Show no more of it.
        """
        rest, lines = self._native.finish(self._id)
        self.records = decode(lines)
        return rest
