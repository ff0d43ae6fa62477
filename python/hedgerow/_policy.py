"""Loading a policy, and running it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from . import _native
from ._conversation import Conversation
from ._json import Record, decode, encode

# Records need an id. The command calls the first conversation of its standard input this too.
_UNNAMED = "-"
_UNNAMED_ID = f"{_UNNAMED}#1"


class Policy:
    """A loaded policy. It is immutable, so share one between threads. It pickles."""

    def __init__(self, pack: _native.Pack, json: str | None = None) -> None:
        self._pack = pack
        self._json = json

    @classmethod
    def load(cls, policy: str | os.PathLike[str] = "std.general") -> Policy:
        """Loads `std.NAME`, a `.policy` file, a built pack or a CORE ethics pack.

        Raises `PolicyError` with the rendered diagnostics, or `OSError` if there is no such file.
        """
        path = Path(policy)
        if isinstance(policy, str) and policy.startswith("std.") and not path.exists():
            return cls(_native.Pack.builtin(policy))
        contents = path.read_bytes()
        is_json = contents.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")
        if path.suffix == ".policy" or not (is_json or path.suffix == ".json"):
            return cls(_native.Pack.compile_file(path))
        try:
            loaded = cls.from_json(contents.decode())
        except (_native.PolicyError, UnicodeDecodeError) as error:
            placed = _native.PolicyError(f"{path}: {error}")
            placed.kind = getattr(error, "kind", placed.kind)
            raise placed from None
        for warning in loaded._pack.warnings():
            warnings.warn(f"{path}: {warning}", stacklevel=2)
        return loaded

    @classmethod
    def compile(cls, source: str) -> Policy:
        """Compiles the text of a policy, which may import `std` modules but no files."""
        return cls(_native.Pack.compile(source))

    @classmethod
    def from_json(cls, json: str) -> Policy:
        """Loads the text of a built pack or a CORE ethics pack."""
        return cls(_native.Pack.from_json(json), json)

    @property
    def name(self) -> str:
        """The name in its `pack` declaration."""
        return self._pack.name()

    @property
    def version(self) -> str:
        """The version in its `pack` declaration."""
        return self._pack.version()

    @property
    def digest(self) -> str:
        """The SHA-256 of its pack. It changes whenever the policy does."""
        return self._pack.digest()

    def to_json(self) -> str:
        """The pack, for `from_json`."""
        return self._json or self._pack.to_json()

    def run(
        self,
        messages: Iterable[object] | Mapping[str, Any],
        *,
        id: str | None = None,
        signals: Mapping[str, object] | None = None,
    ) -> list[Record]:
        """The records of one conversation, as `hedgerow run --format jsonl` prints them.

        It takes the messages, or a whole conversation in any JSON shape that the command reads.
        Raises `InputError` if any message can't be read or judged.
        """
        if isinstance(messages, (str, bytes)):
            raise TypeError("`run` takes messages; `run_log` reads a file or its contents")
        whole: dict[str, Any]
        whole = dict(messages) if isinstance(messages, Mapping) else {"messages": list(messages)}
        if id is not None:
            whole["id"] = id
        if signals is not None:
            whole["signals"] = {**signals, **(whole.get("signals") or {})}
        return decode(self._pack.run(_UNNAMED, encode(whole)))

    def run_log(
        self,
        path: str | os.PathLike[str],
        contents: bytes | None = None,
        *,
        encoding: str | None = None,
    ) -> Iterator[Record]:
        """Streams the records of a log in any format, without the closing `summary`.

        With `contents`, it reads those, and `path` is only their name. Whatever can't be read or
        judged is an `error` record, and text that was not understood is an `InputWarning`.
        `encoding` is as `--encoding`.
        """
        log = self._pack.log(path, None if contents is None else bytes(contents), encoding)
        while (lines := log.next_lines()) is not None:
            yield from decode(lines)

    def conversation(
        self, *, id: str = _UNNAMED_ID, signals: Mapping[str, object] | None = None
    ) -> Conversation:
        """Starts a conversation, whose records will carry `id`."""
        conversation = Conversation(self._pack.conversation(), id)
        for name, value in (signals or {}).items():
            conversation.set_signal(name, value)
        return conversation

    def resume(self, saved: str, *, id: str = _UNNAMED_ID) -> Conversation:
        """Carries on from `Conversation.save`, even if another policy saved it."""
        return Conversation(self._pack.resume(saved), id)

    def __reduce__(self) -> tuple[Callable[[str], Policy], tuple[str]]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<hedgerow.Policy {self.name} {self.version}>"
