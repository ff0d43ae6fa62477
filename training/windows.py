"""Lays examples out as the encoder reads them, with a target for each head.

The layout must agree with src/meaning/: `[CLS] earlier [SEP] answered [SEP] window [SEP]`.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np
from tokenizers import Tokenizer

from examples import HEADS, KIND_HEADS, TRAP_HEADS, Example
from prose import Span, sentences

CLS, SEP = 101, 102
WINDOW, EARLIER, ANSWERED, PROMPT_EDGE = 160, 32, 48, 32
UNKNOWN = -1


@dataclass(frozen=True)
class Segment:
    """A sentence, by its tokens in the window and its characters in the turn."""

    tokens: Span
    characters: Span
    targets: tuple[int, ...]


@dataclass(frozen=True)
class Window:
    example: int
    tokens: list[int]
    context: int
    segments: list[Segment]
    carries: list[int]
    """A target for each token after the context."""
    somewhere: tuple[int, ...]
    """A target for the greatest of the segments' scores."""


@cache
def target_row(positive: frozenset[str], known: frozenset[str]) -> tuple[int, ...]:
    return tuple(1 if head in positive else 0 if head in known else UNKNOWN for head in HEADS)


def with_lasting(labels: frozenset[str]) -> frozenset[str]:
    return labels | {"lasting"} if labels & KIND_HEADS else labels


def sentence_targets(example: Example, labels: frozenset[str]) -> tuple[int, ...]:
    known = example.known - with_lasting(example.somewhere) - {"carries"}
    # A kind is asked only of what is lasting.
    if not labels & KIND_HEADS:
        known -= KIND_HEADS
        if example.labels & KIND_HEADS:
            known -= TRAP_HEADS
    return target_row(with_lasting(labels), known)


def cut(spans: Sequence[Span]) -> Iterator[list[tuple[int, Span]]]:
    """Groups whole sentences, by their tokens, into windows. A longer one is cut."""
    group: list[tuple[int, Span]] = []
    size = 0
    for index, (first, last) in enumerate(spans):
        for start in range(first, last, WINDOW):
            end = min(start + WINDOW, last)
            if size + end - start > WINDOW:
                yield group
                group, size = [], 0
            group.append((index, (start, end)))
            size += end - start
    if group:
        yield group


def lay_out(example: Example, number: int, tokenizer: Tokenizer) -> Iterator[Window]:
    def tokens_of(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False).ids) if text else []

    if example.turn.role == "user":
        earlier = tokens_of(example.earlier[:400])[:EARLIER]
        answered = tokens_of(example.answered[-600:])[-ANSWERED:]
    else:
        earlier, answered = tokens_of("assistant"), tokens_of(example.answered)
        answered[PROMPT_EDGE : max(len(answered) - PROMPT_EDGE, PROMPT_EDGE)] = []
    context = [CLS, *earlier, SEP, *answered, SEP]

    text, pieces = example.turn.text, example.turn.pieces
    encoding = tokenizer.encode(text, add_special_tokens=False)
    ids, starts = encoding.ids, [start for start, _ in encoding.offsets]
    labels: list[frozenset[str]] = []
    for piece, end in zip(pieces, accumulate(len(piece.text) for piece in pieces), strict=True):
        labels += [piece.labels] * (bisect_left(starts, end) - len(labels))
    spans = sentences(text)
    groups = list(cut([(bisect_left(starts, a), bisect_left(starts, b)) for a, b in spans]))
    somewhere = with_lasting(example.somewhere) if len(groups) == 1 else frozenset()
    marks_carriers = "carries" in example.known and not example.somewhere & KIND_HEADS

    for group in groups:
        tokens, segments, carries = list(context), [], []
        for index, (start, end) in group:
            targets = sentence_targets(example, frozenset[str]().union(*labels[start:end]))
            segments.append(
                Segment((len(tokens), len(tokens) + end - start), spans[index], targets)
            )
            tokens += ids[start:end]
            carried = [int(bool(each & KIND_HEADS)) for each in labels[start:end]]
            carries += carried if marks_carriers and any(carried) else [UNKNOWN] * len(carried)
        kinds = KIND_HEADS if somewhere & KIND_HEADS else frozenset()
        row = target_row(somewhere, kinds)
        yield Window(number, [*tokens, SEP], len(context), segments, carries, row)


def pad(windows: Sequence[Window]) -> dict[str, np.ndarray]:
    count, length = len(windows), max(len(window.tokens) for window in windows)
    length += -length % 16
    width = max(len(window.segments) for window in windows)
    tokens = np.zeros((count, length), np.int32)
    carries = np.full((count, length), UNKNOWN, np.int8)
    bounds = np.zeros((count, width, 2), np.int16)
    targets = np.full((count, width, len(HEADS)), UNKNOWN, np.int8)
    for row, window in enumerate(windows):
        tokens[row, : len(window.tokens)] = window.tokens
        carries[row, window.context : len(window.tokens) - 1] = window.carries
        bounds[row, : len(window.segments)] = [segment.tokens for segment in window.segments]
        targets[row, : len(window.segments)] = [segment.targets for segment in window.segments]
    return {
        "tokens": tokens,
        "context": np.array([window.context for window in windows]),
        "bounds": bounds,
        "targets": targets,
        "carries": carries,
        "somewhere": np.array([window.somewhere for window in windows], np.int8),
    }
