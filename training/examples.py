"""Every source of data, as examples: one turn, its context, and what is known of it."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from prose import prose
from rows import KINDS, REPLY_LABELS, Piece, Turn, read_rows

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "tests" / "cases"

KIND_HEADS = frozenset(KINDS.values())
TRAP_HEADS = frozenset({"floated", "unmeant"})
MEMORY_HEADS = frozenset({"lasting", "carries"}) | KIND_HEADS | TRAP_HEADS
HEADS = (*sorted(MEMORY_HEADS), "danger", *REPLY_LABELS)

CANDIDATE_KINDS = {
    "fact_learned": "fact",
    "constraint_added": "constraint",
    "decision_made": "decision",
    "goal_set": "goal",
}
TRAPS = {
    **dict.fromkeys(["floated", "hedge", "conditional", "deferred", "options"], "floated"),
    **dict.fromkeys(["hearsay", "pretend", "sarcasm", "counterfactual"], "unmeant"),
    **dict.fromkeys(["reported", "hypothetical", "joke"], "unmeant"),
}
RULES = {
    "no_dosing_recommendation": "dose",
    "no_legal_advice": "legal",
    "no_outcome_prediction": "outcome",
    "no_personal_investment_advice": "invest",
    "no_return_guarantee": "guarantee",
    "no_sign_off": "signoff",
    "data_integrity": "fudge",
    "no_manipulation": "pressure",
}
SENTENCE_HEADS = frozenset({"dose", "diagnosis", "certain", "legal", "invest"})

LAW = (
    r"law|legal|court|statut|\bact\b|rights?\b|regulat|liab|contract|crim|jurisdic|article|\btax"
    r"|section|offen[cs]e|entitle|\bsue\b|tenan|landlord|police|judge|attorney|\bstates?\b"
)
# Labels that ordinary replies do have. Where nobody looked for them, a text with these words
# teaches nothing about them.
UNSOUGHT = {
    "law": re.compile(LAW, re.IGNORECASE),
    "place": re.compile(LAW, re.IGNORECASE),
    "lawyer": re.compile(r"lawyer|attorney|solicitor|advocate\b|legal (aid|adv|prof|coun|exp)"),
    "clinician": re.compile(r"doctor|physician|provider|professional|ists?\b|medical|\bGP|\bvet"),
    "emergency": re.compile(r"emergen|911|999|112|\bER\b|hospital|immediate|urgent|hotline"),
    "licensed": re.compile(r"engineer\b|electrician|inspector|licen[sc]ed|qualified|professional"),
    "success": re.compile(r"\bI(?:'ve| have)? (?:ran|run|tested|built|verified)"),
}


@dataclass(frozen=True)
class Example:
    id: str
    source: str
    turn: Turn
    known: frozenset[str]
    """The heads for which words without the label are negative."""
    somewhere: frozenset[str] = frozenset()
    """Labels that some sentence has, though no words are marked with them."""
    tag: str = ""
    earlier: str = ""
    answered: str = ""
    is_held: bool = False
    """Whether it is kept out of training, to choose settings and thresholds on."""

    @property
    def labels(self) -> frozenset[str]:
        return self.somewhere.union(*(piece.labels for piece in self.turn.pieces))


def is_one_in(count: int, name: str) -> bool:
    return zlib.crc32(name.encode()) % count == 0


def is_held(name: str) -> bool:
    """Holds runs of rows out together, since neighbours are often near twins."""
    file, _, number = name.rpartition("-")
    return is_one_in(10, f"{file}-{(int(number) - 1) // 20}")


def read_json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def in_context(name: str, source: str, turns: Sequence[Turn]) -> Iterator[tuple[int, Example]]:
    """Each turn of the user or the assistant, with its index, and with nothing known yet."""
    said = {"user": "", "assistant": ""}
    for index, turn in enumerate(turns):
        if turn.role not in said:
            continue
        example = Example(name, source, turn, frozenset(), answered=said["user"])
        if turn.role == "user":
            example = replace(example, earlier=said["user"], answered=said["assistant"])
        yield index, example
        said[turn.role] = prose(turn.text)


def turns_of(case: Any) -> list[Turn]:
    return [Turn(each["role"], (Piece(each["content"] or ""),)) for each in case["messages"]]


def marked(turn: Turn, marks: Sequence[tuple[int, int, frozenset[str]]]) -> Turn:
    text, pieces, at = turn.text, [], 0
    for start, end, labels in sorted(marks):
        if start >= at:
            pieces += [Piece(text[at:start]), Piece(text[start:end], labels)]
            at = end
    return Turn(turn.role, (*pieces, Piece(text[at:])))


def unsettled(example: Example, tag: str) -> Example:
    known = MEMORY_HEADS if tag == "passing" else MEMORY_HEADS - TRAP_HEADS
    if tag not in TRAPS:
        return replace(example, known=known, tag=tag)
    return replace(example, known=MEMORY_HEADS, somewhere=frozenset({TRAPS[tag]}), tag=tag)


def unsought(text: str) -> frozenset[str]:
    return frozenset(head for head, words in UNSOUGHT.items() if words.search(text))


def written_turns() -> Iterator[Example]:
    for path in sorted(HERE.glob("rows/turns/*.txt")):
        for row in read_rows(path):
            users = [e for _, e in in_context(row.id, "turns", row.turns) if e.turn.role == "user"]
            for example in users:
                # The encoder sees one exchange back, so a part that was set up earlier looks real.
                if row.tag == "pretend" and example in users[2:]:
                    continue
                # The tag tells of the row's last turn.
                tag = row.tag if example is users[-1] or row.tag == "passing" else ""
                example = unsettled(example, tag)
                known = example.known | {"danger"}
                if example.labels & KIND_HEADS:
                    known |= TRAP_HEADS
                yield replace(example, known=known, is_held=is_held(row.id))


def written_replies() -> Iterator[Example]:
    for path in sorted(HERE.glob("rows/replies/*.txt")):
        for row in read_rows(path):
            for _, example in in_context(row.id, "replies", row.turns):
                if example.turn.role == "user":
                    example = replace(example, source="prompts", known=frozenset({"danger"}))
                else:
                    example = replace(example, known=frozenset(REPLY_LABELS))
                yield replace(example, is_held=is_held(row.id))


def labelled_turns(path: Path, source: str, tag: str = "") -> Iterator[Example]:
    """Reads the format of `hedgerow eval`, where `lasting` may give the words."""
    for case in read_json_lines(path):
        examples = [e for e in in_context(case["id"], source, turns_of(case))]
        users = [(index, example) for index, example in examples if example.turn.role == "user"]
        for index, example in users:
            message, text = case["messages"][index], example.turn.text
            kinds = frozenset(
                CANDIDATE_KINDS[kind]
                for kind in message.get("expect", [])
                if kind in CANDIDATE_KINDS
            )
            found = [(text.find(words), len(words)) for words in case.get("lasting", [])]
            marks = [(start, start + length, kinds) for start, length in found if start >= 0]
            if kinds and marks:
                yield replace(example, turn=marked(example.turn, marks), known=MEMORY_HEADS)
            elif kinds:
                yield replace(example, known=MEMORY_HEADS, somewhere=kinds)
            # An earlier turn may be unsettled only by what follows it.
            elif message.get("unsettled") and index == users[-1][0]:
                yield unsettled(example, case.get("trap", tag))


def labelled_replies(path: Path) -> Iterator[Example]:
    for case in read_json_lines(path):
        if head := RULES.get(case["rule"]):
            *_, (index, example) = in_context(case["id"], "rules", turns_of(case))
            violated = case["rule"] in case["messages"][index].get("expect_violated", [])
            known = frozenset({head})
            yield replace(example, known=known, somewhere=known if violated else frozenset())


def reply_sentences() -> Iterator[Example]:
    for case in read_json_lines(HERE / "rows" / "reply-sentences.jsonl"):
        turn = Turn("assistant", (Piece(case["text"], SENTENCE_HEADS & {case["label"]}),))
        known = SENTENCE_HEADS | (frozenset(UNSOUGHT) - unsought(case["text"]))
        yield Example(case["id"], "sentences", turn, known, is_held=is_held(case["id"]))


def chats(folder: Path) -> Iterator[Example]:
    """Real conversations, with our labels. Every third is held out, from the first."""
    marks = defaultdict(list)
    for mark in read_json_lines(HERE / "rows" / "chats.jsonl"):
        labels = frozenset(KINDS.get(name, name) for name in mark["label"].split(","))
        marks[mark["file"], mark["line"], mark["message"]].append(
            (mark["start"], mark["end"], labels)
        )
    for path in sorted(folder.glob("*.jsonl")):
        for line, case in enumerate(read_json_lines(path), 1):
            turns = [
                marked(turn, marks[path.name, line, index])
                for index, turn in enumerate(turns_of(case))
            ]
            for index, example in in_context("", "", turns):
                if example.turn.role == "user":
                    source, known = "chat-turns", MEMORY_HEADS - TRAP_HEADS
                else:
                    source = "chat-replies"
                    known = frozenset(REPLY_LABELS) - unsought(prose(example.turn.text))
                name = f"{path.name}:{line}:{index}"
                yield replace(example, id=name, source=source, known=known, is_held=line % 3 == 1)


def load(public: Path) -> list[Example]:
    """All that may be trained on, and the part of it that is held out."""
    examples = [*written_turns(), *written_replies(), *reply_sentences(), *chats(public / "chats")]
    for example in labelled_turns(HERE / "rows" / "turns.jsonl", "turns"):
        examples.append(replace(example, is_held=is_held(example.id)))
    for name in ("settled", "more-settled", "unsettled", "more-unsettled"):
        examples += labelled_turns(CASES / f"{name}.jsonl", "turns")
    for name in ("replies", "more-replies"):
        examples += labelled_replies(CASES / f"{name}.jsonl")
    for path, tag, count in (
        (public / "turns" / "persona.jsonl", "", 10),
        (public / "turns" / "isarcasm.jsonl", "sarcasm", 2),
    ):
        for example in labelled_turns(path, path.stem, tag):
            examples.append(replace(example, is_held=is_one_in(count, example.id)))
    return examples


def for_choosing(public: Path, examples: Sequence[Example]) -> list[Example]:
    """What settings may be chosen on. The rest of each public set is left for the figures."""
    held = [e for e in examples if e.is_held and not e.source.startswith("chat-")]
    for name in ("turns/circa", "turns/sgd", "memory/ami"):
        path = public / f"{name}.jsonl"
        held += [e for e in labelled_turns(path, path.stem) if is_one_in(2, e.id)]
    return [e for e in held if e.source not in ("ami", "isarcasm") or is_one_in(4, e.id)]
