import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import optgym
from harness import COUNT, EXPERIMENTAL, OPTGYM, run
from optgym.table import to_table, write_table

FIXTURE = Path(__file__).parent / "fixtures/episode-v1.json"


@pytest.fixture
def replay(daemon):
    def replay_files(*paths):
        command = [OPTGYM, "replay", "--address", daemon.address, *paths]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout

    return replay_files


@pytest.fixture
def saved(make, tmp_path):
    env = make(reward_space=COUNT)
    env.reset()
    env.step(env.action_names.index("sroa"))
    env.multistep(["instcombine", optgym.Pipeline("function(gvn)")])
    path = tmp_path / "an épisode.json"
    env.episode().save(path)
    assert optgym.Episode.load(path) == env.episode()
    return path


def edit(path, change):
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


def test_a_saved_episode_is_valid(saved, replay):
    episode = optgym.Episode.load(saved)
    assert episode.actions == ["sroa", "instcombine", optgym.Pipeline("function(gvn)")]
    assert replay(saved) == (0, f"{saved}: valid: 2 steps, {COUNT} {episode.reward:g}\n")


def test_version_1_keeps_opening_and_brings_its_program(tmp_path):
    episode = optgym.Episode.load(FIXTURE)
    assert episode.actions == ["mem2reg", "instcombine", optgym.Pipeline("function(dce)")]
    assert list(episode.program.files) == ["twice.ll"]
    said = run(OPTGYM, "replay", "--data-dir", tmp_path, FIXTURE).decode()
    assert f": valid: 2 steps, {COUNT} 3" in said


def test_version_1_replays_with_the_passes_that_it_was_played_with(replay, daemon, tmp_path):
    path = FIXTURE.with_name("episode-v1-experimental.json")
    verdict = "it replays as recorded, but makes a wrong program"
    assert verdict in replay(path)[1]
    episode = optgym.Episode.load(path)
    assert to_table([episode], address=daemon.address)["reward"].sum() == episode.reward
    episode.save(tmp_path / "again.json")
    assert optgym.Episode.load(tmp_path / "again.json") == episode
    assert verdict in replay(tmp_path / "again.json")[1]


@pytest.mark.parametrize(
    ("name", "cause"), [("divisor", "the divisor is"), ("finishing", "the finishing passes")]
)
def test_a_corrected_measurement_is_given_with_the_recorded_one_and_the_cause(
    replay, tmp_path, name, cause
):
    path = FIXTURE.with_name(f"episode-v1-{name}.json")
    status, said = replay(path)
    assert status == 0
    assert ": corrected: " in said
    assert f", not {optgym.Episode.load(path).steps[0].reward:g}" in said
    assert cause in said
    newer = Path(shutil.copy(path, tmp_path))
    edit(newer, lambda record: record.update(version=2))
    assert ": failed: " in replay(newer)[1]


def test_version_2_keeps_opening(replay):
    path = FIXTURE.with_name("episode-v2.json")
    assert optgym.Episode.load(path).options == {}
    assert ": valid: " in replay(path)[1]


def test_an_episode_that_breaks_its_program_is_neither_seen_to_work_nor_valid(
    make, replay, tmp_path
):
    env = make(
        benchmark="builtin-v1/expression-parser",
        observation_space="OutputCheck",
        reward_space=COUNT + "Oz",
        options=EXPERIMENTAL,
    )
    assert env.reset()[0].tolist() == [1]
    seen, _, _, _, info = env.multistep(["sroa", "attributor", "default<Oz>"])
    assert (seen.tolist(), info["missing_observations"]) == ([0], ("OutputCheck",))
    env.episode().save(tmp_path / "broken.json")
    status, said = replay(tmp_path / "broken.json")
    assert status == 1
    assert "makes a wrong program" in said


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record.update(checks={}),
        lambda record: record["steps"][0].update(reward=None),
    ],
)
def test_what_could_not_be_compared_is_not_valid(saved, replay, change):
    edit(saved, change)
    assert ": unverified: " in replay(saved)[1]


def test_a_file_saved_on_windows_reads_the_same(saved, replay):
    expected = optgym.Episode.load(saved), replay(saved)
    saved.write_text(saved.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert (optgym.Episode.load(saved), replay(saved)) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record["steps"][1].update(reward=1e6), "step 2 earns"),
        (lambda record: record["steps"].pop(), "IrSha1 ends as"),
        (lambda record: record["steps"][0].update(actions=[{"name": "x"}]), "step 1 fails"),
        (lambda record: record.update(terminated=True), "does not end"),
    ],
)
def test_an_altered_episode_fails_and_the_others_are_still_judged(saved, replay, change, message):
    edit(saved, change)
    status, said = replay(saved, FIXTURE)
    assert status == 1
    assert message in said.splitlines()[0]
    assert ": valid: " in said.splitlines()[1]


def test_an_episode_of_another_compiler_is_unverified(saved, replay):
    edit(saved, lambda record: record.update(compiler_version="LLVM 9", checks={"IrSha1": "0"}))
    status, said = replay(saved)
    assert status == 0
    assert "unverified: recorded with LLVM 9" in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record.update(version=3), "upgrade"),
        (lambda record: record.pop("steps"), "steps"),
        (lambda record: record.update(format="other"), "format"),
        (lambda record: record["steps"][0].update(actions=[{"nmae": "x"}]), "nmae"),
    ],
)
def test_both_readers_refuse_a_bad_file_by_name(saved, replay, change, message):
    edit(saved, change)
    with pytest.raises(optgym.OptgymError, match=f"épisode.*{message}"):
        optgym.Episode.load(saved)
    status, said = replay(saved)
    assert status == 1
    assert message in said


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_table_of_recorded_episodes_holds_what_the_trainer_saw(
    make_vec, daemon, replay, tmp_path, mode
):
    envs = make_vec(max_episode_steps=3, episode_dir=tmp_path, autoreset_mode=mode)
    actions = [envs.action_names.index(name) for name in ("sroa", "gvn", "simplifycfg")]
    first = envs.reset()[0][0]
    rewards = [envs.step([action])[1][0] for action in actions]
    envs.reset()
    envs.step(actions[:1])
    envs.close()

    files = sorted(tmp_path.iterdir())
    assert replay(*files)[1].count(": valid: ") == 2
    table = to_table(files, "Autophase", address=daemon.address)
    assert table["episode"].tolist() == [0, 0, 0, 1]
    assert table["action"].tolist() == actions + actions[:1]
    assert table["reward"].tolist() == rewards + rewards[:1]
    assert table["truncated"].tolist() == [False, False, True, True]
    assert np.array_equal(table["observation"][:3], [first, *table["next_observation"][:2]])


def test_another_backends_episode_replays_and_exports(make, daemon, replay, tmp_path):
    with make("example-countdown", options={"start": 4}, episode_dir=tmp_path) as env:
        env.reset()
        env.multistep(["halve", "decrement"])
    [path] = tmp_path.iterdir()
    assert "valid: 1 steps, Progress 3" in replay(path)[1]
    write_table(to_table([path], address=daemon.address), tmp_path / "table.npz")
    with np.load(tmp_path / "table.npz") as table:
        assert table["next_observation"].tolist() == [[2], [1]]
        assert table["terminated"].tolist() == [False, True]


def test_the_export_command_writes_csv(tmp_path):
    output = tmp_path / "table.csv"
    run(sys.executable, "-m", "optgym.table", FIXTURE, "--observation", COUNT, "--output", output)
    rows = list(csv.DictReader(output.read_text().splitlines()))
    assert [row["action_name"] for row in rows] == ["mem2reg", "instcombine", "function(dce)"]
    assert (rows[0]["observation_0"], rows[0]["next_observation_0"]) == ("5", "2")


def test_an_altered_episode_is_not_exported(saved, daemon):
    edit(saved, lambda record: record["steps"].pop())
    with pytest.raises(optgym.OptgymError, match="ends in another state"):
        to_table([saved], address=daemon.address)


def test_actions_with_functions_and_settings_are_saved_and_replay(make, replay, tmp_path):
    env = make(benchmark="builtin-v1/sudoku", reward_space="CodeSize")
    env.reset()
    actions = [
        optgym.Scoped("sroa", functions=["main"]),
        optgym.Scoped(optgym.Pipeline("default<Oz>"), settings={"inline-threshold": 60}),
        optgym.Scoped(settings={"disable-lsr": True, "pre-RA-sched": "list-burr"}),
    ]
    assert all(env.step(action)[1] != 0 for action in actions)
    env.episode().save(tmp_path / "episode.json")
    assert optgym.Episode.load(tmp_path / "episode.json").actions == actions
    assert replay(tmp_path / "episode.json")[0] == 0
