"""What a candidate is held to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypedDict

from fidelity.options import Options, as_options


class Settings(TypedDict, total=False):
    """The keywords of every function that takes a policy."""

    allow: Sequence[Mapping[str, Any]]
    expect: Sequence[Mapping[str, Any]]
    min_score: float | None
    min_retention: float | None
    max_deletion: float | None
    max_corruption: float | None
    max_addition: float | None
    validators: Sequence[Any]
    options: Options | Mapping[str, Any] | None
    policy: str | PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Policy:
    domain: str | None
    options: Options
    settings: Settings


def make_policy(domain: str | None, settings: Settings) -> Policy:
    return Policy(domain, as_options(settings.get("options")), settings)
