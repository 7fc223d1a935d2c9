"""Graph observations."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Graph:
    """A directed multigraph.

    `edge_index` has the shape [2, edges]. The arrays in `nodes` and `edges` have a row for each.
    They may hold positions in `names`, such as the module's functions, or in `vocabulary`.
    """

    num_nodes: int
    edge_index: Ints
    nodes: dict[str, Ints] = field(default_factory=dict)
    edges: dict[str, Ints] = field(default_factory=dict)
    names: Sequence[str] = ()
    vocabulary: Sequence[str] = field(default=(), repr=False)

    @property
    def num_edges(self) -> int:
        return int(self.edge_index.shape[1])

    def to_pyg(self) -> Any:
        """A `torch_geometric.data.Data` on the same memory, with `node_NAME` and `edge_NAME`."""
        import torch
        from torch_geometric.data import Data

        arrays = {"edge_index": self.edge_index}
        arrays |= {f"node_{name}": array for name, array in self.nodes.items()}
        arrays |= {f"edge_{name}": array for name, array in self.edges.items()}
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        return Data(num_nodes=self.num_nodes, **tensors)

    def to_networkx(self) -> Any:
        """A `networkx.MultiDiGraph`, whose nodes and edges have the arrays' rows as attributes."""
        import networkx

        graph = networkx.MultiDiGraph(names=list(self.names), vocabulary=self.vocabulary)
        graph.add_nodes_from(enumerate(_rows(self.nodes, self.num_nodes)))
        sources, targets = self.edge_index.tolist()
        graph.add_edges_from(zip(sources, targets, _rows(self.edges, self.num_edges), strict=True))
        return graph

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Graph)
            and (self.num_nodes, tuple(self.names)) == (other.num_nodes, tuple(other.names))
            and np.array_equal(self.edge_index, other.edge_index)
            and _same(self.nodes, other.nodes)
            and _same(self.edges, other.edges)
        )


def _rows(arrays: dict[str, Ints], count: int) -> list[dict[str, Any]]:
    columns = {name: array.tolist() for name, array in arrays.items()}
    return [{name: column[i] for name, column in columns.items()} for i in range(count)]


def _same(ours: dict[str, Ints], theirs: dict[str, Ints]) -> bool:
    return ours.keys() == theirs.keys() and all(np.array_equal(ours[k], theirs[k]) for k in ours)
