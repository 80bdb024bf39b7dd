"""From the remarks on each column to a few lines."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from evo_bn.data.labels import Label, counted, listed

MOST_NAMES = 30  # in a note
_FEW_COLUMNS = 3


def column_notes(remarks: Mapping[Label, Sequence[str]], unobserved: Mapping[Label, float]) -> list[str]:
    """A line for each column, except that what is said of many columns is said once."""
    columns = defaultdict(list)
    for name, own in remarks.items():
        for remark in own:
            columns[remark].append(name)
    shared = {remark: names for remark, names in columns.items() if len(names) > _FEW_COLUMNS}
    gappy = sorted(filter(unobserved.get, unobserved), key=lambda name: -unobserved[name])
    notes = []
    for name, own in remarks.items():
        left = [remark for remark in own if remark not in shared]
        if len(gappy) <= _FEW_COLUMNS and name in gappy:
            left.append(f"{counted(unobserved[name], 'cell')} unobserved")
        notes += [f"{name}: {'; '.join(left)}."] if left else []
    notes += [f"{listed(names, MOST_NAMES)}: {remark}." for remark, names in shared.items()]
    if len(gappy) > _FEW_COLUMNS:
        most = ", ".join(f"{name!r} ({unobserved[name]:,.0f})" for name in gappy[:5])
        cells = counted(sum(unobserved.values()), "cell")
        notes.append(f"{cells} unobserved in {len(gappy):,} columns, the most in {most}.")
    return notes
