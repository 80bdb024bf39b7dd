import numpy as np
import pandas as pd
import pytest

from evo_bn import Dataset


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file and return its Dataset."""

    def read(content, name="table.csv", **settings):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Dataset(path, **settings)

    return read


@pytest.fixture(params=["frame", "csv"])
def prepare(request, read):
    """The Dataset of the given columns: once from a DataFrame, once from its CSV."""

    def prepare(columns, /, **settings):
        frame = pd.DataFrame(columns)
        frame["other"] = np.resize(["left", "right"], len(frame))
        if request.param == "frame":
            return Dataset(frame, **settings)
        return read(frame.to_csv(index=False), **settings)

    return prepare


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    rows = 120
    return pd.DataFrame(
        {
            "town": rng.choice(["Zürich", "Malmö", "Köln; Deutz", 'São "Paulo", SP'], rows),
            "income": rng.normal(2000, 1500, rows).round(2),
            "dose": rng.choice([0.5, 1.5, 2, np.nan], rows),
            "children": rng.integers(0, 4, rows),
            "joined": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 500, rows), "D"),
            "exercise": rng.choice(["None", "Some"], rows),
        }
    )


@pytest.fixture
def content():
    """All of a Dataset that learning sees, with each label's type."""
    return lambda dataset: (dataset.names, repr(dataset.states), dataset.codes.tolist())
