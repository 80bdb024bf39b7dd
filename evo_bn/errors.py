"""The error that users can mend, and help with its wording."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data or settings. The command line prints the message and exits with status 2."""


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    by_lower_case = {str(option).lower(): option for option in known}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1)
    if nearest:
        return InputError(f"Unknown {kind} {name!r}. Did you mean {by_lower_case[nearest[0]]!r}?")
    options = [repr(option) for option in by_lower_case.values()]
    listed = ", ".join(options[:12]) + (", ..." if len(options) > 12 else "")
    return InputError(f"Unknown {kind} {name!r}. Choose from: {listed}.")
