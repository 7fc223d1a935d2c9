"""The projects of projects.toml: their sources, and their builds with stock compilers."""

import os
import random
import shlex
import shutil
import subprocess
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PICOLIBC = "/usr/lib/picolibc/arm-none-eabi"
SECTIONS = "-ffunction-sections -fdata-sections -Wl,--gc-sections"
# The toolchain's clang, with this machine's headers and libraries, as `optgym cc` has them.
CLANG = ("clang --no-default-config --sysroot=/", "clang++ --no-default-config --sysroot=/")


@dataclass(frozen=True)
class Project:
    name: str
    source: str
    build: str
    binary: str
    test: str
    folder: str = ""
    bench: str = ""
    cpu: str = ""
    tuning: bool = False


@dataclass(frozen=True)
class Stock:
    """A stock compiler, with flags that prevail over the project's own."""

    drivers: tuple[str, str]
    flags: str

    @property
    def is_gcc(self) -> bool:
        return self.drivers[0].endswith("gcc")


def read_projects() -> dict[str, Project]:
    table = tomllib.loads(Path(__file__).with_name("projects.toml").read_text())
    return {name: Project(name, **fields) for name, fields in table.items()}


def shell(command: str, folder: Path, environment: Mapping[str, str]) -> None:
    done = subprocess.run(
        ["sh", "-c", command],
        cwd=folder,
        env=os.environ | dict(environment),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode != 0:
        raise RuntimeError(f"`{command}` fails in {folder}:\n{done.stdout[-3000:]}")


def download(project: Project, work: Path) -> Path:
    """Gets the upstream archive with apt, whose own lists and settings stay as they are."""
    apt, folder = work / "apt", work / "sources" / project.source
    options = (
        "-o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts=$APT -o Dir::Cache=$APT "
        "-o Dir::State::Lists=$APT/lists"
    )
    if not (apt / "lists").exists():
        (apt / "lists/partial").mkdir(parents=True)
        listing = "apt-get indextargets --format 'deb-src $(REPO_URI) bookworm main'"
        shell(
            f"{listing} 'Codename: bookworm' | sort -u >debian.list && apt-get {options} update",
            apt,
            {"APT": str(apt)},
        )
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.glob("*.orig.tar.*")):
        # Debian's own changes come along, and are not needed.
        command = f"apt-get {options} source --download-only $SOURCE || ls *.orig.tar.*"
        shell(command, folder, {"APT": str(apt), "SOURCE": project.source})
    return min(folder.glob("*.orig.tar.*"))


def fresh_tree(project: Project, work: Path, label: str) -> Path:
    top = work / project.name / label
    shutil.rmtree(top, ignore_errors=True)
    top.mkdir(parents=True)
    archive = download(project, work)
    subprocess.run(["tar", "-xf", archive, "--strip-components=1"], cwd=top, check=True)
    return top / project.folder


def write_inputs(tree: Path, seed: int) -> None:
    """The files of `bench`: 4 MB of words, some much more common than others."""
    chance = random.Random(seed)
    words = [
        "".join(chance.choices("etaoinshrdlucmb", k=chance.randint(2, 9))) for _ in range(9000)
    ]
    drawn = chance.choices(words, [1 / rank for rank in range(1, 9001)], k=650_000)
    lines = [" ".join(drawn[at : at + 10]) for at in range(0, len(drawn), 10)]
    (tree / "text").write_text("\n".join(lines) + "\n")
    items = "".join(f'<p id="{n}"><b>{line}</b> &amp;</p>\n' for n, line in enumerate(lines))
    (tree / "text.xml").write_text(f"<text>{items}</text>\n")


def environment_for(project: Project, *, gcc: bool = False) -> dict[str, str]:
    if not project.cpu:
        return {}
    script = f"-T{ROOT}/examples/firmware/board.ld"
    machine = f"-mcpu={project.cpu} -mthumb -mfloat-abi=soft"
    run = (
        "qemu-system-arm -M mps2-an386 -display none -chardev stdio,id=out "
        "-semihosting-config enable=on,chardev=out -kernel"
    )
    if gcc:
        return {
            "MACHINE": f"{machine} --specs=picolibc.specs",
            "BOARD": f"--oslib=semihost --crt0=semihost {script}",
            "RUN": run,
        }
    query = ["arm-none-eabi-gcc", *machine.split(), "-print-libgcc-file-name"]
    libgcc = Path(subprocess.check_output(query, text=True).strip())
    libc = f"{PICOLIBC}/lib/" + "/".join(libgcc.parts[-4:-1])
    return {
        "MACHINE": f"--target=arm-none-eabi {machine} --sysroot={PICOLIBC}",
        "BOARD": f"-nostdlib {script} -Wl,-z,norelro {libc}/crt0-semihost.o -L{libc} -lc "
        f"-lsemihost {libgcc}",
        "RUN": run,
    }


def small_builds(project: Project, *, gcc: bool) -> Iterator[Stock]:
    """The builds that an engineer who counts bytes would try."""
    drivers, linkers = CLANG, ["-fuse-ld=lld -Wl,--icf=safe -Qunused-arguments"]
    if gcc and project.cpu:
        drivers, linkers = ("arm-none-eabi-gcc", "arm-none-eabi-g++"), [""]
    elif gcc:
        drivers, linkers = ("/usr/bin/gcc", "/usr/bin/g++"), ["", "-fuse-ld=gold -Wl,--icf=safe"]
    for level in ("-Oz", "-Os"):
        for lto in ("-fno-lto", "-flto"):
            for linker in linkers:
                yield Stock(drivers, f"{level} {lto} {SECTIONS} {linker}".strip())


def build_stock(project: Project, stock: Stock, tree: Path) -> dict[str, str]:
    """Builds it in `tree`. Gives the environment that its tests then need."""
    environment = environment_for(project, gcc=stock.is_gcc)
    if stock.is_gcc:
        environment["PATH"] = f"/usr/bin:{os.environ['PATH']}"  # For its own linker and archiver.
    for name, driver in zip(("CC", "CXX"), stock.drivers, strict=True):
        wrapper = tree / f"stock-{name}"
        wrapper.write_text(f'#!/bin/sh\nexec {driver} "$@" {stock.flags}\n')
        wrapper.chmod(0o755)
        environment[name] = shlex.quote(str(wrapper))
    shell(project.build, tree, environment)
    return environment


def size_of(binary: Path) -> int:
    fields: Sequence[str] = subprocess.check_output(["llvm-size", binary], text=True).split()
    return int(fields[6]) + int(fields[7])
