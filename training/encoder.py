"""MiniLM with a head for each label. What it learns is kept apart from the pretrained weights."""

import torch
from torch import Tensor
from torch.nn import functional

from examples import HEADS

LAYERS, WIDTH, ATTENTION_HEADS = 6, 384, 12
FROZEN = ("embeddings.word_embeddings.weight", "embeddings.position_embeddings.weight")


class Encoder:
    def __init__(self, base: dict[str, Tensor], dropout: float, device: str) -> None:
        self.dropout = dropout
        self.is_half = device == "cuda"
        self.base = {
            name: tensor.float().to(device)
            for name, tensor in base.items()
            if tensor.is_floating_point() and not name.startswith("pooler")
        }
        # Runs that start alike stay close enough for their weights to be averaged.
        same_start = torch.Generator().manual_seed(0)
        learned = {"head.weight": torch.randn(len(HEADS), WIDTH, generator=same_start) * 0.02}
        learned["head.bias"] = torch.full((len(HEADS),), -2.0)
        for name, tensor in self.base.items():
            if name not in FROZEN:
                learned[f"{name}.delta"] = torch.zeros(tensor.shape)
        self.learned = {name: tensor.to(device) for name, tensor in learned.items()}

    def resume(self, adapter: dict[str, Tensor]) -> None:
        """Goes on from an adapter file's tensors, whose matrices then keep their rank."""
        tensors = {name: tensor.float() for name, tensor in adapter.items()}
        self.learned = {
            "head.weight": torch.stack([tensors.pop(f"head.{head}.weight") for head in HEADS]),
            "head.bias": torch.cat([tensors.pop(f"head.{head}.bias") for head in HEADS]),
        } | tensors

    def compress(self, rank: int) -> dict[str, Tensor]:
        """Cuts each matrix's change down to `rank`, and returns the adapter file's tensors."""
        tensors: dict[str, Tensor] = {}
        for name, tensor in self.learned.items():
            change = tensor.detach()
            if name.startswith("encoder") and name.endswith(".delta") and change.dim() == 2:
                left, values, right = torch.linalg.svd(change, full_matrices=False)
                roots, matrix = values[:rank].sqrt(), name.removesuffix(".weight.delta")
                b, a = left[:, :rank] * roots, roots[:, None] * right[:rank]
                tensors |= {f"{matrix}.lora_a": a, f"{matrix}.lora_b": b}
                change.copy_(b @ a)
            else:
                tensors[name] = change
        tensors = {name: tensor.cpu().half().contiguous() for name, tensor in tensors.items()}
        weights, biases = tensors.pop("head.weight"), tensors.pop("head.bias")
        for index, head in enumerate(HEADS):
            tensors[f"head.{head}.weight"] = weights[index].clone()
            tensors[f"head.{head}.bias"] = biases[index : index + 1].clone()
        return tensors

    def tensor(self, name: str) -> Tensor:
        if (change := self.learned.get(f"{name}.delta")) is None:
            matrix = name.removesuffix(".weight")
            change = self.learned[f"{matrix}.lora_b"] @ self.learned[f"{matrix}.lora_a"]
        return self.base[name] + change

    def linear(self, name: str, states: Tensor) -> Tensor:
        return functional.linear(states, self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def norm(self, name: str, states: Tensor) -> Tensor:
        weight, bias = (self.tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return functional.layer_norm(states, (WIDTH,), weight, bias, 1e-12)

    def drop(self, states: Tensor) -> Tensor:
        return functional.dropout(states, self.dropout, training=torch.is_grad_enabled())

    def embed(self, tokens: Tensor) -> Tensor:
        return self.base[FROZEN[0]][tokens]

    def logits(self, words: Tensor, is_token: Tensor, context: Tensor) -> Tensor:
        """A logit for each token and head, from the words' embeddings."""
        length = words.shape[1]
        is_window = torch.arange(length, device=words.device) >= context[:, None]
        types = self.tensor("embeddings.token_type_embeddings.weight")
        states = words + self.base[FROZEN[1]][:length]
        states = states + torch.where(is_window[..., None], types[1], types[0])
        states = self.drop(self.norm("embeddings", states))
        for layer in (f"encoder.layer.{index}" for index in range(LAYERS)):
            query, key, value = (
                self.linear(f"{layer}.attention.self.{part}", states)
                .unflatten(-1, (ATTENTION_HEADS, -1))
                .transpose(1, 2)
                for part in ("query", "key", "value")
            )
            mask = is_token[:, None, None]
            mixed = functional.scaled_dot_product_attention(query, key, value, mask)
            mixed = self.linear(f"{layer}.attention.output.dense", mixed.transpose(1, 2).flatten(2))
            states = self.norm(f"{layer}.attention.output", states + self.drop(mixed))
            wide = functional.gelu(self.linear(f"{layer}.intermediate.dense", states))
            narrow = self.linear(f"{layer}.output.dense", wide)
            states = self.norm(f"{layer}.output", states + self.drop(narrow))
        return functional.linear(states, self.learned["head.weight"], self.learned["head.bias"])
