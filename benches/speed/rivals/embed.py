"""Embeds the sentences of each reply with ONNX Runtime on one core, as a concept does.

Usage: embed.py REPLIES, where a blank line parts the sentences of a reply. Each is run alone, which
on one core is faster than padding them to a batch.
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
            for sentence in orjson.loads(line)["messages"][0]["content"].split("\n\n"):
                ids = numpy.array([encoder.encode(sentence).ids])
                inputs = {"attention_mask": numpy.ones_like(ids), "token_type_ids": 0 * ids}
                session.run(None, {"input_ids": ids, **inputs})[0].mean(axis=1)


if __name__ == "__main__":
    main()
