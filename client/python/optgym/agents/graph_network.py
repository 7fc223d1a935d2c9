"""A small message-passing network on Programl graphs."""

from typing import Any

import torch
from torch import nn
from torch_geometric.nn import global_mean_pool
from torch_geometric.utils import scatter

_FLOWS = 3  # Control, data and call edges.
_NODE_WIDTH = 16
_ROUNDS = 2


class GraphNetwork(nn.Module):
    """Gives each action's logit and the state's value, from a graph and the episode's history.

    In each round a node takes the mean of its neighbours, apart for each flow and direction.
    """

    def __init__(self, vocabulary: int, history: int, actions: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, _NODE_WIDTH)
        self.rounds = nn.ModuleList(
            nn.Linear((2 * _FLOWS + 1) * _NODE_WIDTH, _NODE_WIDTH) for _ in range(_ROUNDS)
        )
        summary = (_ROUNDS + 1) * _NODE_WIDTH + 1 + history
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(summary, width), nn.Tanh(), nn.Linear(width, outputs))
            for outputs in (actions, 1)
        )

    def forward(self, graphs: Any, history: Any) -> tuple[Any, Any]:
        """`graphs` is a `torch_geometric.data.Batch` of `Graph.to_pyg()`."""
        source, target = graphs.edge_index
        flow = graphs.edge_flow
        senders = torch.cat([source, target])
        inboxes = torch.cat([target * 2 * _FLOWS + flow, (source * 2 + 1) * _FLOWS + flow])
        layers = [self.embedding(graphs.node_text)]
        for update in self.rounds:
            nodes = layers[-1]
            sent = nodes.index_select(0, senders)
            heard = scatter(sent, inboxes, dim_size=len(nodes) * 2 * _FLOWS, reduce="mean")
            layers.append(torch.relu(update(torch.cat([nodes, heard.view(len(nodes), -1)], 1))))
        pooled = global_mean_pool(torch.cat(layers, 1), graphs.batch, graphs.num_graphs)
        sizes = torch.log1p(graphs.ptr.diff()).unsqueeze(1) / 10
        summary = torch.cat([pooled, sizes, history], 1)
        return self.actor(summary), self.critic(summary).squeeze(1)
