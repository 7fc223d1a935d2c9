"""LLVM's source, from Debian's package of it."""

import hashlib
import shutil
import subprocess
import tarfile
import urllib.request
from pathlib import Path

ARCHIVE = "pool/main/l/llvm-toolchain-22/llvm-toolchain-22_22.1.8.orig.tar.xz"
SHA256 = "b49b9277aef97616320b2da259e1f8174c65b0ce2fbe2e8629644a97693402fe"
RELEASES = ("bullseye", "bookworm", "trixie", "forky", "duke", "sid")
WAY_OUT = f"get {ARCHIVE} from a Debian mirror, and give it as --source"


def _mirrors() -> list[str]:
    """apt's sources that serve a release of Debian's. Some may be a third party's."""
    if not (apt := shutil.which("apt-get")):
        return []
    command = [apt, "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    sources = (line.partition(" ") for line in dict.fromkeys(lines))
    return [url for release, _, url in sources if release in RELEASES and url.startswith("http")]


def _download(into: Path) -> None:
    failure = "this machine's apt knows no Debian mirror"
    for mirror in _mirrors():
        print(f"==> downloading {mirror}{ARCHIVE} (200 MB)", flush=True)
        try:
            with (
                urllib.request.urlopen(mirror + ARCHIVE, timeout=60) as reply,
                into.open("wb") as file,
            ):
                return shutil.copyfileobj(reply, file)
        except OSError as error:
            failure = f"{mirror} answered: {error}"
    raise SystemExit(f"{failure}; {WAY_OUT}")


def unpack(archive: Path | None, folder: Path) -> None:
    """Makes `folder`/llvm/lib. Without an `archive`, it downloads one."""
    if archive is None:
        archive = folder / Path(ARCHIVE).name
        _download(archive)
    try:
        with archive.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise SystemExit(f"can't read LLVM's source: {error}; {WAY_OUT}") from error
    if digest != SHA256:
        raise SystemExit(f"{archive} is not the source that was checked; {WAY_OUT}")

    def libraries(member: tarfile.TarInfo, into: str) -> tarfile.TarInfo | None:
        name = member.name.partition("/")[2]
        wanted = name.startswith("llvm/lib/") and not name.startswith("llvm/lib/Target/")
        return tarfile.data_filter(member.replace(name=name), into) if wanted else None

    print("==> unpacking it", flush=True)
    with tarfile.open(archive, "r|xz") as tar:
        tar.extractall(folder, filter=libraries)
