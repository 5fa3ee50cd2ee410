"""What a method is: its description, its parameters, and how it is run."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dependence.compiled import Floats
from dependence.errors import InputError
from dependence.methods.batch import Batch, Kind
from dependence.null.sources import Pvalues, texts
from dependence.runner import Runner

# For the methods that hold n × n matrices, each of which takes 0.8 GB at this size.
MOST_SAMPLES_FOR_MATRICES = 10_000
FEWEST_SAMPLES = 4

ANY_TARGET: tuple[Kind, ...] = ("binary", "classes", "numeric")
ORDERED_TARGET: tuple[Kind, ...] = ("binary", "numeric")
TWO_GROUPS: tuple[Kind, ...] = ("binary",)

NO_STRATA = "cannot keep permutations within strata, so it gives no p-value here"
KIND_NAMES = {"binary": "two groups", "classes": "several groups", "numeric": "a number"}


class Outcome(NamedTuple):
    """One method's answer for each feature. Where it has none, `source` gives the reason."""

    statistic: Floats
    pvalue: Floats
    source: NDArray[np.object_]
    resolution: Floats

    @classmethod
    def of(cls, statistic: Floats, pvalues: Pvalues) -> "Outcome":
        return cls(statistic, *pvalues)

    @classmethod
    def blank(cls, count: int, reason: Any = "") -> "Outcome":
        nothing = np.full(count, np.nan)
        return cls(nothing, nothing.copy(), texts(count, reason), np.zeros(count))

    def fill(self, which: Any, answers: "Outcome") -> "Outcome":
        for mine, theirs in zip(self, answers, strict=True):
            mine[which] = theirs
        return self


class Test(Protocol):
    """A method with its parameters set."""

    def run(self, batch: Batch, runner: Runner) -> Outcome: ...


@dataclass(frozen=True)
class Parameter:
    name: str
    help: str
    default: float | None  # None: the method chooses
    low: float
    high: float
    whole: bool = True

    def checked(self, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        numeric = isinstance(value, Integral if self.whole else Real)
        if not numeric or isinstance(value, bool) or not self.low <= value <= self.high:
            kind = "a whole number" if self.whole else "a number"
            raise InputError(
                f"{self.name} must be {kind} from {self.low:,} to {self.high:,}, not {value!r}."
            )
        return int(value) if self.whole else float(value)


SEED = Parameter("seed", "Fixes every random draw, so a run can be repeated.", 0, 0, 2**63 - 1)
PERMUTATIONS = Parameter(
    "permutations",
    "Leave empty for an accurate p-value at any size. A number counts that many random "
    "permutations; 0 reads the Pearson III curve.",
    None,
    0,
    100_000_000,
)


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    description: str
    statistic: str  # what the statistic is called
    targets: tuple[Kind, ...]
    citation: str
    make: Callable[..., Test]
    parameters: tuple[Parameter, ...] = ()
    fewest_samples: int = FEWEST_SAMPLES
    most_samples: float = math.inf
    honours_strata: bool = False
    textbook: bool = False  # whether the p-value is the familiar approximation
    cost: float = 1.0  # rough time for a feature at n = 604, with BNNPT as 1
    growth: float = 1.1  # that time grows as this power of n
    permutes_each_feature: bool = False  # by plain permutations, which is slow and coarse

    @property
    def has_null_curve(self) -> bool:
        """Whether the null engine has its statistic's moments, and so can draw its null."""
        return PERMUTATIONS in self.parameters

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter's value: the given one, checked, or else its default."""
        names = [parameter.name for parameter in self.parameters]
        for name in given.keys() - names:
            known = f"Its parameters are {', '.join(names)}." if names else "It has none."
            raise InputError(f"{self.label} has no parameter called {name!r}. {known}")
        return {p.name: p.checked(given.get(p.name, p.default)) for p in self.parameters}

    def objection(self, kind: Kind, samples: int, stratified: bool = False) -> str | None:
        """Why this method does not fit such data, if it does not."""
        if stratified and not self.honours_strata:
            return f"{self.label} {NO_STRATA}."
        if kind not in self.targets:
            needs = " or ".join(KIND_NAMES[target] for target in self.targets)
            return f"{self.label} needs a target that is {needs}; this one is {KIND_NAMES[kind]}."
        if samples < self.fewest_samples:
            return f"{self.label} needs at least {self.fewest_samples} samples."
        return size_objection(self.label, samples, self.most_samples)


def size_objection(label: str, samples: int, most: float) -> str | None:
    if samples <= most:
        return None
    return (
        f"{label} works on a table of all pairs of samples, which for {samples:,} samples would "
        f"take {8 * samples**2 / 1e9:,.1f} GB. It accepts up to {most:,} samples: use a subset."
    )
