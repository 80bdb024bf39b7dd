"""From a column's labels to its states: spellings are merged, and rare labels pooled."""

import re
from collections import Counter, defaultdict

from evo_bn.data.labels import MANY, Label, identity, listed, state_order

_PHRASE = re.compile(r"[^\W\d]{2}\W*\s\W*[^\W\d]{2}")


def merge_spellings(
    labels: list[Label], counts: list[float], keep_case: bool
) -> tuple[dict[Label, float], dict[Label, Label]]:
    """Each state, in order and in its commonest spelling, with its rows; and each other spelling's state."""
    groups: dict[Label, dict[Label, float]] = defaultdict(lambda: defaultdict(float))
    for label, count in zip(labels, counts, strict=True):
        groups[identity(label, keep_case)][label] += count
    rows: dict[Label, float] = {}
    merged: dict[Label, Label] = {}
    for spellings in groups.values():
        state = min(spellings, key=lambda spelling: (-spellings[spelling], str(spelling)))
        rows[state] = sum(spellings.values())
        merged |= {spelling: state for spelling in spellings if spelling != state}
    return {state: rows[state] for state in sorted(rows, key=state_order)}, merged


def spelling_remarks(states: list[Label], merged: dict[Label, Label], keep_case: bool) -> list[str]:
    remarks, kept = [], set(states)
    if others := sorted((spelling for spelling in merged if merged[spelling] in kept), key=state_order):
        into = dict.fromkeys(merged[spelling] for spelling in others)
        remarks.append(f"merged {listed(others)} into {listed(into)} (override: keep_case)")
    folded = Counter(str(state).casefold() for state in states)
    if not keep_case and (apart := [state for state in states if folded[str(state).casefold()] > 1]):
        remarks.append(f"kept {listed(apart)} apart, as case matters in short labels")
    return remarks


def lone_remarks(rows: dict[Label, float]) -> list[Label]:
    """Phrases that one row has. Among numbers these are somebody's notes, which may name people."""
    return [label for label, count in rows.items() if count <= 1 and _PHRASE.search(str(label))]


def rare_labels(rows: dict[Label, float]) -> list[Label]:
    """The labels to pool: none, unless there are many and most of them are rare."""
    total = sum(rows.values())
    enough = max(5, min(total / 100, 500))
    rare = [label for label, count in rows.items() if count < enough]
    if len(rows) <= MANY or 2 * len(rare) <= len(rows):
        return []
    if 2 * sum(rows[label] for label in rare) > total:
        # The pool would swallow most of the column, so the commonest labels stay out of it.
        commonest = set(sorted(rows, key=lambda label: -rows[label])[: MANY - 1])
        rare = [label for label in rare if label not in commonest]
    return rare
