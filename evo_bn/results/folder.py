"""A result's folder: its files arrive together, and replace others only on request."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from evo_bn.data.writing import write_table
from evo_bn.errors import InputError
from evo_bn.files import move_onto, staging
from evo_bn.network.network import Network
from evo_bn.results import record
from evo_bn.results.findings import Findings

REPORT, GRAPH = "report.html", "graph.svg"
# The record moves in last, so a folder that has it has the rest.
FILES = (
    *("dag.csv", "cpdag.csv", "history.csv", "strengths.csv", "averaged.csv", "network.bif"),
    *(REPORT, GRAPH, record.FILE_NAME),
)
MAX_STORED_CELLS = 2**23  # keeps result.json within the size that the network reader accepts


def held_files(folder: Path) -> list[str]:
    return [name for name in FILES if os.path.lexists(folder / name)]


def check_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that `save` would refuse, without creating it."""
    with _writing_to(folder):
        held = held_files(folder)
        if held and not overwrite:
            raise InputError(
                f"{folder} already holds {', '.join(held)}. Choose another folder, or replace them with "
                "--overwrite (in Python, overwrite=True)."
            )
        for name in held:
            if (folder / name).is_dir():
                raise InputError(f"Cannot write {folder / name}: it is a folder.")
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        with tempfile.TemporaryFile(buffering=0, dir=nearest) as probe:
            probe.write(bytes(8192))


def save(result: Findings, folder: Path, overwrite: bool) -> list[str]:
    check_folder(folder, overwrite)
    with _writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with staging(folder, private=overwrite) as staged:
            notes = _write(result, staged)
            _move_in(staged, folder)
    return notes


def _move_in(staged: Path, folder: Path) -> None:
    replaces_a_result = (folder / record.FILE_NAME).exists()
    for name in FILES:
        if (staged / name).exists():
            move_onto(staged / name, folder / name)
        elif replaces_a_result:  # What is left of the earlier run would pass for part of this one.
            (folder / name).unlink(missing_ok=True)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    """Blame the user's folder for a failure, rather than a temporary file in it."""
    try:
        yield
    except (InputError, OSError) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        if not isinstance(cause, OSError):
            raise
        raise InputError(f"Cannot write to the folder {folder}: {cause.strerror or cause}.") from None


def _write(result: Findings, folder: Path) -> list[str]:
    for name, table in _tables(result):
        write_table(table, folder / name)
    network, notes = storable_network(result)
    (folder / record.FILE_NAME).write_text(record.to_text(result, network, notes), "utf-8")
    if network is None:
        return notes
    if why := _too_large(network, range(len(network.names))):
        return [f"network.bif is left out, but result.json holds the whole network. {why}"]
    try:
        return [f"network.bif: {note}" for note in network.save(folder / "network.bif")]
    except InputError as error:
        if isinstance(error.__cause__, OSError):
            raise
        return [f"network.bif is left out. {str(error).replace(f'{folder}{os.sep}', '')}"]


def storable_network(result: Findings) -> tuple[Network | None, list[str]]:
    """The fitted network or, if its tables are too large to store, a note that says so."""
    if not result.rows:  # learned from a file of scores
        return None, []
    try:
        network = result.network
    except InputError as error:
        return None, [str(error) if result.dataset is None else f"The tables are too large to store. {error}"]
    why = _too_large(network, [v for v in range(len(network.names)) if v not in network.regressions])
    return (None, [why]) if why else (network, [])


def _too_large(network: Network, variables: Sequence[int]) -> str | None:
    cells = {network.names[variable]: network.table_cells(variable) for variable in variables}
    if sum(cells.values()) <= MAX_STORED_CELLS:
        return None
    largest = max(cells, key=cells.__getitem__)
    why = f"that of {largest!r} has {cells[largest]:,} cells, and all may have {MAX_STORED_CELLS:,}"
    return f"The tables are too large to store: {why}. Set max_parents to get smaller ones."


def _tables(result: Findings) -> Iterator[tuple[str, pd.DataFrame]]:
    edges = [(*arc, "arc") for arc in result.cpdag.arcs] + [(*link, "link") for link in result.cpdag.links]
    yield "dag.csv", _edge_list(result.arcs)
    yield "cpdag.csv", _edge_list(edges, "kind")
    yield "history.csv", result.history
    if result.strengths is not None:
        yield "strengths.csv", result.strengths
    if result.averaged_arcs is not None:
        yield "averaged.csv", _edge_list(result.averaged_arcs)


def _edge_list(edges: Sequence[tuple[object, ...]], *more_columns: str) -> pd.DataFrame:
    return pd.DataFrame(list(edges), columns=["from", "to", *more_columns], dtype=object)
