"""Finding the names and states that users give."""

from collections.abc import Hashable, Sequence
from functools import cached_property

from evo_bn.errors import unknown


class Labels:
    """Finds a label as it is or by its text, since command lines and most files hold only text."""

    def __init__(self, labels: Sequence[Hashable], kind: str) -> None:
        self._kind = kind
        self._exact = {label: position for position, label in enumerate(labels)}

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {str(label): position for label, position in self._exact.items()}

    def find(self, label: object) -> int | None:
        exact = self._exact.get(label) if isinstance(label, Hashable) else None
        return self._by_text.get(str(label)) if exact is None else exact

    def index(self, label: object) -> int:
        if (position := self.find(label)) is None:
            raise unknown(self._kind, label, self._exact)
        return position
