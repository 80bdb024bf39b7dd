from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import evo_bn

HOSTILE = {
    "lung": "</script><script>document.title='run'</script>",
    "smoke": 'a"b<',
    "tub": "=1+1",
    "xray": r"$\x$",
    "dysp": "<img src=x onerror=alert(1)>\x01",
}


@pytest.fixture(scope="session")
def hostile():
    """A short evolutionary run whose names, states and notes would do harm as markup."""
    table = evo_bn.Network.load("asia").sample(3000, 1).rename(columns=HOSTILE)
    table['a"b<'] = table['a"b<'].cat.rename_categories({"yes": "<b>yes</b>"})
    result = evo_bn.learn(table, algorithm=evo_bn.EP(population=20, generations=30), score="bdeu")
    rows = [(*arc, 0.8, 0.6) for arc in result.arcs]
    return replace(result, notes=("<i>A note</i>",), strength_rows=rows, command="evo-bn learn '<u>.csv'")


@pytest.fixture(scope="session")
def mixed_table():
    rng = np.random.default_rng(1)
    dose, ward = rng.normal(50, 10, 600), rng.choice(["east", "north", "<b>west</b>"], 600)
    return pd.DataFrame(
        {
            "dose": dose,
            "ward": ward,
            "relief": 2 * dose + 30 * (ward == "north") + rng.normal(0, 5, 600),
            "cured": np.where(dose + rng.normal(0, 8, 600) < 50, "yes", "no"),
            "sleep": (dose - 50) ** 2 + rng.normal(0, 30, 600),
            "seen": pd.Timestamp("2024-01-01")
            + pd.to_timedelta((5 * dose + rng.normal(0, 20, 600)).round(), "D"),
        }
    )


@pytest.fixture(scope="session")
def mixed(mixed_table):
    """The true graph of `mixed_table`."""
    arcs = [("dose", child) for child in ("relief", "cured", "sleep", "seen")] + [("ward", "relief")]
    others = [pair for pair in permutations(mixed_table, 2) if pair not in arcs]
    return evo_bn.learn(mixed_table, algorithm="hc", required=arcs, forbidden=others)
