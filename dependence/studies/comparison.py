"""Compare the methods of one analysis, after Tables 3 and 4 of the BNNPT and knnAUC papers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dependence.data.wording import counted, listed, pvalue_text
from dependence.methods.table import METHODS
from dependence.studies.analysis import Analysis
from dependence.studies.patterns import sentence


@dataclass(frozen=True, eq=False)
class MethodComparison:
    analysis: Analysis

    @cached_property
    def undecided(self) -> pd.DataFrame:
        screen, threshold = self.analysis.screen, self.analysis.threshold
        found = {name: screen.undecided(name, threshold) for name in screen.runs}
        return pd.DataFrame(found, screen.features)

    @cached_property
    def decisive(self) -> list[str]:
        """The methods that gave a verdict on every feature. The rest say nothing by missing one."""
        runs = self.analysis.screen.runs.items()
        whole = (name for name, run in runs if run.is_complete and not self._lacks_samples(name))
        return [name for name in whole if not self.undecided[name].any()]

    def _lacks_samples(self, method: str) -> bool:
        cutoff = self.analysis.threshold.cutoff(self.analysis.screen.runs[method].family)
        return not METHODS[method].textbook and self.analysis.prepared.least_pvalue > cutoff

    @cached_property
    def lead(self) -> str:
        """The method that orders the table: the first nonlinear one, if there is one."""
        runs = self.analysis.screen.runs
        return min(runs, key=lambda name: (name not in self.decisive, METHODS[name].textbook))

    @cached_property
    def baseline(self) -> str:
        """The method to set against the lead: Pearson, if it is there."""
        runs = self.analysis.screen.runs
        return min(
            runs, key=lambda name: (name == self.lead, name != "pearson", name not in self.decisive)
        )

    @cached_property
    def order(self) -> pd.Index:
        """The features, with the strongest evidence first."""
        table = self.analysis.screen.table
        return table.sort_values(
            [f"{name}_p" for name in (self.lead, self.baseline)], kind="stable"
        ).index

    @cached_property
    def found(self) -> pd.Index:
        """The features that some method found, in that order."""
        return self.order[self.analysis.hits.any(axis=1)[self.order]]

    @cached_property
    def showpiece(self) -> str:
        """The feature to show first: the strongest hit with a plain pattern that Pearson misses."""
        hits = self.analysis.hits.loc[self.order]
        missed = hits[self.lead] & ~hits.get("pearson", hits[self.lead])
        plain = (self.analysis.patterns["pattern"] != "other")[self.order]
        return str((1 * (missed & plain) + hits.any(axis=1)).idxmax())

    def only(self, method: str) -> pd.Series:
        hits = self.analysis.hits
        return hits[method] & ~hits.drop(columns=method).any(axis=1)

    def caveat(self, method: str) -> str:
        """Why the method's count is not the whole story, if it is not."""
        run, label = self.analysis.screen.runs[method], METHODS[method].label
        pvalue, source, resolution = run.outcome[1:]
        if np.isnan(pvalue).all():
            reasons = source[self.analysis.screen.obstacles == 0]
            return f"{label} {reasons[0] if len(reasons) else 'had nothing to test'}."
        if self._lacks_samples(method):
            return (
                f"{label} cannot reach this threshold: {self.analysis.screen.samples} samples can "
                f"be shuffled in too few ways to give a p-value below "
                f"{pvalue_text(self.analysis.prepared.least_pvalue)}."
            )
        parts = []
        if run.left_out.any():
            parts.append(f"ran on a shortlist of {counted(int(np.isfinite(pvalue).sum()), 'gene')}")
        if undecided := int(self.undecided[method].sum()):
            parts.append(
                f"cannot resolve this threshold: its permutations stop at p = "
                f"{resolution.max():.1g}, which leaves {counted(undecided, 'gene')} undecided"
            )
        return f"{label} {', and '.join(parts)}." if parts else ""

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For each method: how many features it found, alone or not, and the time it took."""
        rows = {
            name: {
                "found": int(self.analysis.hits[name].sum()),
                "only": int(self.only(name).sum()),
                "undecided": int(self.undecided[name].sum()),
                "seconds": run.seconds,
                "caveat": self.caveat(name),
            }
            for name, run in self.analysis.screen.runs.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index")

    @cached_property
    def overlaps(self) -> pd.DataFrame:
        """Each combination of methods that found some features, with their `count`."""
        hits = self.analysis.hits[self.decisive]
        return hits[hits.any(axis=1)].value_counts().reset_index()

    @cached_property
    def ranks(self) -> pd.DataFrame:
        runs = self.analysis.screen.runs.items()
        pvalues = {name: run.outcome.pvalue for name, run in runs}
        return pd.DataFrame(pvalues, self.analysis.screen.features).rank(method="min")

    def false_hits(self) -> dict[str, int]:
        """How many features pass when the target is shuffled."""
        passes = self.analysis.threshold.passes
        return {name: int(passes(run.family).sum()) for name, run in self.analysis.shuffled.items()}

    def headline(self) -> str:
        analysis, lead = self.analysis, self.lead
        found, tested = analysis.hits[lead], int((analysis.screen.obstacles == 0).sum())
        if lead not in self.decisive:
            return self.caveat(lead)
        text = (
            f"{METHODS[lead].label} finds {found.sum():,} of {counted(tested, 'gene')} that depend "
            f"on {analysis.prepared.target.name}, at {analysis.threshold}."
        )
        usual = [name for name in ("pearson", "spearman") if name in self.decisive and name != lead]
        if usual and found.any():
            missed = (found & ~analysis.hits[usual].any(axis=1)).sum()
            verb = "both miss" if len(usual) > 1 else "misses"
            text += f" {listed(METHODS[name].label for name in usual)} {verb} "
            text += f"{missed:,} of them." if missed else "none of them."
        return text

    def description(self, feature: str) -> str:
        """The feature's pattern in a sentence, if a method found it."""
        row, prepared = self.analysis.table.loc[feature], self.analysis.prepared
        if pd.isna(row["pattern"]):
            note = f" Note: {row['note']}." if row["note"] else ""
            return f"No method finds {feature} at {self.analysis.threshold}.{note}"
        found = row["pattern"], row["pattern_group"], row["effect"]
        return sentence(feature, *found, prepared.encoded, str(prepared.target.name))

    def notes(self) -> list[str]:
        """What a reader of the headline should know."""
        screen, headline = self.analysis.screen, self.headline()
        lines = [f"{screen.samples:,} samples.", *self.analysis.prepared.notes]
        if skipped := int((screen.obstacles > 0).sum()):
            lines.append(
                f"Skipped {counted(skipped, 'gene')}, such as constant ones; the table says why."
            )
        return lines + [line for line in self.summary["caveat"] if line and line != headline]

    def standing(self, feature: str) -> pd.DataFrame:
        """One feature's p-value, rank and verdict under each method."""
        row, rows = self.analysis.screen.features.get_loc(feature), {}
        for name, run in self.analysis.screen.runs.items():
            verdict = "found" if self.analysis.hits[name].iloc[row] else "not found"
            verdict = "undecided" if self.undecided[name].iloc[row] else verdict
            pvalue = run.outcome.pvalue[row]
            verdict = "not tested" if np.isnan(pvalue) else verdict
            rows[name] = {"p": pvalue, "rank": self.ranks[name].iloc[row], "verdict": verdict}
        return pd.DataFrame.from_dict(rows, orient="index")
