"""Downloads SmolLM2-135M-Instruct, and writes it as the GGUF file that llama-server reads.

pip install gguf huggingface_hub && python tests/checks/small_model.py OUT.gguf
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def download(name: str) -> bytes:
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def read_weights(safetensors: bytes) -> dict[str, Any]:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    start = 8 + int.from_bytes(safetensors[:8], "little")
    weights = {}
    for name, entry in json.loads(safetensors[8:start]).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16", entry
            begin, end = entry["data_offsets"]
            halves = np.frombuffer(safetensors[start + begin : start + end], "<u2")
            weights[name] = (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])
    return weights


def interleave_rotary_pairs(weight: Any, heads: int) -> Any:
    """Transformers rotates each head's two halves together, and llama.cpp its adjacent rows."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def add_tokenizer(writer: Any, config: dict[str, Any]) -> None:
    tokenizer = json.loads(download("tokenizer.json"))
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    types = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([types.CONTROL if t in special else types.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(download("tokenizer_config.json"))["chat_template"])


def convert(out: str) -> None:
    config = json.loads(download("config.json"))
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_tokenizer(writer, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in read_weights(download("model.safetensors")).items():
        if ".q_proj." in name:
            weight = interleave_rotary_pairs(weight, config["num_attention_heads"])
        if ".k_proj." in name:
            weight = interleave_rotary_pairs(weight, config["num_key_value_heads"])
        stored = gguf.GGMLQuantizationType["Q8_0" if weight.ndim == 2 else "F32"]
        name = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(name, gguf.quantize(weight, stored), raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1])
