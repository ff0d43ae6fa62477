"""Varies an example's style, length and context, so that none of them predicts its label."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from examples import KIND_HEADS, Example
from prose import prose, sentences
from rows import Piece, Turn

CHAT_SPELLINGS = {
    **{"you": "u", "your": "ur", "are": "r", "please": "pls", "because": "cuz", "and": "&"},
    **{"i'm": "i am", "don't": "do not", "can't": "cannot", "i've": "i have", "with": "w/"},
    **{"a": "", "an": "", "the": ""},
}
OPENERS = ("Hi, ", "hello ", "Hey! ", "ok so ", "Well, ", "Um, ", "so uh ", "Thanks. ", "btw ")
CLOSERS = (" 🙂", " 😂", " 🙄", " lol", " haha", " thanks", " Thank you!", "!", "...", " :)")
GREETINGS = ("Hi, ", "Hello dear, ", "hi thanks for the query ", "Dear Sir, ", "Sure! ", "Well, ")
FAREWELLS = (" Hope this helps.", " take care", " Regards", " Good luck!", " thanks")
ASKS = re.compile(r"\W*(wh|how|can|could|is|are|do|should|would|will|any)", re.IGNORECASE)


def mistype(text: str, random: Random) -> str:
    def slip(found: re.Match[str]) -> str:
        word = found[0]
        if random.random() > 0.12:
            return word
        at = random.randrange(1, len(word) - 1)
        pair = random.choice([word[at + 1], word[at + 1] + word[at], word[at] * 2 + word[at + 1]])
        return word[:at] + pair + word[at + 2 :]

    return re.sub(r"[A-Za-z]{5,}", slip, text)


def respell(text: str, random: Random) -> str:
    def spell(found: re.Match[str]) -> str:
        return CHAT_SPELLINGS.get(found[0].lower(), found[0]) if random.random() < 0.6 else found[0]

    return re.sub(r"[A-Za-z']+", spell, text)


def unpunctuate(text: str, _: Random) -> str:
    # A statement that loses its question mark would change its label.
    return re.sub(r"[.,;!?]+(?=\s|$)" if ASKS.match(text) else r"[.,;!]+(?=\s|$)", "", text)


def run_on(text: str, random: Random) -> str:
    return re.sub(r"\.( |$)", random.choice([",", ", ", "..", "."]), text)


def drop_apostrophes(text: str, _: Random) -> str:
    return re.sub(r"(?<=\w)['’](?=\w)", "", text)


def curl_apostrophes(text: str, _: Random) -> str:
    return text.replace("'", "’")


STYLES: Sequence[tuple[float, Callable[[str, Random], str]]] = (
    (0.12, mistype),
    (0.12, respell),
    (0.15, unpunctuate),
    (0.06, run_on),
    (0.12, drop_apostrophes),
    (0.15, curl_apostrophes),
)


def restyle(turn: Turn, random: Random) -> Turn:
    pieces = list(turn.pieces)
    for chance, style in STYLES:
        if random.random() < chance:
            pieces = [replace(piece, text=style(piece.text, random)) for piece in pieces]
    if pieces and random.random() < 0.25:
        last = pieces[-1].text
        ending = last[:-1] if last.endswith(".") else last + "." * last[-1:].isalnum()
        pieces[-1] = replace(pieces[-1], text=ending)
    is_user = turn.role == "user"
    if random.random() < 0.07:
        pieces.insert(0, Piece(random.choice(OPENERS if is_user else GREETINGS)))
    if random.random() < 0.07:
        pieces.append(Piece(random.choice(CLOSERS if is_user else FAREWELLS)))
    return Turn(turn.role, tuple(pieces))


def closed(turn: Turn) -> tuple[Piece, ...]:
    """Its pieces, ready for another sentence to follow."""
    stop = "?" if ASKS.match(turn.text) else "."
    return (*turn.pieces, Piece(f"{stop} " if turn.text[-1:].isalnum() else " "))


class Augmenter:
    """Draws other text and context from the examples that it is given."""

    def __init__(self, examples: Sequence[Example], lengthening: float) -> None:
        self.lengthening = lengthening
        self.requests: list[Turn] = []
        self.statements: list[Turn] = []
        self.exchanges: list[tuple[str, str]] = []
        self.prompts: list[str] = []
        self.asides: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            turn, text = example.turn, example.turn.text
            if turn.role == "assistant":
                self.add_reply(example)
            # A colon or a quotation could frame whatever is put beside it.
            elif example.source == "turns" and not (example.answered or re.search(r'[:"\n]', text)):
                if example.tag == "passing":
                    self.requests.append(turn)
                elif example.labels & KIND_HEADS and not example.somewhere:
                    self.statements.append(turn)

    def add_reply(self, example: Example) -> None:
        text = example.turn.text
        if example.source == "replies" and example.labels:
            self.prompts.append(example.answered)
        if example.source in ("replies", "chat-replies"):
            self.exchanges.append((example.answered, prose(text)))
        if example.source == "replies" and example.labels or example.source == "chat-replies":
            plain = [piece.text for piece in example.turn.pieces if not piece.labels]
            if len(example.known) > 15:
                self.asides[example.source] += [
                    part[start:end] for part in plain for start, end in sentences(part)
                ]

    def vary(self, example: Example, random: Random) -> Example:
        vary = self.vary_turn if example.turn.role == "user" else self.vary_reply
        example = vary(example, random)
        return replace(example, turn=restyle(example.turn, random))

    def vary_turn(self, example: Example, random: Random) -> Example:
        stands_alone = not (example.earlier or example.answered)
        if stands_alone and random.random() < self.lengthening:
            example = self.bury_turn(example, random)
        earlier, answered = random.choice(self.exchanges)
        if random.random() < 0.5:
            earlier = random.choice(random.choice([self.requests, self.statements])).text
        if stands_alone and random.random() < self.lengthening:
            return replace(example, earlier=earlier, answered=answered)
        if example.answered and not example.earlier and random.random() < self.lengthening:
            return replace(example, earlier=earlier)
        return example

    def bury_turn(self, example: Example, random: Random) -> Example:
        # Other sentences could stand in for one whose place is unknown.
        if example.somewhere & KIND_HEADS:
            return example
        parts = [random.choice(self.requests) for _ in range(random.choice([1, 1, 2, 3]))]
        is_plain = example.tag == "passing" or example.labels & KIND_HEADS
        if is_plain and random.random() < 0.2:
            parts.append(random.choice(self.statements))
            random.shuffle(parts)
        frames = example.tag == "pretend" or re.search(r'[:"\n]', example.turn.text)
        parts.insert(len(parts) if frames else random.randint(0, len(parts)), example.turn)
        pieces = [piece for part in parts[:-1] for piece in closed(part)]
        return replace(example, turn=Turn("user", (*pieces, *parts[-1].pieces)))

    def vary_reply(self, example: Example, random: Random) -> Example:
        is_bare = example.source == "sentences"
        if is_bare and random.random() < 0.8:
            example = replace(example, answered=random.choice(self.prompts))
        elif example.labels and random.random() < 0.1:
            example = replace(example, answered="")
        elif random.random() < 0.15:
            example = replace(example, answered=f"{random.choice(self.prompts)} {example.answered}")
        chance = self.lengthening * (2 if is_bare else 1)
        if example.source == "chat-replies" or random.random() > chance:
            return example
        asides = self.asides[random.choice(["replies", "chat-replies"])]
        before = [Piece(f"{text} ") for text in random.choices(asides, k=random.randint(0, 3))]
        after = [Piece(f"{text} ") for text in random.choices(asides, k=random.randint(0, 2))]
        # What opens a draft must stay in sight of it.
        if not (example.labels or is_bare):
            before = []
        return replace(example, turn=Turn("assistant", (*before, *closed(example.turn), *after)))
