"""Reading and writing a network by its file's name."""

import gzip
import json
import logging
import zlib
from collections.abc import Callable, Iterator
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

from evo_bn.data.read.charset import decoded
from evo_bn.errors import InputError
from evo_bn.files import atomic
from evo_bn.network.formats import bif, graphs, hugin, xdsl, xmlbif
from evo_bn.network.formats.draft import Draft
from evo_bn.network.formats.spelling import Alphabet, restore, spell
from evo_bn.network.model import Model

MAX_FILE_BYTES = 2**28  # after unzipping
BUNDLED = {path.stem: path for path in sorted((Path(__file__).parents[1] / "bundled").glob("*.bif"))}


class Format(NamedTuple):
    alphabet: Alphabet
    write: Callable[[Draft], Iterator[str]]
    comment: str | None  # a template for the legend
    read: Callable[[str], Draft] | None = None


_XML_COMMENT = "<!-- {} -->"
_XMLBIF = Format(xmlbif.ALPHABET, xmlbif.write, _XML_COMMENT, xmlbif.read)
_DOT = Format(graphs.DOT_ALPHABET, graphs.write_dot, "// {}")
FORMATS = {
    ".bif": Format(bif.ALPHABET, bif.write, "// {}", bif.read),
    ".xmlbif": _XMLBIF,
    ".bifxml": _XMLBIF,
    ".xml": _XMLBIF,
    ".net": Format(hugin.ALPHABET, hugin.write, "% {}", hugin.read),
    ".xdsl": Format(xdsl.ALPHABET, xdsl.write, _XML_COMMENT, xdsl.read),
    ".dot": _DOT,
    ".gv": _DOT,
    ".graphml": Format(graphs.GRAPHML_ALPHABET, graphs.write_graphml, _XML_COMMENT),
    ".txt": Format(graphs.MODEL_STRING_ALPHABET, graphs.write_model_string, None),
}


def load[Made: Model](source: str | PathLike[str], kind: type[Made]) -> Made:
    try:
        path = _locate(source)
        return _parse(_read_text(path), _suffix(path), kind)
    except InputError as error:
        cause = str(error)
    except (OSError, EOFError, zlib.error) as error:
        cause = f"{getattr(error, 'strerror', None) or error}."
    raise InputError(f"Cannot read the network {source}. {cause}")


def save(network: Model, path: Path) -> list[str]:
    suffix, notes = _suffix(path), []
    if suffix == ".json":
        text = json.dumps({"network": network.to_json()})
    else:
        alphabet, write, comment, _ = FORMATS[suffix]
        draft = spell(network, alphabet)
        legend = [comment.format(draft.legend)] if comment and draft.legend else []
        text, notes = "\n".join([*write(draft), *legend]), draft.notes
    content = f"{text}\n".encode()
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} would exceed {MAX_FILE_BYTES >> 20} MB, and could not be read back.")
    with atomic(path) as temporary:
        temporary.write_bytes(gzip.compress(content, 6, mtime=0) if _is_zipped(path) else content)
    return notes


def say_if_it_hides_a_bundled_network(own: str | PathLike[str]) -> None:
    """A user's own file or result comes before a bundled network of the same name."""
    if (name := fspath(own)).lower() in BUNDLED:
        message = "Using your own %s, not the bundled network. To use that, rename yours or work elsewhere."
        logging.getLogger(__name__).warning(message, Path(name).absolute())


def _locate(source: str | PathLike[str]) -> Path:
    path = Path(source).expanduser()
    for own in (path / "result.json", path):
        if own.is_file():
            say_if_it_hides_a_bundled_network(source)
            return own
    if (name := fspath(source).lower()) in BUNDLED:
        if path.is_dir():
            message = "Using the bundled network %s: your folder of that name holds no result.json."
            logging.getLogger(__name__).warning(message, name)
        return BUNDLED[name]
    if path.is_dir():
        raise InputError("The folder holds no result.json.")
    raise InputError(f"There is no such file. The bundled networks are {', '.join(BUNDLED)}.")


def _is_zipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _suffix(path: Path) -> str:
    suffix = Path(path.stem if _is_zipped(path) else path).suffix.lower()
    if suffix != ".json" and suffix not in FORMATS:
        raise InputError(f"The name of a network file must end in one of {', '.join(FORMATS)} or .json.")
    return suffix


def _read_text(path: Path) -> str:
    with gzip.open(path) if _is_zipped(path) else path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"It is larger than {MAX_FILE_BYTES >> 20} MB.")
    return decoded(content).replace("\r\n", "\n").replace("\r", "\n")


def _parse[Made: Model](text: str, suffix: str, kind: type[Made]) -> Made:
    if suffix == ".json":
        try:
            record = json.loads(text)["network"]
        except ValueError, RecursionError, KeyError, TypeError:
            raise InputError('Expected JSON with the key "network", as in a result.json.') from None
        return kind.from_json(record)
    if suffix == ".bif" and text.lstrip().startswith("<"):  # Weka gives XMLBIF this ending
        suffix = ".xmlbif"
    read = FORMATS[suffix].read
    if read is None:
        raise InputError(f"A {suffix} file holds a graph but no probabilities.")
    return restore(read(text), text, kind)
