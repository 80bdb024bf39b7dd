"""What BIF and NET share: a flat list of `heading { body }` blocks, with comments and quoted text.

Every pattern is possessive and is matched from where the last one ended, so reading takes linear time.
"""

import re
from collections.abc import Iterator

from evo_bn.errors import InputError

QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_UNBRACED = rf'(?:[^{{}}"]++|{QUOTED})'
_BLOCK = re.compile(rf"({_UNBRACED}*+)\{{((?:{_UNBRACED}|\{{{_UNBRACED}*+\}})*+)\}}[\s;]*+", re.S)
_STATEMENT = re.compile(rf'((?:[^;"]++|{QUOTED})*+)(?:;|\Z)', re.S)
_WORD = re.compile(rf'{QUOTED}?|[^\s,|"]++', re.S)


def without_comments(text: str, sign: str, comment: str) -> str:
    """`text` with only the line breaks left of whatever matches `comment`, from `sign` on, outside quotes."""
    if sign not in text:
        return text
    pattern = re.compile(rf"{QUOTED}?|{comment}", re.S)
    return pattern.sub(
        lambda found: found[0] if found[0][0] == '"' else " " + "\n" * found[0].count("\n"), text
    )


def blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each block's heading and body. A body may hold one more level of braces."""
    position, text = 0, text.rstrip()
    while position < len(text):
        found = _BLOCK.match(text, position)
        if not found:
            rest = text[position:].lstrip()
            line = text.count("\n", 0, len(text) - len(rest)) + 1
            raise InputError(f"Line {line} does not start a complete block in braces: {excerpt(rest)}.")
        yield found[1].strip(), found[2]
        position = found.end()


def statements(body: str) -> list[str]:
    """The parts of a block's body between semicolons."""
    parts = _STATEMENT.findall(body) if '"' in body else body.split(";")
    return [statement for part in parts if (statement := part.strip())]


def words(text: str) -> list[str]:
    """Names, quoted or bare, separated by spaces, commas or a bar."""
    return [_unquoted(word) if word[0] == '"' else word for word in _WORD.findall(text)]


def _unquoted(word: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", word[1:-1]) if "\\" in word else word[1:-1]


def excerpt(text: str) -> str:
    return repr(text[:60].split("\n")[0])
