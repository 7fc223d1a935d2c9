"""Graphs and per-function features."""

import json
import re
import subprocess

import numpy as np
import pytest

from harness import OPTGYM, run, value

LOOP = """
@limit = global i32 10
declare void @tick(i32)
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @tick(i32 %i)
  call void @tick(i32 %i)
  %next = add i32 %i, 1
  %end = load i32, ptr @limit
  %more = icmp slt i32 %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}
"""


def array(ints):
    return np.array(ints.values).reshape(ints.shape).tolist()


def labels(daemon, name):
    spaces = daemon.describe(env="llvm-passes").envs[0].observations
    return next(list(space.labels) for space in spaces if space.name == name)


@pytest.fixture
def loop(daemon):
    return daemon.reset(daemon.add({"loop.ll": LOOP})).session


@pytest.mark.parametrize("benchmark", ["builtin-v1/ledger", "libs-v1/xxhash"])
def test_programl_arrays_are_the_json_graph(daemon, benchmark):
    session = daemon.reset(benchmark).session
    daemon.step(session, "default<O3>")
    graph, listed = daemon.get(session, "Programl"), json.loads(daemon.get(session, "ProgramlJson"))
    assert graph.num_nodes == len(listed["nodes"])
    assert list(graph.names) == [function["name"] for function in listed["graph"]["function"]]
    for key in ("type", "function", "block"):
        assert array(graph.nodes[key]) == [node[key] for node in listed["nodes"]]
    for key in ("flow", "position"):
        assert array(graph.edges[key]) == [link[key] for link in listed["links"]]
    ends = [[link[end] for link in listed["links"]] for end in ("source", "target")]
    assert array(graph.edge_index) == ends
    words = labels(daemon, "Programl")
    for word, node in zip(graph.nodes["text"].values, listed["nodes"], strict=True):
        known = node["text"] in words
        assert words[word] in ([node["text"]] if known else ["[integer]", "[vector]", "[array]"])


def test_programl_is_the_same_in_another_daemon(daemon, start):
    graphs = [
        each.get(each.step(each.reset("builtin-v1/ledger").session, "sroa").session, "Programl")
        for each in (daemon, start("--cache-mb=0"))
    ]
    assert graphs[0] == graphs[1]


def test_programl_json_has_each_nodes_text(daemon, loop):
    nodes = json.loads(daemon.get(loop, "ProgramlJson"))["nodes"]
    texts = {(n["type"], n["text"], n["features"]["full_text"][0]) for n in nodes[1:]}
    assert nodes[0] == {"block": 0, "function": 0, "id": 0, "text": "[external]", "type": 0}
    assert texts >= {
        (0, "; undefined function", ""),
        (0, "add", "%3 = add i32 %2, 1"),
        (1, "i32", "i32 %3"),
        (2, "i32", "i32 1"),
        (2, "ptr", "@limit = global i32 10"),
    }


def test_control_flow_graph_has_blocks_and_their_edges(daemon, loop):
    graph = daemon.get(loop, "ControlFlowGraph")
    names = labels(daemon, "ControlFlowGraph")
    rows = [dict(zip(names, row, strict=True)) for row in array(graph.nodes["features"])]
    assert [row["loop_depth"] for row in rows] == [0, 1, 0]
    assert list(rows[1].values()) == [7, 1, 1, 0, 2, 1, 0]
    assert array(graph.edge_index) == [[0, 1, 1], [1, 1, 2]]
    assert array(graph.edges["position"]) == [0, 0, 1]
    assert array(graph.nodes["function"]) == [1, 1, 1]


def test_call_graph_counts_calls(daemon, loop):
    graph = daemon.get(loop, "CallGraph")
    assert list(graph.names) == ["tick", "main"]
    assert array(graph.edge_index) == [[1], [0]]
    assert array(graph.edges["calls"]) == [2]
    assert array(graph.nodes["features"]) == [[0, 0, 1, 0, 1, 0, 0], [9, 3, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize("name", ["Autophase", "InstCount"])
def test_function_rows_sum_to_the_modules(daemon, name):
    session = daemon.step(daemon.reset("builtin-v1/ledger").session, "sroa", "inline").session
    reply = daemon.observe(session, name, "Function" + name, "FunctionNames", "Ir")
    rows = array(reply.observations["Function" + name].ints)
    assert np.sum(rows, axis=0).tolist() == value(reply, name)
    printed = re.findall(r"^(?:define|declare) .*?@([\w.]+)\(", value(reply, "Ir"), re.MULTILINE)
    assert value(reply, "FunctionNames").split("\n") == printed
    assert len(rows) == len(printed)


@pytest.mark.parametrize("name", ["Programl", "ControlFlowGraph", "CallGraph"])
def test_show_draws_every_node_and_edge(daemon, loop, name):
    command = [OPTGYM, "show", "--address", daemon.address, "--session", loop, "--graph", name]
    dot = run(*command).decode()
    graph = daemon.get(loop, name)
    edges = [[int(a), int(b)] for a, b in re.findall(r"^  (\d+) -> (\d+) ", dot, re.MULTILINE)]
    assert dot.startswith(f"digraph {name} {{")
    assert len(re.findall(r"^  \d+ \[", dot, re.MULTILINE)) == graph.num_nodes
    assert np.transpose(edges).tolist() == array(graph.edge_index)


def test_show_takes_a_file_passes_and_a_function(data_dir, tmp_path):
    source = tmp_path / "my program.c"
    source.write_text("int one(int x) { return x ? 1 : x + 1; }\nint two(void) { return 2; }\n")
    show = [OPTGYM, "show", "--data-dir", data_dir, source]
    dot = run(*show, "--function=one", "--passes=default<O2>").decode()
    assert re.findall(r'^  label="(\w+)"', dot, re.MULTILINE) == ["one"]
    assert dot.count("[label=") == 1
    wrong = subprocess.run([*show, "--function=twoo"], capture_output=True, text=True)
    assert wrong.returncode == 2
    assert 'did you mean "two"?' in wrong.stderr
