"""The JSON that crosses to the native module and back."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from typing import Any

from ._native import InputError

Record = dict[str, Any]
"""One record, as `hedgerow run --format jsonl` prints it."""


class InputWarning(UserWarning):
    """Some of the input was not understood, and so not judged. `record` has its place."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.record = record

    def __str__(self) -> str:
        file, line, count = (self.record[key] for key in ("file", "line", "count"))
        place = "" if file == "-" else f"{file}: " if line is None else f"{file}:{line}: "
        more = f" (and {count - 1} more like it)" if count > 1 else ""
        return f"{place}{self.record['message']}{more}"


def encode(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, default=_plain)
    except (TypeError, ValueError) as error:
        raise InputError(f"the input is not JSON: {error}") from error


def well_formed(text: str) -> str:
    """Replaces half of a surrogate pair, which `json.loads` allows and UTF-8 can't hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def decode(lines: bytes) -> list[Record]:
    records = [json.loads(line) for line in lines.splitlines()]
    while records and records[0].get("type") == "warning":
        warnings.warn(InputWarning(records.pop(0)), stacklevel=3)
    return records


def _plain(value: Any) -> object:
    """The SDKs' messages are pydantic models, and scores are often NumPy's."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it has a value of type {type(value).__name__}")
