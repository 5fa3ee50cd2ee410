"""Read the files that biologists have, match their samples, and prepare the values."""

from dependence.data.dataset import Dataset, Options, column_type
from dependence.data.loading import load
from dependence.data.matching import Match, match_ids
from dependence.data.sources import Source, Upload

__all__ = ["Dataset", "Match", "Options", "Source", "Upload", "column_type", "load", "match_ids"]
