"""CompilerGym's datasets, as archives of their layouts with our own programs, and debian-v1.

Every install of the former has --from: no test contacts their hosts.
"""

import bz2
import functools
import http.server
import json
import os
import shutil
import threading

import pytest
from dataset_tools import CRC32, QSORT, Datasets, checksums, count, ir, listing, output_of, pack

from harness import COUNT, PROGRAMS, ROOT, value

CBENCH = "llvm_bitcodes-10.0.0-cBench-v1-linux.tar.bz2"
ANGHA = "AnghaBench-d8034ac8562b8c978376008f4b33df01b8887b19"
CHSTONE = "patmos_HLS-e62d878ceb91e5a18007ca2e0a9602ee44ff7d59/benchmarks/CHStone"
OLD_C = "twice(x) { return undeclared(x) * 2; }\n"
DEBIAN = json.loads((ROOT / "datasets/programs/debian-v1/manifest.json").read_text())


@pytest.fixture
def datasets(tmp_path):
    return Datasets(tmp_path / "data")


@pytest.fixture
def own_daemon(datasets, start):
    return start(data_dir=datasets.data_dir)


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.path = self.path.removeprefix("http://elsewhere.invalid")  # As a proxy.
        if self.path.startswith("/moved/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.end_headers()
        elif self.path.startswith("/cut/"):
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
            self.wfile.write(b"short")
        else:
            super().do_GET()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address of a loopback server of tmp_path."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{httpd.server_port}/"
        httpd.shutdown()


def cbench(folder):
    return pack(folder / CBENCH, {"cBench-v1/qsort.bc": QSORT, "cBench-v1/crc32.bc": CRC32})


def test_cbench_downloads_and_steps_under_its_own_name(datasets, own_daemon, server, tmp_path):
    inputs = {"runtime_data/telecom_data/1.pcm": "used", "runtime_data/telecom_data/2.pcm": "not"}
    sums = checksums(cbench(tmp_path), pack(tmp_path / "cBench-v0-runtime-data.tar.bz2", inputs))
    done = datasets("install", "cbench-v1", f"--from={server}moved/", sums)
    assert f"downloading {CBENCH}" in done.stderr
    assert listing(own_daemon, dataset="cbench-v1", split="test") == [
        "cbench-v1/crc32",
        "cbench-v1/qsort",
    ]
    reply = own_daemon.reset("benchmark://cbench-v1/qsort", observations=[COUNT])
    assert value(own_daemon.step(reply.session, "sroa"), COUNT) < value(reply, COUNT)
    files = datasets.records("cbench-v1")["crc32"]["run"]["files"]
    assert [(datasets.root("cbench-v1") / file).read_text() for file in files] == ["used", "1\n"]
    assert not list(datasets.root("cbench-v1").rglob("2.pcm"))


def test_a_download_goes_through_the_proxy(datasets, server, tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", server)
    source = f"--from=http://elsewhere.invalid/{CBENCH}"
    datasets("install", "cbench-v1", source, checksums(cbench(tmp_path)))
    assert "crc32" in datasets.records("cbench-v1")


def test_the_archive_alone_is_enough(datasets, server, tmp_path):
    done = datasets("install", "cbench-v1", f"--from={server}{CBENCH}", checksums(cbench(tmp_path)))
    assert "can't be run" in done.stderr
    assert "run" not in datasets.records("cbench-v1")["crc32"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("", "not 601fff3944c866f6"), ("absent/", "404"), ("cut/", "can't download")],
)
def test_a_bad_download_installs_nothing(datasets, server, tmp_path, path, cause):
    cbench(tmp_path)
    assert cause in datasets.refusal("install", "cbench-v1", f"--from={server}{path}")
    assert datasets.table()["cbench-v1"][0] == "available"


def test_the_archive_of_another_dataset_is_refused(datasets, tmp_path):
    archive = cbench(tmp_path)
    message = datasets.refusal("install", "npb-v0", f"--from={archive}", checksums(archive))
    assert "not the archive of npb-v0" in message


@pytest.mark.parametrize(
    ("dataset", "member", "content", "name"),
    [
        *[
            pytest.param(dataset, f"{dataset}/1.bc", CRC32, "1", id=dataset)
            for dataset in ["blas-v0", "github-v0", "linux-v0", "mibench-v1", "npb-v0"]
            + [f"{project}-v0" for project in ("opencv", "tensorflow")]
        ],
        ("anghabench-v1", f"{ANGHA}/zfs/extr_a.c_f.c", OLD_C, "zfs/extr_a.c_f"),
        ("jotaibench-v0", "jotaibench/jotaibench-v0/extr_b.c", OLD_C, "extr_b"),
        ("poj104-v1", "ProgramData/1/17.txt", "main() { int a[MAX]; cin >> a[0]; }", "1/17"),
        ("poj104-v1", "ProgramData/2/3.txt", "void main() { char s[LEN]; gets(s); }", "2/3"),
        (
            "clgen-v0",
            "clgen-1000/kernels/0a.cl",
            "__kernel void A(__global float4* a) { a[get_global_id(0)] *= 2; }",
            "0a",
        ),
    ],
)
def test_each_layout_gives_programs_that_load(
    data_dir, daemon, tmp_path, dataset, member, content, name
):
    datasets = Datasets(data_dir)
    datasets.install(dataset, pack(tmp_path / "copy", {member: content, "README": "words"}))
    try:
        assert datasets.names(dataset) == [name]
        assert count(daemon, f"{dataset}/{name}") > 0
    finally:
        datasets("remove", dataset)


def test_a_chstone_program_is_its_folders_main_file(datasets, own_daemon, tmp_path):
    files = {
        f"{CHSTONE}/sha/sha_driver.c": '#include "sha.c"\nmain() { printf("%d", sha()); }',
        f"{CHSTONE}/sha/sha.c": "#include <stdio.h>\nint sha(void) { return 5; }",
        f"{CHSTONE}/mips/mips.c": "int main() {}",
    }
    datasets.install("chstone-v0", pack(tmp_path / "copy.tar.gz", files, "w:gz"))
    assert datasets.names("chstone-v0", "--split=test") == ["mips", "sha"]
    assert output_of(own_daemon, datasets, "chstone-v0/sha", tmp_path / "run") == "5"


def test_compilergyms_list_of_names_chooses_the_programs(datasets, tmp_path):
    files = {f"{ANGHA}/a/{name}.c": OLD_C for name in ("x", "y", "z")}
    archive = pack(tmp_path / (ANGHA.split("-")[1] + ".tar.gz"), files, "w:gz")
    names = tmp_path / "llvm_bitcodes-10.0.0-anghabench-v1-linux-manifest.bz2"
    names.write_bytes(bz2.compress(b"a/z\na/x\n"))
    datasets("install", "anghabench-v1", f"--from={tmp_path}", checksums(archive, names))
    assert datasets.names("anghabench-v1") == ["a/x", "a/z"]


@pytest.mark.skipif(not shutil.which("apt-get"), reason="there is no apt-get")
def test_debian_installs_through_apt_and_its_programs_run(datasets, own_daemon, tmp_path):
    datasets("install", "debian-v1")
    programs = {program["name"]: program for program in DEBIAN["programs"]}
    assert datasets.names("debian-v1") == sorted(programs)
    for name in ["bzip2", "stb-sprintf"]:  # From a source package, and from a binary one.
        output = output_of(own_daemon, datasets, f"debian-v1/{name}", tmp_path / name)
        assert output == programs[name]["run"]["expected_stdout"]
    for project in ["libgsm", "lua", "zlib"]:
        name = next(n for n, p in programs.items() if p["project"] == project and "run" not in p)
        assert "aarch64" in ir(own_daemon, f"debian-v1/{name}", target="aarch64-linux-gnu")


def test_the_corpus_installs_with_each_project_in_one_split(datasets, own_daemon, tmp_path):
    datasets("install", "corpus-v1")
    manifest = json.loads((PROGRAMS / "corpus-v1/manifest.json").read_text())
    splits = {each["name"]: each["split"] for each in manifest["packages"]}
    assert all(splits[each["project"]] == each["split"] for each in manifest["programs"])
    modules = sum(len(each["modules"]) for each in manifest["packages"])
    assert len(datasets.names("corpus-v1")) == modules + len(manifest["programs"])
    assert "thumbv7em" in ir(own_daemon, "corpus-v1/lwip-tcp", target="thumbv7em-none-eabi")
    (program,) = (each for each in manifest["programs"] if each["name"] == "cjson")
    output = output_of(own_daemon, datasets, "corpus-v1/cjson", tmp_path / "cjson")
    assert output == program["run"]["expected_stdout"]


def test_debian_checks_the_files_of_a_local_folder(datasets, tmp_path):
    (tmp_path / DEBIAN["packages"][0]["file"]).write_text("something else")
    message = datasets.refusal("install", "debian-v1", f"--from={tmp_path}")
    assert f"not {DEBIAN['packages'][0]['sha256']}" in message


def test_without_apt_debian_asks_for_a_folder(datasets, tmp_path):
    message = datasets.refusal("install", "debian-v1", env=os.environ | {"PATH": str(tmp_path)})
    assert "apt-get is not on PATH" in message
    assert "--from" in message
