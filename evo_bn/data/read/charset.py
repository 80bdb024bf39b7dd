"""Which encoding some bytes are in."""

from collections.abc import Sequence

lazy from chardet import detect

from evo_bn.errors import InputError

# A few words cannot tell Windows-1252 from the other Latin code pages.
WESTERN = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


def encoding_of(content: bytes, among: Sequence[str] = WESTERN) -> str:
    return detect(content, max_bytes=len(content), include_encodings=among)["encoding"] or "utf-8"


def decoded(content: bytes) -> str:
    try:
        return content.decode("ascii" if content.isascii() else encoding_of(content))
    except UnicodeError:
        raise InputError("It is not text.") from None
