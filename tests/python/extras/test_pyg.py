import pytest
from torch_geometric.data import Batch
from torch_geometric.nn import GCNConv


@pytest.mark.parametrize(
    ("name", "field"), [("Programl", "node_text"), ("ControlFlowGraph", "node_features")]
)
def test_pytorch_geometric_batches_and_convolves_graphs(make_vec, name, field):
    envs = make_vec(num_envs=2, observation_space=name)
    graphs, _ = envs.reset(options={"benchmark": ["builtin-v1/crc32", "builtin-v1/qsort"]})
    batch = Batch.from_data_list([graph.to_pyg() for graph in graphs])
    assert batch.validate()
    assert batch.ptr.diff().tolist() == [graph.num_nodes for graph in graphs]
    features = batch[field].reshape(batch.num_nodes, -1).float()
    assert GCNConv(features.shape[1], 4)(features, batch.edge_index).shape == (batch.num_nodes, 4)
