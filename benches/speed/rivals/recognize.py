"""Runs Presidio's pattern recognizers on each reply of a JSONL file, with no language model.

Usage: recognize.py REPLIES [--no-scan], where --no-scan does all but call the recognizers.
"""

import sys

import orjson
from presidio_analyzer import predefined_recognizers as known


def main() -> None:
    kinds = ["Email", "Phone", "CreditCard", "Iban", "UsSsn", "Ip"]
    recognizers = [getattr(known, f"{kind}Recognizer")() for kind in kinds]
    # It would fetch the list of public suffixes to check an address.
    recognizers[0].validate_result = lambda _: True
    found = 0
    with open(sys.argv[1], "rb") as lines:
        for line in lines:
            text = orjson.loads(line)["messages"][0]["content"]
            for recognizer in [] if "--no-scan" in sys.argv else recognizers:
                found += len(recognizer.analyze(text, recognizer.supported_entities, None))
    print(found)


if __name__ == "__main__":
    main()
