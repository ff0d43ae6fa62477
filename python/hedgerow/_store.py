"""Memory that lasts from one conversation to the next."""

from __future__ import annotations

import builtins
import os

from . import _native
from ._conversation import Conversation
from ._json import Record, decode


class Store:
    """The promoted items of any number of subjects, such as users, in one SQLite file.

    Threads may share one. Each process opens its own, after any fork. Every call may raise
    `StoreError`.
    """

    def __init__(self, native: _native.Store) -> None:
        self._native = native

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Store:
        """Opens a store, and makes one if the file is missing or empty."""
        return cls(_native.Store.open(path))

    def load(self, conversation: Conversation, subject: str, id: str) -> None:
        """Makes a conversation reconcile against `subject`'s items.

        Call it before the first message, and again after `Policy.resume`. Give each conversation
        its own `id`: turns that were committed under one id are not applied again.
        """
        self._native.load(conversation._native, subject, id)

    def commit(self, conversation: Conversation) -> None:
        """Writes what a conversation has promoted, changed and forgotten since its last commit."""
        self._native.commit(conversation._native)

    def list(self, subject: str, query: str | None = None) -> builtins.list[Record]:
        """The live promoted items as `item` records: oldest first, or best match for `query`."""
        return decode(self._native.list(subject, query))

    def history(self, subject: str) -> builtins.list[Record]:
        """All of a subject's items, oldest first, with those that were replaced or put in doubt."""
        return decode(self._native.history(subject))

    def forget(self, subject: str, item: str) -> int:
        """Erases the item with this id and its earlier versions. Returns how many those were."""
        return self._native.forget(subject, item)

    def forget_all(self, subject: str) -> int:
        """Erases all of a subject's items. Returns how many they were."""
        return self._native.forget_all(subject)
