"""Narrow or regroup a Dataset. Each step gives a new one, with a note on what it did."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from dependence.data.columns import typed_columns
from dependence.data.dataset import Dataset, Draft
from dependence.data.depth import value_kind
from dependence.data.matrices import position_of
from dependence.data.wording import counted, some
from dependence.errors import InputError

_TCGA_SAMPLE_TYPE = re.compile(r"TCGA[-._]\w\w[-._]\w{4}[-._]([012])\d", re.IGNORECASE)
# Sample type codes 01-09, 10-19 and 20-29.
_TCGA_GROUPS = {"0": "tumour", "1": "normal", "2": "control"}


def keep_samples(dataset: Dataset, samples: Iterable[str]) -> Dataset:
    return _subset(dataset, _among(dataset.samples.index, samples, "sample"))


def drop_samples(dataset: Dataset, samples: Iterable[str]) -> Dataset:
    return _subset(dataset, ~_among(dataset.samples.index, samples, "sample"))


def keep_groups(dataset: Dataset, column: str, groups: Iterable[object]) -> Dataset:
    """Keep the samples that are in the given groups, such as two of several."""
    return _subset(dataset, _among(_column(dataset, column), groups, f"{column} group"))


def one_against_rest(dataset: Dataset, column: str, group: object) -> Dataset:
    """Recode a column as the group and "rest". Samples with no group stay missing."""
    labels = _column(dataset, column)
    rest = "others" if group == "rest" else "rest"
    is_inside = _among(labels, [group], f"{column} group")
    recoded = pd.Series(np.where(is_inside, str(group), rest), labels.index).where(labels.notna())
    samples = dataset.samples.copy()
    samples[column] = recoded.astype(pd.CategoricalDtype([rest, str(group)]))
    return _noted(replace(dataset, samples=samples), f"Set {group} against the rest of {column}.")


def assign_groups(
    dataset: Dataset, groups: pd.Series | Mapping[str, str], column: str = "group"
) -> Dataset:
    """Add or replace a column from labels by sample ID. An empty label is missing."""
    labels = pd.Series(groups, dtype=object)
    _among(dataset.samples.index, labels.index, "sample")
    texts = labels.reindex(dataset.samples.index).astype("str").str.strip()
    draft = Draft(notes=[f"Assigned the column {column} by hand."])
    samples = dataset.samples.copy()
    samples[column] = typed_columns(texts.to_frame(column), draft)[column]
    return _noted(replace(dataset, samples=samples), *draft.notes)


def filter_weak(dataset: Dataset, *, minimum: float = 1.0, share: float = 0.1) -> Dataset:
    """Keep the features that reach ``minimum`` in at least ``share`` of the samples.

    For raw counts ``minimum`` is in counts per million. The groups play no part, so the filter
    does not bias the tests.
    """
    if not 0 <= share <= 1:
        raise InputError(f"The share of samples lies between 0 and 1, not at {share}.")
    values, bar, unit = dataset.matrix.to_numpy(), np.array(minimum), ""
    if value_kind(dataset.matrix) == "counts":
        bar, unit = minimum * np.maximum(np.nansum(values, axis=0), 1) / 1e6, " per million"
    needed = max(1, int(np.ceil(round(share * values.shape[1], 9))))
    is_kept = (values >= bar).sum(axis=1) >= needed
    rule = f"{minimum:g}{unit} in at least {counted(needed, 'sample')}"
    if not is_kept.any():
        raise InputError(f"No feature reaches {rule}. Lower the filter.")
    note = f"Kept the {is_kept.sum():,} of {len(values):,} features that reach {rule}."
    return _noted(replace(dataset, matrix=dataset.matrix[is_kept]), note)


def guess_groups(samples: Iterable[str]) -> pd.Series:
    """A group for each sample from its name, or all missing where the names suggest none."""
    names = list(samples)
    barcodes = [_TCGA_SAMPLE_TYPE.match(name) for name in names]
    if any(barcodes):
        return pd.Series([code and _TCGA_GROUPS[code[1]] for code in barcodes], names, dtype="str")

    stems = [re.sub(r"\.(sorted\.)?bam$", "", re.split(r"[/\\]", name)[-1]) for name in names]
    parts = [re.split(r"[\s_.-]+", stem) for stem in stems]
    candidates = [
        [
            re.sub(r"(?i)[\s_.-]*((?<![a-z])r(ep(licate)?)?[\s_.-]*)?\d+$", "", stem)
            for stem in stems
        ],
        *([own[at] if at < len(own) else "" for own in parts] for at in range(4)),
        [re.sub(r"[\d\W_]+", "", stem) for stem in stems],
    ]
    for labels in candidates:
        sizes = Counter(labels)
        is_named = all(re.search(r"[^\W\d]", label) for label in sizes)
        if is_named and 2 <= len(sizes) <= 12 and min(sizes.values()) >= 2:
            return pd.Series(labels, names, dtype="str")
    return pd.Series(None, names, dtype="str")


def _column(dataset: Dataset, name: str) -> pd.Series:
    return dataset.samples.iloc[:, position_of(name, list(dataset.samples), "The sample sheet")]


def _among(labels: pd.Index | pd.Series, wanted: Iterable[object], noun: str) -> np.ndarray:
    listed, known = [wanted] if isinstance(wanted, str) else list(wanted), set(labels)
    if unknown := [label for label in listed if label not in known]:
        raise InputError(f"There is no {noun} named {some(unknown)}.")
    return np.asarray(labels.isin(listed))


def _subset(dataset: Dataset, is_kept: np.ndarray) -> Dataset:
    if is_kept.all():
        return dataset
    if is_kept.sum() < 2:
        raise InputError("Keep at least two samples.")
    samples = dataset.samples[is_kept]
    for name in samples.select_dtypes("category"):
        samples[name] = samples[name].cat.remove_unused_categories()
    dropped = dataset.samples.index[~is_kept]
    narrowed = replace(dataset, matrix=dataset.matrix.loc[:, is_kept], samples=samples)
    return _noted(narrowed, f"Dropped {counted(len(dropped), 'sample')}: {some(dropped)}.")


def _noted(dataset: Dataset, *notes: str) -> Dataset:
    return replace(dataset, notes=(*dataset.notes, *notes))
