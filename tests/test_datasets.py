"""Installed datasets: their format, listing and splits, and changing them under a daemon."""

import json
import shutil
import subprocess
import time

import pytest
from dataset_tools import (
    CRC32,
    DATA,
    QSORT,
    Datasets,
    count,
    ir,
    kill_workers,
    listing,
    pack,
    pages,
    source,
)

from harness import COUNT, ROOT, Code, failure, wait_until


@pytest.fixture
def datasets(tmp_path):
    return Datasets(tmp_path / "data")


def npb(folder, **programs):
    files = {f"npb-v0/{name}.bc": content for name, content in programs.items()}
    return pack(folder / "npb.tar.gz", files, "w:gz")


def test_the_list_shows_what_is_there_and_what_can_be_installed(datasets, tmp_path):
    datasets.install("npb-v0", npb(tmp_path, a=QSORT, b=CRC32))
    table = datasets.table()
    assert table["npb-v0"] == ["installed", "2", "0", "2", "0"]
    assert table["builtin-v1"][:2] == ["built-in", str(len(datasets.names("builtin-v1")))]
    assert table["csmith-v0"][0] == "endless"
    assert table["cbench-v1"][0] == table["debian-v1"][0] == "available"


def test_a_daemon_sees_installs_replacements_and_removals(datasets, start, tmp_path):
    daemon = start(data_dir=datasets.data_dir)
    code, reason, message = failure(daemon.reset, "npb-v0/a")
    assert (code, reason) == (Code.NOT_FOUND, "UNKNOWN_DATASET")
    assert "optgym datasets install npb-v0" in message
    datasets.install("npb-v0", npb(tmp_path, a=QSORT))
    assert "@build_table" not in ir(daemon, "npb-v0/a")
    assert "already" in datasets.install("npb-v0", npb(tmp_path, a=CRC32)).stdout
    datasets.install("npb-v0", npb(tmp_path, a=CRC32), "--replace")
    assert "@build_table" in ir(daemon, "benchmark://npb-v0/a")
    assert "npb-v0/a" in listing(daemon)
    datasets("remove", "npb-v0")
    assert failure(daemon.reset, "npb-v0/a")[1] == "UNKNOWN_DATASET"
    assert "npb-v0/a" not in listing(daemon)


def test_a_session_outlives_its_dataset_which_is_deleted_afterwards(datasets, start, tmp_path):
    datasets.install("npb-v0", npb(tmp_path, a=QSORT))
    daemon = start("--cache-mb=0", data_dir=datasets.data_dir)
    session = daemon.reset("npb-v0/a").session
    before = daemon.get(session, COUNT)
    datasets("remove", "npb-v0")
    assert failure(daemon.reset, "npb-v0/a")[1] == "UNKNOWN_DATASET"
    datasets("list")
    kill_workers(daemon)
    daemon.step(session, "sroa")
    assert daemon.get(session, COUNT) < before
    daemon.stop()
    datasets("list")
    assert datasets.versions() == []


def test_installs_at_once_all_succeed_and_leave_one_copy(datasets, tmp_path):
    archive = npb(tmp_path, **{f"p{i}": CRC32 for i in range(100)})
    command = datasets.command("install", "npb-v0", *source(archive))
    racers = [subprocess.Popen(command + extra) for extra in ([], [], ["--replace"], ["--replace"])]
    assert [racer.wait() for racer in racers] == [0] * 4
    assert len(datasets.names("npb-v0")) == 100
    assert len(datasets.versions()) == 1


def test_a_killed_install_leaves_the_old_dataset_and_no_litter(datasets, tmp_path):
    datasets.install("npb-v0", npb(tmp_path, old=QSORT))
    archive = npb(tmp_path, **{f"p{i}": b"x" for i in range(10_000)})
    with subprocess.Popen(
        datasets.command("install", "npb-v0", "--replace", *source(archive))
    ) as p:
        wait_until(lambda: any(datasets.data_dir.glob("tmp/*/*/npb-v0/p1.bc")))
        p.kill()
    assert datasets.names("npb-v0") == ["old"]
    assert list((datasets.data_dir / "tmp").iterdir()) == []
    datasets.install("npb-v0", npb(tmp_path, new=QSORT), "--replace")
    assert datasets.names("npb-v0") == ["new"]


def copy_of_version_1(datasets):
    shutil.copytree(DATA / "installed-v1", datasets.data_dir, symlinks=True)
    return datasets.data_dir / "datasets/sample"


def test_format_version_1_still_opens(datasets, start):
    copy_of_version_1(datasets)
    daemon = start(data_dir=datasets.data_dir)
    names = ["sample/lib/answer", "sample/main", "sample/program"]
    assert listing(daemon, dataset="sample", split="validation") == names
    text = ir(daemon, "sample/program")
    assert "ret i32 42" in text
    assert "@main" in text


def test_a_newer_format_is_refused_by_name(datasets, start):
    header = copy_of_version_1(datasets) / "dataset.json"
    header.write_text(json.dumps(json.loads(header.read_text()) | {"version": 2}))
    code, reason, _ = failure(start(data_dir=datasets.data_dir).reset, "sample/main")
    assert (code, reason) == (Code.FAILED_PRECONDITION, "NEWER_FORMAT")


def test_a_damaged_dataset_is_reported_and_can_be_removed(datasets):
    index = copy_of_version_1(datasets) / "validation.index"
    index.write_bytes(index.read_bytes()[:-9])
    assert datasets.table()["sample"][0] == "unreadable"
    assert "optgym datasets remove sample" in datasets.refusal("list", "sample")
    datasets("remove", "sample")
    assert "sample" not in datasets.table()


def test_a_million_names_are_paged_and_found_quickly(datasets, start):
    folder = copy_of_version_1(datasets)
    header = json.loads((folder / "dataset.json").read_text()) | {"indexes": []}
    names = [f"p{i:07}" for i in range(1_000_000)]
    splits = {"train": names[:-1:2], "validation": names[1:-1:2], "test": names[-1:]}
    for split, some in splits.items():
        text = "".join(name + '\t{"sources":["lib/answer.ll"]}\n' for name in some)
        (folder / f"{split}.index").write_text(text)
        header["indexes"].append({"split": split, "benchmarks": len(some), "bytes": len(text)})
    (folder / "dataset.json").write_text(json.dumps(header))
    daemon = start(data_dir=datasets.data_dir)
    assert listing(daemon, dataset="sample", page_size=99_999) == ["sample/" + n for n in names]
    assert listing(daemon, dataset="sample", split="test") == ["sample/p0999999"]
    assert count(daemon, "sample/p0777777") == 1

    def seconds(token):
        began = time.perf_counter()
        next(pages(daemon, dataset="sample", page_token=token, page_size=10))
        return time.perf_counter() - began

    def best(token):
        return min(seconds(token) for _ in range(20))

    assert best("sample/p0999900") < 10 * best("sample/p0000001")


def test_splits_go_by_project_and_hold_out_enough(daemon):
    programs = {
        f"{path.parent.name}/{program['name']}": program
        for path in ROOT.glob("datasets/programs/*/manifest.json")
        for program in json.loads(path.read_text())["programs"]
    }
    projects = {(program["project"], program["split"]) for program in programs.values()}
    assert len(projects) == len(dict(projects))
    assert {split for _, split in projects} == {"train", "validation", "test"}
    # Without installing anything, and counting only third-party code.
    held_out = [programs[name] for name in listing(daemon, dataset="libs-v1", split="test")]
    assert {program["split"] for program in held_out} == {"test"}
    assert len(held_out) >= 20
    assert len({program["project"] for program in held_out}) >= 4
    assert sum("run" in program for program in held_out) >= 6
    assert sum("run" in programs[name] for name in listing(daemon, dataset="builtin-v1")) >= 24
    assert sum("run" in programs[name] for name in listing(daemon, dataset="libs-v1")) >= 12


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ([], "say one of list, install"),
        (["instal", "x"], 'did you mean "install"'),
        (["install"], "name a dataset"),
        (["install", "cbench-v2", "--from=."], 'did you mean "cbench-v1"'),
        (["install", "builtin-v1"], "built in"),
        (["remove", "libs-v1"], "built in"),
        (["remove", "../tmp"], "unknown installed dataset"),
        (["list", "--link=x"], 'unknown flag "--link"'),
        (["list", "builtin-v1", "--split=tset"], "unknown split"),
        (["import", "../up", "."], "can't name a dataset"),
        (["import", "cbench-v1", "."], "choose another name"),
        (["import", "mine", "absent.c"], "there is no file"),
        (["import", "mine", ".", "--args=1"], "--args requires --link"),
    ],
)
def test_a_mistaken_command_says_the_way_out(datasets, tmp_path, words, advice):
    assert advice in datasets.refusal(*words, cwd=tmp_path)
