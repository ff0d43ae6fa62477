"""Sentences, close enough to hedgerow's own for training."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

NOT_PROSE = re.compile(
    r"^ *```.*?(?:^ *``` *$|\Z)|^<source>.*?(?:^</source>|\Z)|^ *>[^\n]*|(?<=\])\(http[^)\s]*\)",
    re.DOTALL | re.MULTILINE,
)
MARKER = r"(?:[-*+•]|\d{1,3}[.)]|#{1,6}) +"
BREAK = re.compile(
    rf"(?:\A|\n)\s*{MARKER}|\n\s*\n\s*?(?:{MARKER})?|(?<=[:|])[ *]*\n\s*(?:{MARKER})?"
    rf"|\n(?=\**[A-Z][\w *]{{0,23}}:)|  \n(?:{MARKER})?"
)
STOP = re.compile(r"[.!?…]+(?:[\"'”’)\]*_]|\[\d+\])*(?=\s+(\S))")
ABBREVIATION = re.compile(r"\b(?:dr|mrs?|ms|st|prof|vs?|e\.?g|i\.?e|u\.s)$", re.IGNORECASE)


def paragraphs(text: str) -> Iterator[Span]:
    start = 0
    blanked = NOT_PROSE.sub(lambda found: "\n" * len(found[0]), text)
    for found in BREAK.finditer(blanked):
        yield start, found.start()
        start = found.end()
    yield start, len(blanked.rstrip())


def sentences(text: str) -> list[Span]:
    spans = []
    for start, end in paragraphs(text):
        for stop in STOP.finditer(text, start, end):
            trails_off = stop[0] not in (".", "?", "!") and stop[0][-1] not in "?!"
            if trails_off and stop[1].islower():
                continue
            if stop[0] == "." and ABBREVIATION.search(text, max(stop.start() - 6, 0), stop.start()):
                continue
            spans.append((start, stop.end()))
            start = stop.start(1)
        spans.append((start, end))
    return [(start, end) for start, end in spans if text[start:end].strip()]


def prose(text: str) -> str:
    return " ".join(text[start:end].strip() for start, end in sentences(text))
