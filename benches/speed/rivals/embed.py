"""Embeds each reply of a JSONL file with ONNX Runtime, on one core and without padding.

Usage: embed.py REPLIES
"""

import sys

import numpy
import onnxruntime
import orjson
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

# The same weights as hedgerow's, as 32-bit floats.
MODEL = "Xenova/all-MiniLM-L6-v2"


def main() -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding = None
    encoder = tokenizer.compile()
    with open(sys.argv[1], "rb") as lines:
        for line in lines:
            ids = numpy.array([encoder.encode(orjson.loads(line)["messages"][0]["content"]).ids])
            inputs = {"attention_mask": numpy.ones_like(ids), "token_type_ids": 0 * ids}
            session.run(None, {"input_ids": ids, **inputs})[0].mean(axis=1)


if __name__ == "__main__":
    main()
