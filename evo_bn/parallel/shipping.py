"""Tasks and results as bytes for other processes, with shared objects sent by reference."""

import io
import pickle
import traceback
from collections.abc import Sequence
from ctypes import c_bool
from typing import Any

import cloudpickle

from evo_bn.parallel.pool import perform


class _Pickler(cloudpickle.Pickler):
    places: dict[int, int]

    def persistent_id(self, item: object) -> int | None:
        return self.places.get(id(item))


def pack(value: object, shared: Sequence[object] = ()) -> bytes:
    """Lambdas and functions from a notebook travel too."""
    buffer = io.BytesIO()
    pickler = _Pickler(buffer)
    pickler.places = {id(item): place for place, item in enumerate(shared)}
    pickler.dump(value)
    return buffer.getvalue()


class _Unpickler(pickle.Unpickler):
    shared: Sequence[object]

    def persistent_load(self, place: int) -> object:
        return self.shared[place]


def unpack(packed: bytes, shared: Sequence[object] = ()) -> Any:
    unpickler = _Unpickler(io.BytesIO(packed))
    unpickler.shared = shared
    return unpickler.load()


def answer(request: bytes, shared: Sequence[object], halt: c_bool) -> bytes:
    """On a worker: perform a packed (function, task), and pack the outcome."""
    try:
        function, task = unpack(request, shared)
        return pack(perform(function, task, halt), shared)
    except Exception as error:
        trace = "On a worker:\n" + traceback.format_exc()
        error.add_note(trace)
        try:
            unpack(packed := pack(error))
        except Exception:  # not every exception survives the journey
            return pack(RuntimeError(trace))
        return packed


def read_answer(packed: bytes, shared: Sequence[object]) -> tuple[Any, float]:
    if isinstance(outcome := unpack(packed, shared), Exception):
        raise outcome
    return outcome
