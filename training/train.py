"""Trains the adapter of std.meaning, on a GPU if there is one.

Usage: train.py PUBLIC OUT [OPTIONS]

PUBLIC holds chats/, memory/ami.jsonl and turns/{persona,isarcasm,circa,sgd}.jsonl. OUT gets
adapter.safetensors, and scores.jsonl with each held-out sentence's scores, which report.py reads.
"""

import argparse
import json
import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, fields
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from random import Random

import numpy as np
import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from augment import Augmenter
from encoder import Encoder
from examples import HEADS, Example, for_choosing, load
from windows import UNKNOWN, Window, lay_out, pad

BASE = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
MASK = 103
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

# How often an example of a source is seen in an epoch, where that is not once.
MIX = {"prompts": 0.25, "persona": 0.8, "replies": 1.5, "chat-turns": 1.5}

Arrays = dict[str, np.ndarray]
Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Settings:
    rank: int = 88
    rate: float = 3e-4
    epochs: int = 6
    batch: int = 128
    dropout: float = 0.1
    smoothing: float = 0.02
    perturbation: float = 0.0
    """The norm of the adversarial change to each window's embeddings."""
    masking: float = 0.0
    """The share of tokens that are hidden."""
    swapping: float = 0.2
    """The share of tokens that are changed before the teachers are asked."""
    averaging: float = 0.998
    lengthening: float = 0.3
    """The chance of more text round an example, and that of a context from elsewhere."""
    share: float = 1.0
    """The part of the data to use in an epoch."""
    stressed: str = ""
    """A pattern for the ids of rows that are seen once an epoch, whatever the share."""
    keeping: float = 0.35
    """The weight of a resumed adapter in the result, which guards against forgetting."""
    seed: int = 0


def read_tokenizer(base: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def make_epoch(examples: list[Example], base: Path, settings: Settings, epoch: int) -> list[Arrays]:
    random = Random(f"{settings.seed}-{epoch}")
    augmenter, tokenizer = Augmenter(examples, settings.lengthening), read_tokenizer(base)
    windows: list[Window] = []
    for example in examples:
        times = 1.5 if "danger" in example.labels else MIX.get(example.source, 1.0)
        is_stressed = settings.stressed and re.match(settings.stressed, example.id)
        for _ in range(int(times * (1 if is_stressed else settings.share) + random.random())):
            windows += lay_out(augmenter.vary(example, random), 0, tokenizer)
    # Roughly by length, to spare padding and yet mix the sources.
    windows.sort(key=lambda window: len(window.tokens) * random.uniform(0.5, 1.5))
    batches = [
        pad(windows[at : at + settings.batch]) for at in range(0, len(windows), settings.batch)
    ]
    random.shuffle(batches)
    return batches


def to_device(arrays: Arrays) -> Batch:
    return {name: torch.from_numpy(array).to(DEVICE) for name, array in arrays.items()}


def read(encoder: Encoder, batch: Batch, words: Tensor) -> tuple[Tensor, Tensor]:
    """The logits of each token, and their means over each segment."""
    with torch.autocast(DEVICE, torch.bfloat16, encoder.is_half):
        logits = encoder.logits(words, batch["tokens"] != 0, batch["context"]).float()
    places = torch.arange(logits.shape[1], device=DEVICE)
    inside = ((batch["bounds"][..., :1] <= places) & (places < batch["bounds"][..., 1:])).float()
    return logits, inside @ logits / inside.sum(-1, keepdim=True).clamp(min=1)


def loss_of(encoder: Encoder, batch: Batch, words: Tensor, smoothing: float) -> Tensor:
    def errors(logits: Tensor, targets: Tensor) -> Tensor:
        # Most labels are rare, so a negative target is smoothed far less.
        soft = torch.where(targets == 1, 1 - smoothing, smoothing / 20)
        losses = functional.binary_cross_entropy_with_logits(logits, soft, reduction="none")
        return losses * (targets != UNKNOWN)

    tokens, segments = read(encoder, batch, words)
    is_padding = (batch["bounds"][..., 1] == 0)[..., None]
    greatest = segments.masked_fill(is_padding, -30).amax(1)
    weights = torch.tensor([2.0 if head == "lasting" else 1.0 for head in HEADS], device=DEVICE)
    by_head = errors(segments, batch["targets"]).sum(1) + errors(greatest, batch["somewhere"])
    carried = errors(tokens[..., HEADS.index("carries")], batch["carries"]).sum(1)
    carried = carried / (batch["carries"] != UNKNOWN).sum(1).clamp(min=1)
    return (by_head @ weights + 2 * carried).mean()


def corrupt(tokens: Tensor, others: Tensor, share: float) -> Tensor:
    """Puts `others` in the place of some words."""
    is_chosen = torch.rand(tokens.shape, device=DEVICE) < share
    return torch.where(is_chosen & (tokens > MASK) & (others >= MASK), others, tokens)


def disagreement(
    student: Encoder, teachers: Sequence[Encoder], batch: Batch, share: float
) -> Tensor:
    """Teachers know the rows by heart, so they are asked about rows with other words swapped in."""
    tokens = corrupt(batch["tokens"], batch["tokens"].roll(1, 0), share)
    words = student.embed(tokens)
    with torch.no_grad():
        taught = torch.stack([read(teacher, batch, words)[1] for teacher in teachers]).mean(0)
    learned = read(student, batch, words)[1]
    losses = functional.binary_cross_entropy_with_logits(
        learned / 2, (taught / 2).sigmoid(), reduction="none"
    )
    return 4 * (losses * (batch["targets"] != UNKNOWN)).sum((1, 2)).mean()


def fit(
    encoder: Encoder, teachers: Sequence[Encoder], batches: Sequence[Arrays], settings: Settings
) -> None:
    """Leaves the encoder with a moving average of the weights that it went through."""
    parameters = [tensor.requires_grad_() for tensor in encoder.learned.values()]
    # The heads come first. They start from nothing, so they learn faster.
    groups = [{"params": parameters[:2], "lr": 10 * settings.rate}, {"params": parameters[2:]}]
    optimizer = torch.optim.AdamW(groups, settings.rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(16 * (step + 1) / len(batches), 1 - step / len(batches))
    )
    averages = [parameter.detach().clone() for parameter in parameters]
    for step, batch in enumerate(map(to_device, batches)):
        masked = corrupt(batch["tokens"], torch.full_like(batch["tokens"], MASK), settings.masking)
        words = encoder.embed(masked).requires_grad_()
        loss = loss_of(encoder, batch, words, settings.smoothing)
        torch.autograd.backward(loss)
        if settings.perturbation and words.grad is not None:
            worst = functional.normalize(words.grad.flatten(1)).view_as(words)
            perturbed = words.detach() + settings.perturbation * worst
            torch.autograd.backward(loss_of(encoder, batch, perturbed, settings.smoothing))
        if teachers:
            torch.autograd.backward(disagreement(encoder, teachers, batch, settings.swapping))
            # The student learns to do without what the adapter has no room for.
            if step % (len(batches) // 5 + 1) == 0:
                encoder.compress(settings.rank)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        with torch.no_grad():
            torch._foreach_lerp_(averages, parameters, max(1 - settings.averaging, 9 / (step + 10)))
        if step % 50 == 0:
            print(f"step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)
    encoder.learned = dict(zip(encoder.learned, averages, strict=True))


def score(encoder: Encoder, examples: Sequence[Example], base: Path) -> Iterator[str]:
    """A line of JSON for each example, with the scores over 0.02 of each of its sentences."""
    tokenizer = read_tokenizer(base)
    windows = [w for number, e in enumerate(examples) for w in lay_out(e, number, tokenizer)]
    windows.sort(key=lambda window: len(window.tokens))
    scored: list[list[object]] = [[] for _ in examples]
    for at in range(0, len(windows), 128):
        part = windows[at : at + 128]
        batch = to_device(pad(part))
        scores = read(encoder, batch, encoder.embed(batch["tokens"]))[1].sigmoid().tolist()
        for window, rows in zip(part, scores, strict=True):
            for segment, row in zip(window.segments, rows, strict=False):
                heads = {h: round(s, 3) for h, s in zip(HEADS, row, strict=True) if s > 0.02}
                targets = {h: t for h, t in zip(HEADS, segment.targets, strict=True) if t}
                start, end = segment.characters
                text = examples[window.example].turn.text[start:end]
                scored[window.example].append(
                    {"start": start, "text": text, "scores": heads, "targets": targets}
                )
    for example, sentences in zip(examples, scored, strict=True):
        known = {"id": example.id, "source": example.source, "tag": example.tag}
        context = {"labels": sorted(example.labels), "answered": example.answered[-120:]}
        yield json.dumps(known | context | {"sentences": sentences}) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains the adapter of std.meaning.")
    parser.add_argument("public", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--base", type=Path, help="the pretrained model, if not to be downloaded")
    parser.add_argument("--half", action="store_true", help="for a processor that has bfloat16")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--teachers", type=Path, nargs="+", default=[], help="earlier runs' OUT")
    start.add_argument("--resume", type=Path, help="an adapter to go on from")
    for field in fields(Settings):
        parser.add_argument(f"--{field.name}", type=type(field.default), default=field.default)
    arguments = parser.parse_args()
    settings = Settings(
        **{field.name: getattr(arguments, field.name) for field in fields(Settings)}
    )
    files = ["model.safetensors", "tokenizer.json"]
    base = arguments.base or Path(snapshot_download(BASE, revision=REVISION, allow_patterns=files))

    examples = load(arguments.public)
    training = [example for example in examples if not example.is_held]
    with Pool(min(settings.epochs, 4)) as pool:
        epochs = pool.map(partial(make_epoch, training, base, settings), range(settings.epochs))
    torch.manual_seed(settings.seed)
    encoder = Encoder(load_file(base / files[0]), settings.dropout, DEVICE)
    encoder.is_half |= arguments.half
    if arguments.resume:
        encoder.resume(load_file(arguments.resume, DEVICE))
    teachers = [copy(encoder) for _ in arguments.teachers]
    for teacher, folder in zip(teachers, arguments.teachers, strict=True):
        teacher.learned = load_file(folder / "tuned.safetensors", DEVICE)
    if teachers:
        for name in encoder.learned:
            encoder.learned[name] = torch.stack([each.learned[name] for each in teachers]).mean(0)
    first = {name: tensor.clone() for name, tensor in encoder.learned.items()}
    fit(encoder, teachers, [batch for epoch in epochs for batch in epoch], settings)
    if arguments.resume:
        for name, tensor in encoder.learned.items():
            tensor.lerp_(first[name], settings.keeping)

    arguments.out.mkdir(parents=True, exist_ok=True)
    save_file(encoder.learned, arguments.out / "tuned.safetensors")
    save_file(encoder.compress(settings.rank), arguments.out / "adapter.safetensors")
    held = for_choosing(arguments.public, examples)
    with torch.no_grad(), (arguments.out / "scores.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(score(encoder, held, base))


if __name__ == "__main__":
    main()
