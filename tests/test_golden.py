"""Observations against what CompilerGym itself reported."""

import json

import pytest

from harness import COUNT, ROOT, value

GOLDEN = sorted((ROOT / "tests/golden").glob("*.ll"))


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_counts_equal_compilergyms(daemon, path):
    expected = json.loads(path.with_suffix(".json").read_text())
    names = ["Autophase", "InstCount", COUNT]
    reply = daemon.reset(daemon.add({path.name: path.read_text()}), observations=names)
    assert {name: value(reply, name) for name in names} == {name: expected[name] for name in names}


def summarise(graph):
    """In the form of the golden files' `Programl`."""

    def total(items, key, names, amount=lambda item: 1):
        return {
            name: sum(amount(item) for item in items if item[key] == number)
            for number, name in enumerate(names)
        }

    nodes, links, flows = graph["nodes"], graph["links"], ["control", "data", "call"]
    return {
        "functions": len(graph["graph"]["function"]),
        "nodes": {"total": len(nodes)}
        | total(nodes, "type", ["instruction", "variable", "constant"]),
        "edges": {"total": len(links)} | total(links, "flow", flows),
        "position_sum": total(links, "flow", flows, lambda link: link["position"]),
    }


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_programl_equals_compilergyms(daemon, path):
    reply = daemon.reset(daemon.add({path.name: path.read_text()}), observations=["ProgramlJson"])
    expected = json.loads(path.with_suffix(".json").read_text())["Programl"]
    assert summarise(json.loads(value(reply, "ProgramlJson"))) == expected
