"""What the tests of sizes and settings share."""

from harness import ROOT, run

SHAPES = ROOT / "tests/data/freestanding/shapes.cc"
TARGETS = ["x86_64-linux-gnu", "aarch64-linux-gnu", "thumbv7em-none-eabi", "riscv64-linux-gnu"]
SECTIONS = ["-ffunction-sections", "-fdata-sections"]


def stock_object(bitcode, folder, target, level, *flags):
    finished = run("opt", "--discard-value-names", "-passes=default<O0>", input=bitcode)
    made = folder / "stock.o"
    clang = ["clang", "--no-default-config", f"--target={target}", f"-{level}", "-w", *flags]
    run(*clang, "-Xclang", "-disable-llvm-passes", "-c", "-xir", "-", "-o", made, input=finished)
    return made


def symbol_sizes(path):
    rows = [line.split() for line in run("llvm-nm", "-S", path).decode().splitlines()]
    return {row[3]: int(row[1], 16) for row in rows if len(row) == 4}


def names(daemon, session):
    return daemon.get(session, "FunctionNames").split("\n")
