"""What one test returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dependence.null.scale import Null


@dataclass(frozen=True)
class Result:
    method: str
    statistic: float
    pvalue: float
    pvalue_source: str  # how the p-value was obtained, in plain words
    n: int
    params: Mapping[str, Any]
    null: Null | None = None  # for the methods whose null has exact moments
    details: Mapping[str, Any] = field(default_factory=dict)
