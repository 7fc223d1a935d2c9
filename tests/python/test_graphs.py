import networkx
import pytest

GRAPHS = ["Programl", "ControlFlowGraph", "CallGraph"]


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_holds_the_daemons_arrays(make, daemon, name):
    graph, _ = make(observation_space=name).reset()
    sent = daemon.get(daemon.reset().session, name)
    assert (graph.num_nodes, list(graph.names)) == (sent.num_nodes, sent.names)
    assert graph.edge_index.ravel().tolist() == sent.edge_index.values
    for ours, theirs in ((graph.nodes, sent.nodes), (graph.edges, sent.edges)):
        assert {key: (list(a.shape), a.ravel().tolist()) for key, a in ours.items()} == {
            key: (a.shape, a.values) for key, a in theirs.items()
        }


def test_networkx_gets_every_node_and_edge_with_its_attributes(make, library):
    graph, _ = make(benchmark=library, observation_space="Programl").reset()
    converted = graph.to_networkx()
    assert isinstance(converted, networkx.MultiDiGraph)
    assert (len(converted), converted.number_of_edges()) == (graph.num_nodes, graph.num_edges)
    texts = [graph.vocabulary[text] for _, text in converted.nodes(data="text")]
    assert (texts.count("add"), texts.count("ret")) == (1, 2)
    edges = zip(*graph.edge_index.tolist(), graph.edges["flow"].tolist(), strict=True)
    assert sorted(converted.edges(data="flow")) == sorted(edges)


def test_a_vector_gives_a_tuple_of_graphs(make_vec):
    envs = make_vec(num_envs=2, observation_space="Programl")
    start = envs.reset()[0]
    graphs = envs.step([envs.action_names.index(name) for name in ("sroa", "globalsplit")])[0]
    assert graphs in envs.observation_space
    assert graphs[0] != start[0] == graphs[1]
