"""What docs/architecture.md says of the layers, where Bazel's visibility can't see it."""

import re
import shutil
from pathlib import Path

from harness import ROOT, run

LAYERS = ("service", "client")


def test_a_package_includes_only_what_it_depends_on():
    undeclared = set()
    for build in (each for layer in LAYERS for each in (ROOT / layer).rglob("BUILD")):
        declared = set(re.findall(r'"//([\w/]+)(?::(?!__)\w+)?"', build.read_text()))
        declared.add(str(build.parent.relative_to(ROOT)))
        for source in [*build.parent.glob("*.cc"), *build.parent.glob("*.h")]:
            for folder in re.findall(r'#include "([\w/]+)/', source.read_text()):
                if folder.startswith(LAYERS) and folder not in declared:
                    undeclared.add(f"{source.relative_to(ROOT)}: {folder}")
    assert not sorted(undeclared)


def test_the_daemon_the_datasets_and_search_use_no_backends_code():
    for layer in ("service/daemon", "service/datasets", "service/sandbox", "client/search"):
        builds = list((ROOT / layer).rglob("BUILD"))
        assert builds
        assert not [each for each in builds if re.search(r'backends/[\w/]+"', each.read_text())]


def test_the_daemon_links_no_llvm_and_workers_no_protobuf_or_abseil():
    daemon = Path(shutil.which("optgym"))
    worker = daemon.parents[1] / "libexec/optgym/optgym-llvm"
    symbols = {each: run("llvm-nm", each) for each in (daemon, worker)}
    for namespace, owner in [(b"N4llvm", worker), (b"N4absl", daemon), (b"8protobuf", daemon)]:
        assert [each for each in symbols if namespace in symbols[each]] == [owner]
