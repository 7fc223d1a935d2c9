"""Gymnasium spaces for the observations whose size has no bound. A batch of them is a tuple."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import DTypeLike, NDArray

from optgym.graph import Graph

_SAMPLE_SIZE = 8


class _Unbounded(gymnasium.Space[Any]):
    def __init__(self, *parameters: object) -> None:
        super().__init__()
        self._parameters = parameters

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._parameters == other._parameters

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class TextSpace(_Unbounded):
    """Any str."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: None = None, probability: None = None) -> str:
        return self.np_random.bytes(_SAMPLE_SIZE).hex()


class BytesSpace(_Unbounded):
    """Any bytes."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, bytes)

    def sample(self, mask: None = None, probability: None = None) -> bytes:
        return self.np_random.bytes(_SAMPLE_SIZE)


class RaggedSpace(_Unbounded):
    """Arrays whose `dimensions` have -1 where the length varies."""

    def __init__(self, dimensions: Sequence[int], dtype: DTypeLike) -> None:
        super().__init__(tuple(dimensions), np.dtype(dtype))
        self.dimensions = tuple(dimensions)
        self.dtype = np.dtype(dtype)

    def contains(self, x: Any) -> bool:
        return (
            isinstance(x, np.ndarray)
            and (x.dtype, x.ndim) == (self.dtype, len(self.dimensions))
            and all(ours in (-1, its) for ours, its in zip(self.dimensions, x.shape, strict=True))
        )

    def sample(self, mask: None = None, probability: None = None) -> NDArray[Any]:
        shape = [_SAMPLE_SIZE if length < 0 else length for length in self.dimensions]
        return self.np_random.integers(_SAMPLE_SIZE, size=shape).astype(self.dtype)

    def __repr__(self) -> str:
        return f"RaggedSpace({self.dimensions}, {self.dtype})"


class GraphSpace(_Unbounded):
    """`optgym.Graph`s."""

    def __init__(self, vocabulary: Sequence[str] = ()) -> None:
        self.vocabulary = tuple(vocabulary)
        super().__init__(self.vocabulary)

    def contains(self, x: Any) -> bool:
        return (
            isinstance(x, Graph)
            and bool(np.all((x.edge_index >= 0) & (x.edge_index < x.num_nodes)))
            and all(len(array) == x.num_nodes for array in x.nodes.values())
            and all(len(array) == x.num_edges for array in x.edges.values())
        )

    def sample(self, mask: None = None, probability: None = None) -> Graph:
        edge_index = self.np_random.integers(_SAMPLE_SIZE, size=(2, _SAMPLE_SIZE))
        return Graph(_SAMPLE_SIZE, edge_index, vocabulary=self.vocabulary)
