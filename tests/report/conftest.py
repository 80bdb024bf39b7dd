from dataclasses import replace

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
