"""Array messages as NumPy arrays."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from optgym.v1 import gym_pb2 as pb

# From this many integers on, NumPy decodes their bytes faster than Python can hand them over.
_BULK = 1000


def _varints(data: bytes) -> NDArray[np.int64]:
    raw = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(raw < 0x80)
    values = raw[ends].astype(np.int64)
    unfinished = np.flatnonzero(raw[ends - 1] >= 0x80)
    at = ends[unfinished] - 1
    while len(at):
        values[unfinished] = values[unfinished] << 7 | raw[at] & 0x7F
        longer = raw[at - 1] >= 0x80
        unfinished, at = unfinished[longer], at[longer] - 1
    return values


def stack(messages: Sequence[pb.Ints | pb.Floats]) -> NDArray[Any]:
    """Messages of one shape, along a new first dimension."""
    shape = messages[0].shape[:]
    size = math.prod(shape)
    if isinstance(messages[0], pb.Floats):
        rows: NDArray[Any] = np.array([each.values[:] for each in messages], np.float64)
    elif size * len(messages) < _BULK:
        rows = np.array([each.values[:] for each in messages], np.int64)
    else:
        # A serialised Ints is varints from end to end, and its values are the last of them.
        varints = _varints(b"".join([each.SerializeToString() for each in messages]))
        rows = np.ascontiguousarray(varints.reshape(len(messages), -1)[:, -size:])
    return rows.reshape(len(messages), *shape)


def array(message: pb.Ints | pb.Floats) -> NDArray[Any]:
    return stack([message]).reshape(message.shape[:])
