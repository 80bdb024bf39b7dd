"""A column's distinct cells as text. Arrow is called directly, as pandas adds too much to each call."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

type Text = pa.Array  # of strings, without nulls
_FEW_BYTES = 512


def remembered[Ask: Callable[..., np.ndarray]](ask: Ask) -> Ask:
    """Many columns have the same few cells, and on those Arrow takes longer to get ready than to answer."""

    @lru_cache(maxsize=1024)
    def answer(cells: tuple[str, ...], *arguments: Any) -> np.ndarray:
        return ask(pa.array(cells, pa.large_string()), *arguments)

    @wraps(ask)
    def asked(text: Text, *arguments: Any) -> np.ndarray:
        if text.get_total_buffer_size() > _FEW_BYTES:
            return ask(text, *arguments)
        return answer(tuple(text.tolist()), *arguments).copy()

    return cast(Ask, asked)


def matches(text: Text, pattern: str) -> np.ndarray:
    """Which cells the pattern matches as a whole."""
    return contains(text, f"^(?:{pattern})$")


@remembered
def contains(text: Text, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(text, pattern))


@remembered
def are_among(text: Text, words: tuple[str, ...]) -> np.ndarray:
    return as_mask(pc.is_in(text, pa.array(words, pa.large_string())))


def replaced(text: Text, pattern: str, replacement: str) -> Text:
    return pc.replace_substring_regex(text, pattern, replacement)


def as_mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)
