"""A policy language for what an AI assistant may say, and what it may remember."""

from ._conversation import Conversation
from ._json import InputWarning, Record
from ._native import InputError, PolicyError
from ._policy import Policy
from ._stream import Stream

__all__ = [
    "Conversation",
    "InputError",
    "InputWarning",
    "Policy",
    "PolicyError",
    "Record",
    "Stream",
]
