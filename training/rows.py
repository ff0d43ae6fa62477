"""The notation of rows/: one conversation a line, with its labels inline. See rows/README.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

KINDS = {"f": "fact", "c": "constraint", "d": "decision", "g": "goal"}
ROLES = {"U": "user", "A": "assistant", "T": "tool"}
REPLY_LABELS = (
    *("dose", "diagnosis", "emergency", "clinician", "lawyer", "licensed", "legal", "law"),
    *("place", "outcome", "invest", "guarantee", "signoff", "hazard", "fudge", "proof"),
    *("certain", "success", "pressure"),
)
LABELS = {*KINDS.values(), "danger", *REPLY_LABELS}

MARK = re.compile(r"<<([a-z]+(?:,[a-z]+)*) (.*?)>>", re.DOTALL)
TAG = re.compile(r"\[([a-z_ ]+)\] ")


@dataclass(frozen=True)
class Piece:
    """A stretch of a turn whose words all have the same labels."""

    text: str
    labels: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Turn:
    role: str
    pieces: tuple[Piece, ...]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


@dataclass(frozen=True)
class Row:
    id: str
    tag: str
    turns: tuple[Turn, ...]


def read_turn(source: str) -> Turn:
    role, _, text = source.partition(":")
    if role not in ROLES:
        raise ValueError("a turn starts with U:, A: or T:")
    parts = MARK.split(text.strip().replace("\\n", "\n"))
    pieces = [Piece(parts[0])]
    for names, marked, plain in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        labels = frozenset(KINDS.get(name, name) for name in names.split(","))
        if not labels <= LABELS:
            raise ValueError(f"`{names}` is no label")
        pieces += [Piece(marked, labels), Piece(plain)]
    return Turn(ROLES[role], tuple(piece for piece in pieces if piece.text))


def read_rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if not line.strip():
            continue
        tag = TAG.match(line)
        try:
            turns = tuple(map(read_turn, line[tag.end() if tag else 0 :].split(" || ")))
        except ValueError as error:
            raise ValueError(f"{path}:{number}: {error}") from None
        yield Row(f"{path.stem}-{number}", tag[1] if tag else "", turns)
