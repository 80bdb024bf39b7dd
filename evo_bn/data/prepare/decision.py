"""Deciding what a column is, and so the rule that encodes it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evo_bn.data.escaping import MISSING_MARKERS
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
from evo_bn.data.prepare.rule import Reads, Rule
from evo_bn.data.prepare.settings import Preparation
from evo_bn.data.prepare.spellings import merge_spellings, rare_labels
from evo_bn.data.prepare.wishes import Wishes
from evo_bn.data.read.column import Column
from evo_bn.data.read.dates import format_date, looks_like_dates, parse_dates, seconds_at
from evo_bn.data.read.text import matches
from evo_bn.errors import InputError

# These mean missing only among numbers or dates. Among words they may be answers.
_NO_NUMBER = (".", "na", "N/a", "n.a.", "N.A.", "null", "Null")
# Measurements in these spellings are left out like free text, but their owner should hear why.
_UNREAD = {
    r"-?[0-9][0-9.,]* ?[\pL°/²³]{1,7}|[A-Z]{3} -?[0-9][0-9.,]*": "remove the unit",
    r"[0-9]{1,2}(?::[0-9]{2}){1,2}(?: ?[AaPp][Mm])?": "give the times as numbers",
}


class LeftOut(Exception):
    """The column makes no variable, for the reason given."""


class Decision:
    """Finds one column's rule, and collects remarks on what it does."""

    counts: np.ndarray  # the rows with each value
    filled: np.ndarray  # the values that need a state

    def __init__(
        self, column: Column, repeats: np.ndarray | None, wishes: Wishes, settings: Preparation
    ) -> None:
        self.column, self.repeats, self.wishes, self.settings = column, repeats, wishes, settings
        self.remarks: list[str] = []
        self.as_labels = wishes.kind in ("categorical", "ordinal")

    def rule(self, table_has_empty_cells: bool) -> Rule:
        column = self.column
        if (
            column.declared
            and self.wishes.bins is None
            and self.wishes.kind != "numeric"
            and len(column.values)
        ):
            check_states(column.name, len(column.values))
            rule = Rule(column.name, tuple(column.labels(np.arange(len(column.values)))))
            return self._with_missing(rule, column.tally(self.repeats)[-1] if column.has_empty_cells else 0)
        tally = column.tally(self.repeats)
        self.counts = tally[:-1]
        self.filled = (self.counts > 0) & ~column.blank
        empty_cells = tally[-1] + self.counts[column.blank].sum()
        markers = self._markers(table_has_empty_cells)
        marked = self.filled & column.among(markers)
        self.filled &= ~marked
        if not self.filled.any():
            raise LeftOut("it has no values")
        if marked.any():
            self.remarks.append(f"read {listed(sorted(column.text.filter(marked).tolist()))} as missing")
        rule = self._binned_rule() or self._label_rule()
        rule = replace(rule, markers=tuple(marker for marker in markers if marker not in rule.states))
        if self.settings.tick_boxes and len(rule.states) == 1 and empty_cells and not marked.any():
            self.remarks.append(f"a tick box, with the states {rule.states[0]!r} and blank")
            return _with_empty_state(rule, "(blank)")
        return self._with_missing(rule, empty_cells + self.counts[marked].sum())

    def _markers(self, table_has_empty_cells: bool) -> tuple[str, ...]:
        """Where empty cells mark what is missing, NA among text is a label: North America."""
        if self.settings.missing_markers is not None:
            return tuple(map(str, self.settings.missing_markers))
        marked = self.filled & self.column.among(MISSING_MARKERS)
        rest = self.filled & ~marked
        if (more := rest & self.column.among(_NO_NUMBER)).any() and self._are_sizes(rest & ~more):
            return (*MISSING_MARKERS, *_NO_NUMBER)
        if not table_has_empty_cells or not rest.any() or self._are_sizes(rest):
            return MISSING_MARKERS
        if marked.any():
            labels = listed(sorted(self.column.text.filter(marked).tolist()))
            self.remarks.append(f"kept {labels} as a state, since the table has empty cells for missing ones")
        return ()

    def _are_sizes(self, chosen: np.ndarray) -> bool:
        return bool(chosen.any()) and (self._are_numbers(chosen) or looks_like_dates(self.column, chosen))

    def _are_numbers(self, chosen: np.ndarray) -> bool:
        """All of them, or so many that the few others (`<5`, `unknown`) don't make the column text."""
        amounts = self.column.amounts[chosen]
        others = int(np.count_nonzero(np.isnan(amounts)))
        numbers = len(amounts) - others
        return not others or (numbers > MANY and others <= max(5, numbers / 10))

    def _binned_rule(self) -> Rule | None:
        column, asked = self.column, self.wishes.bins is not None
        if self.as_labels and not asked:
            return None
        if looks_like_dates(column, self.filled):
            seconds, day_first = parse_dates(column, self.settings.day_first)
            if asked or np.isnan(seconds[self.filled]).mean() < 0.2:
                return replace(self._bin("dates", seconds), day_first=day_first)
        if not asked and self.wishes.kind != "numeric" and not self._are_numbers(self.filled):
            return None
        values, counts = self._distinct(column.amounts)
        if not (asked or self.wishes.keep) and is_row_number(column.name, values, counts.sum()):
            raise LeftOut("it looks like an ID or a running number (override: keep)")
        return self._bin("numbers", column.amounts) if asked or len(values) > MANY else None

    def _distinct(self, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The finite sizes in rising order, and their rows."""
        finite = self.filled & np.isfinite(sizes)
        values, positions = np.unique(sizes[finite], return_inverse=True)
        return values, np.bincount(positions, self.counts[finite])

    def _bin(self, reads: Reads, sizes: np.ndarray) -> Rule:
        cuts = self._cuts(reads, *self._distinct(sizes))
        bins = bin_labels(cuts, _shown(reads))
        others = [
            label for label in self._states(self.filled & np.isnan(sizes)).items() if label[0] not in bins
        ]
        if others:
            self.remarks.append(f"states of their own for {listed(dict(others))}")
        return replace(self._pooled_rule(dict(others), bins), reads=reads, cuts=tuple(cuts))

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
        name, distinct = self.column.name, int(np.count_nonzero(self.filled))
        as_it_is = self.as_labels or self._are_numbers(self.filled)
        if not as_it_is and is_free_text(distinct, self.counts[self.filled].sum()):
            if not self.wishes.keep:
                raise LeftOut(self._why_no_labels())
            as_it_is = True
        if as_it_is:
            check_states(name, distinct)
            return Rule(name, tuple(self._states(self.filled)), keep_case=self.wishes.keep_case)
        return self._pooled_rule(self._states(self.filled), [])

    def _why_no_labels(self) -> str:
        text = self.column.text.filter(self.filled)
        for pattern, remedy in _UNREAD.items():
            if (found := matches(text, pattern)).mean() > 0.8:
                example = text[int(found.argmax())].as_py()
                return f"cells such as {example!r} are text; to have them binned, {remedy} (override: keep)"
        return "it looks like an ID or free text (override: keep)"

    def _states(self, chosen: np.ndarray) -> dict[Label, float]:
        indices = chosen.nonzero()[0]
        labels = self.column.labels(indices)
        # Read as numbers, 1.1 and 1.10 are already one.
        if len(set(labels)) < len(labels) and len(set(labels)) < len(set(self.column.spellings(indices))):
            if self.wishes.keep_case:
                labels = self.column.spellings(indices)
            else:
                self.remarks.append("merged equal numbers that are spelled differently (override: keep_case)")
        rows, remarks = merge_spellings(labels, self.counts[chosen].tolist(), self.wishes.keep_case)
        self.remarks += remarks
        return rows

    def _pooled_rule(self, rows: dict[Label, float], bins: list[str]) -> Rule:
        rare = dict.fromkeys(rare_labels(rows))
        states = (*bins, *(label for label in rows if label not in rare))
        rule = Rule(self.column.name, states, keep_case=self.wishes.keep_case)
        if not rare:
            return rule
        pool = unused_label("(other)", rows)
        self.remarks.append(f"pooled {len(rare):,} rare labels of {len(rows):,} as {pool!r}")
        return replace(rule, states=(*states, pool), pooled=tuple(rare), pool_state=len(states))

    def _with_missing(self, rule: Rule, cells: float) -> Rule:
        if cells and self.settings.missing == "state":
            rule = _with_empty_state(rule, "(missing)")
            self.remarks.append(f"{counted(cells, 'missing cell')} as the state {rule.states[-1]!r}")
        elif cells:
            self.remarks.append(f"{counted(cells, 'cell')} unobserved")
        if len(rule.states) == 1:
            self.remarks.append("constant, so it gets no edges")
        return rule


def _with_empty_state(rule: Rule, label: str) -> Rule:
    states = (*rule.states, unused_label(label, (*rule.states, *rule.pooled)))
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
