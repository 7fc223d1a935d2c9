"""What the README tells a new user to do."""

import json
import re
import sys

from harness import COUNT, OPTGYM, ROOT, run


def block(language):
    (text,) = re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    return text


def test_the_grpcurl_session(daemon):
    script = block("sh").replace("localhost:50051", daemon.address)
    printed = run("bash", "-euo", "pipefail", "-c", script).decode()
    stepped, observed, closed = json.loads("[" + printed.replace("}\n{", "},{") + "]")
    assert (stepped["step"], stepped["changed"]) == (2, True)
    assert stepped["rewards"][COUNT] > 0
    assert len(stepped["observations"]["Autophase"]["ints"]["values"]) == 56
    assert observed["observations"]["Commandline"]["text"].endswith("function(gvn)")
    assert int(observed["observations"]["ObjectSize"]["integer"]) > 0
    assert closed == {}


def test_the_python_example(data_dir, monkeypatch):
    monkeypatch.setenv("OPTGYM_DATA_DIR", str(data_dir))
    assert run(sys.executable, "-c", block("python") + "print(len(observation))").strip() == b"56"


def test_the_demo_prints_a_result_that_its_actions_give(daemon):
    printed = run(OPTGYM, "demo", "--address", daemon.address, "--seconds=1").decode()
    benchmark = re.search(r"(libs-v1/\S+),", printed)[1]
    actions = re.search(r"actions: (.*)", printed)[1].split()
    (result,) = daemon.evaluate(
        [actions], benchmark, observations=[COUNT, COUNT + "Oz", "OutputCheck"]
    )
    assert not result.errors
    for label, name in [("optgym", COUNT), ("-Oz", COUNT + "Oz")]:
        assert int(re.search(rf"  {label} +(\d+)", printed)[1]) == result.observations[name].integer
    assert "steps per second" in printed
