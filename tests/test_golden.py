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
