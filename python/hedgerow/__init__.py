"""A policy language for what an AI assistant may say, do and remember."""

from ._conversation import Conversation
from ._json import InputWarning, Record
from ._native import InputError, PolicyError, StoreError
from ._policy import Policy
from ._store import Store
from ._stream import Stream

__all__ = [
    "Conversation",
    "InputError",
    "InputWarning",
    "Policy",
    "PolicyError",
    "Record",
    "Store",
    "StoreError",
    "Stream",
]
