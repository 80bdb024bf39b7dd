"""From a table and its settings to a recipe and encoded rows."""

import numpy as np

from evo_bn.data.labels import state_order
from evo_bn.data.preparation import Preparation
from evo_bn.data.recipe import Recipe
from evo_bn.data.table import Table


def prepare(table: Table, settings: Preparation) -> tuple[Recipe, np.ndarray, np.ndarray | None, list[str]]:
    states = []
    for column in table.columns:
        labels = column.labels(np.flatnonzero(~column.blank))
        states.append(labels if column.declared else sorted(set(labels), key=state_order))
    recipe = Recipe.for_states(table.names, states)
    return recipe, recipe.encode(table)[0], None, []
