"""GOBNILP's files of local scores, plain or gzipped.

The first line has the number of variables. Each variable then has a line `name count`, followed by `count`
lines `score size parent...`.
"""

import gzip
import math
import os
import zlib
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, unquote

import numpy as np

from evo_bn.errors import InputError
from evo_bn.files import atomic
from evo_bn.kernels.jit import Array
from evo_bn.scores.engine.source import Families
from evo_bn.scores.listed import ListedScores

MOST_VARIABLES = 5000
MOST_SETS = 4_000_000
_MOST_WORDS = 2**25  # in all the sets, as rows of bits
_MOST_CHARACTERS, _LONGEST_LINE, _MOST_EMPTY_LINES = 2**28, 2**16, 100_000
_LARGEST_SCORE = 1e100
ScoredSets = Sequence[tuple[float, Sequence[int]]]


def is_score_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and str(source).lower().endswith((".jkl", ".jkl.gz"))


def most_sets(variables: int) -> int:
    return min(MOST_SETS, _MOST_WORDS // ((variables + 63) // 64))


def read_scores(path: str | os.PathLike[str]) -> ListedScores:
    reader = _Reader()
    try:
        with _opened(Path(path).expanduser(), "rt") as file:
            return reader.read(file)
    except InputError as error:
        cause = str(error)
    except UnicodeDecodeError:
        cause = "It is not text in UTF-8."
    except (OSError, EOFError, zlib.error) as error:
        cause = f"{getattr(error, 'strerror', None) or error}."
    raise InputError(f"Cannot read the scores in {path}. {cause}")


def write_scores(path: str | os.PathLike[str], names: Sequence[Hashable], sets: Iterable[ScoredSets]) -> None:
    """`sets` has the scored parent sets of each variable in turn."""
    words = [_as_word(name) for name in names]
    with atomic(Path(path)) as temporary, _opened(temporary, "wt") as file:
        file.write(f"{len(words)}\n")
        for word, own in zip(words, sets, strict=True):
            file.write(f"{word} {len(own)}\n")
            for score, parents in own:
                file.write(" ".join([repr(score), str(len(parents)), *(words[x] for x in parents)]) + "\n")


def _opened(path: Path, mode: str) -> IO[Any]:
    encoding = "utf-8-sig" if mode == "rt" else "utf-8"
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, encoding=encoding)


def _as_word(name: Hashable) -> str:
    """The format has no quoting, so white space is spelt as in a web address."""
    return "".join(quote(one) if one.isspace() or one == "%" else one for one in str(name))


class _Reader:
    def __init__(self) -> None:
        self._line = 0
        self._numbers: dict[str, int] = {}  # by name, in order of first mention
        self._scores, self._sizes, self._parents = array("d"), array("q"), array("i")

    def read(self, file: IO[str]) -> ListedScores:
        lines = self._lines(file)
        variables = self._count(next(lines, []), 1, "the number of variables")
        if variables > MOST_VARIABLES:
            raise InputError(f"It has {variables:,} variables, and the limit is {MOST_VARIABLES:,}.")
        counts: dict[str, int] = {}
        for heading in islice(lines, variables):
            count = self._count(heading, 2, "a variable's name and its number of parent sets")
            if heading[0] in counts:
                raise InputError(f"Line {self._line:,} lists {heading[0][:40]!r} again.")
            if len(self._scores) + count > (most := most_sets(variables)):
                raise InputError(f"It has more than {most:,} parent sets, the limit for its size.")
            counts[heading[0]] = count
            for words in islice(lines, count):
                self._take_set(heading[0], words, variables)
        if len(counts) < variables or len(self._scores) < sum(counts.values()):
            raise InputError(f"It ends early, after line {self._line:,}.")
        if next(lines, None):
            raise InputError(f"It goes on at line {self._line:,}, after its {variables:,} variables.")
        return self._assembled(counts)

    def _lines(self, file: IO[str]) -> Iterator[list[str]]:
        characters = empty = 0
        while line := file.readline(_LONGEST_LINE):
            self._line, characters, words = self._line + 1, characters + len(line), line.split()
            if len(line) == _LONGEST_LINE:
                raise InputError(f"Line {self._line:,} is longer than {_LONGEST_LINE:,} characters.")
            if characters > _MOST_CHARACTERS or (empty := empty + (not words)) > _MOST_EMPTY_LINES:
                raise InputError(
                    f"It passes {_MOST_CHARACTERS:,} characters or {_MOST_EMPTY_LINES:,} empty lines."
                )
            if words:
                yield words

    def _count(self, words: list[str], length: int, what: str) -> int:
        if len(words) != length or not words[-1].isdecimal() or len(words[-1]) > 30 or not int(words[-1]):
            raise self._expected(f"{what}, from 1 up", words)
        return int(words[-1])

    def _take_set(self, child: str, words: list[str], variables: int) -> None:
        parents, numbers = words[2:], self._numbers
        try:
            score, size = float(words[0]), int(words[1])
        except ValueError, IndexError:
            score, size = math.nan, 0
        if not abs(score) < _LARGEST_SCORE or size != len(parents):
            raise self._expected("a finite score, a number of parents, and so many names", words)
        if len({child, *parents}) <= size:
            raise InputError(f"Line {self._line:,} repeats a parent, or makes {child[:40]!r} its own.")
        self._scores.append(score)
        self._sizes.append(size)
        self._parents.extend([numbers.setdefault(name, len(numbers)) for name in parents])
        if len(numbers) > variables:
            raise InputError(f"By line {self._line:,} it names more than its {variables:,} variables.")

    def _expected(self, what: str, words: list[str]) -> InputError:
        return InputError(f"Line {max(self._line, 1):,} should have {what}, not {' '.join(words)[:60]!r}.")

    def _assembled(self, counts: dict[str, int]) -> ListedScores:
        places = {name: place for place, name in enumerate(counts)}
        for name in sorted(self._numbers.keys() - places):
            raise InputError(f"The parent {name[:40]!r} is none of its variables.")
        members: Array = np.array([places[name] for name in self._numbers], np.uint64)[
            np.array(self._parents)
        ]
        parents = np.zeros((len(self._scores), (len(places) + 63) // 64), np.uint64)
        owners = np.repeat(np.arange(len(parents)), self._sizes)
        np.bitwise_or.at(parents, (owners, members >> 6), np.uint64(1) << (members & 63))
        children = np.repeat(np.arange(len(places)), list(counts.values()))
        return ListedScores(_names(list(places)), Families(children, parents, np.array(self._scores)))


def _names(words: list[str]) -> list[str]:
    """Other tools' names may hold a % that stands for itself."""
    names = [name if _as_word(name := unquote(word)) == word else word for word in words]
    return names if len(set(names)) == len(names) else words
