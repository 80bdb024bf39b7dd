"""A column's distinct cells as text. Arrow is called directly, as pandas adds too much to each call."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

type Text = pa.Array  # of strings, without nulls


def matches(text: Text, pattern: str) -> np.ndarray:
    """Which cells the pattern matches as a whole."""
    return contains(text, f"^(?:{pattern})$")


def contains(text: Text, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(text, pattern))


def replaced(text: Text, pattern: str, replacement: str) -> Text:
    return pc.replace_substring_regex(text, pattern, replacement)


def as_mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)
