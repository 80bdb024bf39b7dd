"""Deciding what a column is, and so the rule that encodes it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evo_bn.data.labels import (
    MANY,
    Label,
    counted,
    is_free_text,
    listed,
    number_in,
    tidy_number,
    unused_label,
)
from evo_bn.data.limits import check_states
from evo_bn.data.prepare.binning import bin_labels, bins_for, quantile_cuts, width_cuts
from evo_bn.data.prepare.identifiers import is_row_number
from evo_bn.data.prepare.markers import are_numbers
from evo_bn.data.prepare.rule import Reads, Rule
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.spellings import lone_remarks, merge_spellings, rare_labels, spelling_remarks
from evo_bn.data.prepare.wishes import Wishes
from evo_bn.data.read.column import Column
from evo_bn.data.read.dates import format_date, looks_like_dates, parse_dates, seconds_at
from evo_bn.data.read.text import matches
from evo_bn.errors import InputError

_TIME_OF_DAY = r"[0-9]{1,2}(?::[0-9]{2}){1,2}(?: ?[AaPp][Mm])?"


class LeftOut(Exception):
    """The column makes no variable, for the reason given."""


class Decision:
    """Finds one column's rule, and collects remarks on what it does."""

    def __init__(
        self, column: Column, repeats: np.ndarray | None, wishes: Wishes, settings: Preparation
    ) -> None:
        self.repeats, self.wishes, self.settings = repeats, wishes, settings
        self.as_labels = wishes.kind in ("categorical", "ordinal") and wishes.bins is None
        self.column = column = column.spelled_out(None if self.as_labels else wishes.markers)
        self.remarks = [f"dropped the unit {column.unit!r} (override: categorical)"] if column.unit else []
        self.unobserved = 0.0
        tally = column.tally(repeats)
        self.counts = tally[:-1]  # the rows with each value
        self.filled = (self.counts > 0) & ~column.blank  # the values that need a state
        self.empty_cells = tally[-1] + self.counts[column.blank].sum()

    def rule(self) -> Rule:
        column, wishes = self.column, self.wishes
        if column.declared and wishes.bins is None and wishes.kind != "numeric" and len(column.values):
            check_states(column.name, len(column.values))
            rule = Rule(column.name, tuple(column.labels(np.arange(len(column.values)))), part=column.part)
            return self._with_missing(rule, self.empty_cells)
        marked = self.filled & column.among(wishes.markers)
        self.filled &= ~marked
        if not self.filled.any():
            raise LeftOut("it has no values")
        if marked.any():
            found = listed(sorted(column.text.filter(marked).tolist()))
            self.remarks.append(f"read {found} as missing (override: missing_markers)")
        rule = self._binned_rule() or self._label_rule()
        markers = tuple(marker for marker in wishes.markers if marker not in rule.states)
        rule = replace(rule, markers=markers, unit=column.unit)
        if self.settings.tick_boxes and len(rule.states) == 1 and self.empty_cells and not marked.any():
            self.remarks.append(f"a tick box, with the states {rule.states[0]!r} and blank")
            return _with_empty_state(rule, "(blank)")
        return self._with_missing(rule, self.empty_cells + self.counts[marked].sum())

    def _binned_rule(self) -> Rule | None:
        column, wishes, asked = self.column, self.wishes, self.wishes.bins is not None
        if self.as_labels:
            return None
        if looks_like_dates(column, self.filled):
            seconds, day_first = parse_dates(column, self.settings.day_first)
            if asked or np.isnan(seconds[self.filled]).mean() < 0.2:
                return replace(self._bin("dates", seconds, *self._distinct(seconds)), day_first=day_first)
        if not asked and wishes.kind != "numeric" and not are_numbers(column, self.filled):
            return None
        values, counts = self._distinct(column.amounts)
        if not (asked or wishes.keep) and is_row_number(column.name, values, counts.sum()):
            raise LeftOut("it looks like an ID or a running number (override: keep)")
        most = min(self.settings.bins, MANY) if isinstance(self.settings.bins, int) else MANY
        return self._bin("numbers", column.amounts, values, counts) if asked or len(values) > most else None

    def _distinct(self, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.column.distinct(np.where(self.filled, sizes, np.nan), self.repeats)

    def _bin(self, reads: Reads, sizes: np.ndarray, values: np.ndarray, counts: np.ndarray) -> Rule:
        cuts = self._cuts(reads, values, counts)
        bins, words = bin_labels(cuts, _shown(reads)), self.filled & np.isnan(sizes)
        rule = self._rule_for(
            words & ~self.column.among(tuple(bins)) if words.any() else words, bins, pool=True
        )
        if len(rule.states) > len(bins):
            self.remarks.append(f"states of their own for {listed(rule.states[len(bins) :])}")
        return replace(rule, reads=reads, cuts=tuple(cuts))

    def _cuts(self, reads: Reads, values: np.ndarray, counts: np.ndarray) -> list[float]:
        name, bins = self.column.name, self.wishes.bins
        if not len(values):
            raise InputError(f"Column {name!r} holds no numbers or dates, so it cannot be binned.")
        if isinstance(bins, tuple):
            return sorted({_given_cut(name, reads, cut) for cut in bins})
        if bins is None:
            bins = self.settings.bins if isinstance(self.settings.bins, int) else bins_for(counts.sum())
        if self.settings.binning == "width":
            return width_cuts(values, bins)
        return quantile_cuts(values, counts, bins)

    def _label_rule(self) -> Rule:
        distinct = int(np.count_nonzero(self.filled))
        as_it_is = self.as_labels or are_numbers(self.column, self.filled)
        if not as_it_is and is_free_text(distinct, self.counts[self.filled].sum()):
            if not self.wishes.keep:
                raise LeftOut(self._why_no_labels())
            as_it_is = True
        if as_it_is:
            check_states(self.column.name, distinct)
        return self._rule_for(self.filled, [], pool=not as_it_is)

    def _why_no_labels(self) -> str:
        """Measurements may be left out like free text, but their owner should hear why."""
        text = self.column.text.filter(self.filled)
        if matches(text, _TIME_OF_DAY).mean() > 0.8:
            return "times of day are text; to use them, give the times as numbers (override: keep)"
        if matches(text, r"-?[0-9][0-9.,]* ?[A-Za-zµ°/²³]{1,7}").mean() > 0.8:
            return "its numbers have no unit in common; to use them, give them in one (override: keep)"
        return "it looks like an ID or free text (override: keep)"

    def _rule_for(self, chosen: np.ndarray, bins: list[str], pool: bool) -> Rule:
        """The values' states come after the bins. No remark names a pooled label, which may be a name."""
        keep_case = self.wishes.keep_case
        rows, merged = merge_spellings(self._labels(chosen), self.counts[chosen].tolist(), keep_case)
        rare = set(rare_labels(rows) if pool else ()) | set(lone_remarks(rows) if bins else ())
        kept = [label for label in rows if label not in rare]
        self.remarks += spelling_remarks(kept, merged, keep_case)
        if not rare:
            return Rule(self.column.name, (*bins, *kept), keep_case=keep_case)
        other = unused_label("(other)", rows)
        self.remarks.append(f"pooled {counted(len(rare), 'rare label')} of {len(rows):,} as {other!r}")
        return Rule(
            self.column.name, (*bins, *kept, other), pool_state=len(bins) + len(kept), keep_case=keep_case
        )

    def _labels(self, chosen: np.ndarray) -> list[Label]:
        if not len(indices := chosen.nonzero()[0]):
            return []
        labels = self.column.labels(indices)
        # Read as numbers, 1.1 and 1.10 are already one.
        if len(set(labels)) < len(labels) and len(set(labels)) < len(set(self.column.spellings(indices))):
            if self.wishes.keep_case:
                return self.column.spellings(indices)
            self.remarks.append("merged equal numbers that are spelled differently (override: keep_case)")
        return labels

    def _with_missing(self, rule: Rule, cells: float) -> Rule:
        if cells and self.settings.missing == "state":
            rule = _with_empty_state(rule, "(missing)")
            self.remarks.append(f"{counted(cells, 'missing cell')} as the state {rule.states[-1]!r}")
        else:
            self.unobserved = cells
        if len(rule.states) == 1:
            self.remarks.append("constant, so it gets no edges")
        return rule


def _with_empty_state(rule: Rule, label: str) -> Rule:
    states = (*rule.states, unused_label(label, rule.states))
    return replace(rule, states=states, empty_state=len(rule.states))


def _given_cut(name: Label, reads: Reads, cut: float | str) -> float:
    size = seconds_at(str(cut)) if reads == "dates" else number_in(str(cut))
    if size is None:
        wanted = "a date like '2024-01-31'" if reads == "dates" else "a number"
        raise InputError(f"The cut {cut!r} of column {name!r} must be {wanted}.")
    return float(size)


def _shown(reads: Reads) -> Callable[[float], object]:
    return format_date if reads == "dates" else tidy_number


def bins_remark(rule: Rule) -> str:
    cuts = [str(_shown(rule.reads)(cut)) for cut in rule.cuts]
    at = f", cut at {', '.join(cuts[:12])}{', ...' if len(cuts) > 12 else ''}" if cuts else ""
    return f"{rule.reads} in {counted(len(cuts) + 1, 'bin')}{at}"
