"""Read the files that biologists have, match their samples, and prepare the values."""

from dependence.data.dataset import ColumnType, Dataset, Options, Orientation, column_type
from dependence.data.depth import value_kind
from dependence.data.distances import read_distances
from dependence.data.editing import (
    assign_groups,
    drop_samples,
    filter_weak,
    guess_groups,
    keep_groups,
    keep_samples,
    one_against_rest,
)
from dependence.data.gene_sets import read_gene_sets, read_set_pvalues, read_snp_map
from dependence.data.loading import load
from dependence.data.matching import Match, match_ids
from dependence.data.overview import Components, pca, sample_quantiles
from dependence.data.recipe import Loaded, verified
from dependence.data.sources import MAX_BYTES, MAX_VALUES, Source, Upload
from dependence.data.transforms import TRANSFORMS, Transformed, transform

__all__ = [
    "MAX_BYTES",
    "MAX_VALUES",
    "TRANSFORMS",
    "ColumnType",
    "Components",
    "Dataset",
    "Loaded",
    "Match",
    "Options",
    "Orientation",
    "Source",
    "Transformed",
    "Upload",
    "assign_groups",
    "column_type",
    "drop_samples",
    "filter_weak",
    "guess_groups",
    "keep_groups",
    "keep_samples",
    "load",
    "match_ids",
    "one_against_rest",
    "pca",
    "read_distances",
    "read_gene_sets",
    "read_set_pvalues",
    "read_snp_map",
    "sample_quantiles",
    "transform",
    "value_kind",
    "verified",
]
