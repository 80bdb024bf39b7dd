"""Callbacks by name, so that settings files can choose them."""

from collections.abc import Mapping
from typing import Any

from evo_bn.operators.functions import FromFunction
from evo_bn.registry import Registry


class FunctionCallback(FromFunction):
    """`function(row)` gets each row of the history, and stops the run by returning True."""

    arguments = ("row",)

    def __call__(self, row: Mapping[str, Any]) -> bool | None:
        return self.call(row)


CALLBACKS = Registry("callback", FunctionCallback, {}, wrap=FunctionCallback)
