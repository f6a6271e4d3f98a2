"""The [second_reader] table of remeasure.toml, and the key that goes with it."""

import os
import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from tasks.project.addresses import is_loopback, private_address
from tasks.project.problems import InputError
from tasks.project.validation import Schema, Text

ENDPOINT_VARIABLE = "REMEASURE_READER_ENDPOINT"
KEY_VARIABLE = "REMEASURE_READER_KEY"


def _base_address(typed: str) -> str:
    """Servers' manuals often give the address of the whole route."""
    return typed.strip().rstrip("/").removesuffix("/chat/completions")


def _endpoint(typed: str) -> str:
    if re.search(r"[@?#\\]", typed):
        raise ValueError(f"Give the API's address alone. The key comes from {KEY_VARIABLE}.")
    return _base_address(private_address(typed))


def _model_name(typed: str) -> str:
    if len(typed) > 200 or not typed.isprintable():
        raise ValueError("Give the model's name as the endpoint knows it, on one line.")
    return typed


class SecondReaderSettings(Schema):
    """The language model that proposes findings. Without an endpoint, none is asked."""

    endpoint: Annotated[Text, AfterValidator(_endpoint)] | None = None
    model: Annotated[Text, AfterValidator(_model_name)] | None = None
    tokens_per_night: int = Field(200_000, ge=0)
    """Of prompts and replies together."""
    minutes_per_night: float = Field(20, gt=0, le=1440)
    reply_tokens: int = Field(1500, ge=16, le=100_000)
    passage_characters: int = Field(8000, ge=1000, le=400_000)
    """How much of a paper one request holds."""
    temperature: float | None = Field(None, ge=0, le=2)
    """Omitted: the endpoint's own, since some models accept no other."""

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.endpoint) != bool(self.model):
            raise ValueError("Give both `endpoint` and `model`. Neither has a default.")
        return self


def key_for(endpoint: str) -> str | None:
    """The user's key, if it is meant for this endpoint. Raises InputError if nothing may be sent.

    remeasure.toml may have come with a clone, so only the user's own environment can allow an
    address on another machine, or say where the key belongs.
    """
    if _base_address(os.environ.get(ENDPOINT_VARIABLE, "")) != endpoint:
        if is_loopback(endpoint):
            return None
        raise InputError(
            f"remeasure.toml would send notes and papers to {endpoint}. To allow that, set "
            f"{ENDPOINT_VARIABLE} to the same address, and {KEY_VARIABLE} to its key."
        )
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise InputError(
            f"{KEY_VARIABLE} has a character that is not valid in an API key. Set it again."
        )
    return key or None
