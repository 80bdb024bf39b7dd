"""result.json: everything in a result but the rows of data."""

import json
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, Field, NonNegativeInt, StrictBool, StrictInt, StrictStr, ValidationError

from evo_bn.data.labels import as_label
from evo_bn.data.read.table import check_distinct
from evo_bn.errors import InputError
from evo_bn.graph.cpdag import Cpdag
from evo_bn.graph.encoding import Arc
from evo_bn.network.causal.moments import Moments
from evo_bn.network.checks import checked_labels, topological_order
from evo_bn.network.network import Network
from evo_bn.results.findings import Findings
from evo_bn.versions import check_format, settings_of_format_1

FORMAT = 2
FILE_NAME = "result.json"


def to_text(result: Findings, network: Network | None, notes: Sequence[str]) -> str:
    """Strict JSON, with a line for each key of the top level."""
    record = {
        "format": FORMAT,
        "nodes": result.nodes,
        "states": {str(name): labels for name, labels in result.states.items()},
        "rows": result.rows,
        "dag": result.arcs,
        "score": result.score,
        "stop_reason": result.stop_reason,
        "notes": list(dict.fromkeys([*result.notes, *notes])),
        "settings": plain(result.settings),
        "seed": result.settings.get("seed"),
        "versions": result.versions,
        "command": result.command,
        "cpdag": {"arcs": result.cpdag.arcs, "links": result.cpdag.links},
        "runners_up": [{"score": score, "dag": arcs} for score, arcs in result.runners_up],
        "front": [{"score": score, "dag": arcs} for score, arcs in result.front_rows or ()] or None,
        "strengths": result.strength_rows,
        "averaged": result.averaged_arcs,
        "history": {name: plain(column.tolist()) for name, column in result.history.items()},
        "network": None if network is None else network.to_json(),
        "moments": None if network is None else result.moments.model_dump(mode="json"),
    }
    lines = (f'"{key}": {json.dumps(value, allow_nan=False, default=plain)}' for key, value in record.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def plain(value: Any) -> Any:
    """The value in JSON's types, with null for a number that JSON cannot spell."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if pd.api.types.is_list_like(value):
        return [plain(item) for item in value]
    return None if value is None else as_label(value)


_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Share = Annotated[_Number, Field(ge=0, le=1)]
_Label = StrictStr | StrictBool | StrictInt | _Number
_Arcs = tuple[tuple[_Label, _Label], ...]


class _Class(BaseModel, defer_build=True):
    arcs: _Arcs
    links: _Arcs


class _ScoredDag(BaseModel, defer_build=True):
    score: _Number
    dag: _Arcs


class _Record(BaseModel, defer_build=True):
    nodes: tuple[_Label, ...]
    states: dict[str, tuple[_Label, ...]]
    rows: NonNegativeInt
    dag: _Arcs
    score: _Number
    stop_reason: str
    notes: tuple[str, ...]
    settings: dict[str, Any]
    versions: dict[str, str]
    command: str | None
    cpdag: _Class
    runners_up: tuple[_ScoredDag, ...]
    front: tuple[_ScoredDag, ...] | None = None
    strengths: tuple[tuple[_Label, _Label, _Share, _Share], ...] | None
    averaged: _Arcs | None
    history: dict[str, list[_Label | None]]
    network: dict[str, Any] | None
    moments: Moments | None = None


def load[Loaded: Findings](source: Path, kind: type[Loaded]) -> Loaded:
    path = source / FILE_NAME if source.is_dir() else source
    try:
        stored = json.loads(path.read_bytes())
        if not isinstance(stored, dict) or "format" not in stored:
            raise InputError("It is not a result.json.")
        check_format(stored["format"], FORMAT)
        return restore(stored, kind)
    except InputError as error:
        cause = str(error)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"It is damaged at {'/'.join(map(str, problem['loc'][:3]))}: {problem['msg']}."
    except (ValueError, RecursionError) as error:
        cause = f"It is not JSON: {error}."
    except OSError as error:
        cause = f"{error.strerror}."
    raise InputError(f"Cannot read the result {path}. {cause}")


def restore[Loaded: Findings](stored: dict[str, Any], kind: type[Loaded]) -> Loaded:
    record = _Record.model_validate(stored)
    _check(record)
    columns = {
        name: [math.nan if v is None else v for v in values] for name, values in record.history.items()
    }
    result = kind(
        dataset=None,
        arcs=record.dag,
        score=record.score,
        cpdag=Cpdag(record.nodes, record.cpdag.arcs, record.cpdag.links),
        stop_reason=record.stop_reason,
        notes=record.notes,
        settings=settings_of_format_1(record.settings) if stored["format"] == 1 else record.settings,
        logbook=[dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
        runners_up=[(other.score, other.dag) for other in record.runners_up],
        front_rows=[(point.score, point.dag) for point in record.front or ()] or None,
        strength_rows=record.strengths,
        averaged_arcs=record.averaged,
        command=record.command,
    )
    # A fresh result derives these from its data and surroundings.
    result.rows, result.versions = record.rows, record.versions
    result.states = {name: record.states.get(str(name), ()) for name in record.nodes}
    if record.network is not None:
        result.network = network = Network.from_json(record.network)
        variables = list(zip(network.names, network.states, strict=True))
        if variables != list(result.states.items()) or set(network.arcs) != set(record.dag):
            raise InputError("Its network differs from its nodes, states or DAG.")
        if record.moments is not None:
            if not record.moments.fits(network):
                raise InputError("Its moments do not suit its network.")
            result.moments = record.moments
    return result


def _check(record: _Record) -> None:
    """What the types alone do not say."""
    checked_labels(record.nodes, "nodes")
    check_distinct(record.nodes)
    for name in record.nodes if record.rows else ():
        checked_labels(record.states.get(str(name), ()), f"states of {name!r}")
    if len(set(map(len, record.history.values()))) > 1:
        raise InputError("The columns of its history differ in length.")
    _parents(record.nodes, [*record.cpdag.arcs, *record.cpdag.links])
    _parents(record.nodes, [row[:2] for row in record.strengths or ()])
    others = (other.dag for other in (*record.runners_up, *(record.front or ())))
    for dag in (record.dag, record.averaged or (), *others):
        topological_order(record.nodes, _parents(record.nodes, dag))


def _parents(nodes: Sequence[Hashable], arcs: Iterable[Arc]) -> list[list[int]]:
    positions = {name: position for position, name in enumerate(nodes)}
    parents: list[list[int]] = [[] for _ in nodes]
    for parent, child in arcs:
        if parent not in positions or child not in positions or parent == child:
            raise InputError(f"The edge {parent!r} -> {child!r} does not join two of its nodes.")
        parents[positions[child]].append(positions[parent])
    return parents
