"""From a DataFrame or a file to named columns."""

import pandas as pd

from evo_bn.data.column import Column
from evo_bn.data.labels import as_label
from evo_bn.data.preparation import Reading
from evo_bn.data.table import Source, Table


def read_columns(source: Source, settings: Reading) -> Table:
    untyped = not isinstance(source, pd.DataFrame)
    frame = pd.read_csv(source, sep=None, engine="python", dtype=str, na_filter=False) if untyped else source
    return Table(tuple(Column.of(as_label(name), cells, untyped) for name, cells in frame.items()))
