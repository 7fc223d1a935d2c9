"""For each flag that `optgym cc` understands, LLVM's own choices must give clang's own object."""

import re
import shlex
import subprocess

import pytest

from harness import OPTGYM, ROOT, STOCK_CLANG, policy_file, run
from optgym.policy_server import PolicyServer

# Something for most flags to act on. It is C, and also C++, and needs no header.
SOURCE = r"""
extern int puts(const char*);
extern void use(void*);
int counts[64], zero = 0; __thread int mine; extern __thread int theirs; char letter = -1;
static const char* const kNames[] = {"north", "east", "south", "west"};
static int triple(int x) { return x * 3 + letter; }
__attribute__((constructor)) static void begin(void) { mine = theirs; }
const char* name(unsigned i) { return kNames[i & 3]; }
int pick(int n) {
  switch (n) { case 0: return puts(__FILE__); case 1: return triple(zero); case 2: use(0); break;
               case 3: return mine; case 5: use(counts); return 7; case 6: return puts("six"); }
  return n;
}
long sum(const int* values, int count) {
  char buffer[100]; long total = 0;
  for (int i = 0; i < count; ++i) total += triple(values[i]);
  for (int i = 0; i < 4; ++i) use(buffer + i);
  return total;
}
double blend(double* p, double a) { p[0] += p[2]; p[1] += p[3]; double b = a * p[4]; return b + a; }
int crowd(volatile int* p, int n) {
  int a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7], s = 0;
  int i = p[8], j = p[9], k = p[10], l = p[11], m = p[12], o = p[13], q = p[14], r = p[15];
  while (n--) { use(0); s += p[n] * a + p[s] / b; if (s & 1) s ^= c * d + e * p[f] + p[g] * h; }
  use(0); return s + a * i + b * j + c * k + d * l + e * m + f * o + g * q + h * r;
}
void scale(float* values, int count) {
#pragma omp parallel for simd
  for (int i = 0; i < count; ++i) values[i] *= 3;
}
void copy(int* to, const int* from, unsigned long n) { __builtin_memcpy(to, from, n); }
#ifdef __cplusplus
struct Shape { virtual ~Shape() { use(this); } virtual int sides() { return triple(1); } };
Shape* shape() { static Shape first; Shape other; use(&other); return &first; }
#endif
"""

# What build systems and distributions give. Every policy must act on these.
ORDINARY = [
    "-O3 -DNDEBUG -std=gnu11 -fPIC -MD -MT a.o -MF a.d -MP",  # CMake
    "c++ -O2 -g -std=gnu++20 -fPIE -fvisibility=hidden -fvisibility-inlines-hidden -isystem .",
    # Meson
    "-O3 -I. -fdiagnostics-color=always -D_FILE_OFFSET_BITS=64 -Wall -Winvalid-pch -pthread "
    "-MD -MQ a.o",
    "-g -O2 -DHAVE_CONFIG_H -fPIC -DPIC -Wp,-MD,a.d",  # autotools
    # Debian
    "-g -O2 -Werror=implicit-function-declaration -ffile-prefix-map=/usr=. "
    "-fstack-protector-strong "
    "-fstack-clash-protection -Wformat -Werror=format-security -fcf-protection -Wdate-time "
    "-D_FORTIFY_SOURCE=2",
    # Fedora
    "-O2 -fexceptions -g -grecord-gcc-switches -pipe "
    "-Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -m64 "
    "-march=x86-64-v2 -mtune=generic -fasynchronous-unwind-tables -mtls-dialect=gnu2 -fPIC "
    "-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer",
    "-O2 -fno-plt -ftrivial-auto-var-init=zero -fstrict-flex-arrays=3 "
    "-fzero-call-used-regs=used-gpr "
    "-fno-delete-null-pointer-checks -fno-strict-overflow -fno-strict-aliasing -fstack-protector "
    "--param=ssp-buffer-size=4",
    "-O2 -g --target=aarch64-linux-gnu -march=armv8.2-a+crc -mbranch-protection=standard -fPIC",
]
RARER = [
    "-Oz -ffunction-sections -fdata-sections -fno-addrsig -fno-ident -fcommon "
    "-fmerge-all-constants",
    "-Os -fno-pic -fshort-enums -funsigned-char -ffreestanding -UNDEBUG -mno-red-zone -nostdinc",
    "-O1 -fno-builtin-puts -fno-inline-functions -fno-jump-tables -fno-optimize-sibling-calls "
    "-falign-functions=64 -ftrapv",
    "-O2 -fno-inline -ffp-contract=off -fno-math-errno -fno-trapping-math -mfma "
    "-fgnu89-inline -fms-extensions",
    "-O2 -fPIC -fsemantic-interposition -ftls-model=initial-exec -mcmodel=small "
    "-finstrument-functions",
    "-O2 -pg -frecord-command-line -v -w -pedantic-errors -fdiagnostics-absolute-paths "
    "-fmessage-length=80",
    "-O2 -gline-tables-only -gdwarf-4 -gno-column-info -fno-caret-diagnostics -iquote . "
    "-idirafter .",
    "-Os -g3 -fdebug-macro -fstandalone-debug -include empty.h -imacros empty.h -static -S",
    "-O2 -g -fno-eliminate-unused-debug-types -include-pch empty.pch",
    "c++ -Oz -std=c++20 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-use-cxa-atexit "
    "-nostdinc++ "
    "-fno-sized-deallocation -fno-char8_t -ftemplate-depth=99 -fconstexpr-steps=9999 "
    "-ftemplate-backtrace-limit=3",
    "c++ -O2 -fno-diagnostics-show-option -fdiagnostics-show-template-tree -fno-show-column -H "
    "-fdiagnostics-format=msvc -fdiagnostics-show-category=name -fmacro-backtrace-limit=3 "
    "-fconstexpr-backtrace-limit=3 -fansi-escape-codes -fno-elide-type -fconstexpr-depth=99 "
    "-fbracket-depth=300 -fsized-deallocation -faligned-new -fno-operator-names -fchar8_t "
    "-fstrict-enums -fno-elide-constructors",
    "-O2 -fshort-wchar -trigraphs -fdollars-in-identifiers -fno-asm -mfpmath=sse -mstackrealign "
    "-fexcess-precision=standard -fopenmp",
    "-O2 -fopenmp-simd",
    "-O2 -mllvm -inline-threshold=5 -mllvm -align-all-functions=6",
]
TUNING = [
    "-O3 -fno-vectorize -fno-slp-vectorize -fno-unroll-loops",
    "-O1 -funroll-loops -ftree-vectorize",
]
# llvm-regalloc and llvm-eviction lack these targets, or can't do what these flags ask.
IF_CLANG_GENERATES = [
    "-Oz --target=riscv32-unknown-elf -march=rv32imc -mabi=ilp32 -msmall-data-limit=8 "
    "-mcmodel=medany",
    "-O2 -g --target=riscv64-linux-gnu -fPIC",
    "-Oz --target=thumbv6m-none-eabi -mfloat-abi=soft",
    "-Os -g --target=arm-none-eabi -mcpu=cortex-m4 -mthumb -mfloat-abi=hard",
    "-O2 --target=armv7a-linux-gnueabihf",
    "-Oz --target=wasm32-wasip1",
    "-O2 -m32",
    "-O2 -g -gsplit-dwarf -gz=zlib -Wa,--noexecstack -Wa,-mrelax-relocations=no "
    "-fno-use-init-array",
    "-O2 -ffunction-sections -fno-unique-section-names -fno-zero-initialized-in-bss "
    "-fstack-size-section "
    "-fstack-usage -Wframe-larger-than=9999 -falign-loops=64 -mcmodel=medium",
    "-O2 -S -fno-verbose-asm",
    "-O2 -S -emit-llvm",
    "-O2 -emit-llvm",
]
IF_CLANG_OPTIMISES = [
    "-O2 -fsanitize=address,undefined -fsanitize-trap=shift "
    "-fno-sanitize-address-use-odr-indicator",
    "-O2 --coverage",
]
REFUSED = [
    "-ffast-math",
    "-ffp-contract=fast",
    "-fsanitize=address",
    "--coverage",
    "-fprofile-generate",
    "-Rpass=inline",
    "-fveclib=libmvec",
    "-fpatchable-function-entry=4",
    "-floop-interchange",
    "-fno-discard-value-names",
    "-glldb",
    "-MJa.json",
    "--target=powerpc64le-linux-gnu",
]


@pytest.fixture(scope="module")
def servers():
    """Each takes LLVM's own choices, and notes that it was asked."""
    asked = []

    def decide(_seen, decision):
        asked.append(decision)
        return decision.default_index

    with (
        PolicyServer(decide, "llvm-inlining") as optimiser,
        PolicyServer(decide, "llvm-eviction") as generator,
    ):
        yield {"optimiser": optimiser.address, "generator": generator.address, "asked": asked}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    (tmp_path / "a.c").write_text(SOURCE)
    (tmp_path / "empty.h").write_text("")
    run("clang", *STOCK_CLANG, "-O2", "-c", "-xc-header", "empty.h", "-o", "empty.pch")
    return tmp_path


def command(flags):
    """Which of cc and c++, and the arguments."""
    words = flags.split()
    driver = words.pop(0) if words[0] == "c++" else "cc"
    return driver, [*words, "-c", "-x", "c++" if driver == "c++" else "c", "a.c", "-o", "a.o"]


def product(path, flags):
    """IR is compared without the name of the file that it was last read from."""
    return run("opt", "-S", input=path.read_bytes()) if "-emit-llvm" in flags else path.read_bytes()


def build(folder, policy, flags):
    """What optgym says, and whether its file is clang's."""
    driver, arguments = command(flags)
    system = STOCK_CLANG if "--target" not in flags or "-linux" in flags else STOCK_CLANG[:1]
    run("clang++" if driver == "c++" else "clang", *system, *arguments)
    stock = product(folder / "a.o", flags)
    (folder / "a.o").unlink()
    done = subprocess.run([OPTGYM, driver, *policy, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return re.findall("optgym: .*", done.stderr), product(folder / "a.o", flags) == stock


@pytest.mark.parametrize(
    ("stages", "flags"),
    [("optimiser", flags) for flags in ORDINARY + RARER + TUNING + IF_CLANG_GENERATES]
    + [("generator", flags) for flags in ORDINARY + RARER + TUNING + IF_CLANG_OPTIMISES]
    + [("optimiser generator", ORDINARY[4])],
)
def test_stock_choices_give_clangs_own_object(folder, servers, stages, flags):
    servers["asked"].clear()
    policy = [f"--policy-server={servers[stage]}" for stage in stages.split()]
    assert build(folder, policy, flags) == ([], True)
    assert servers["asked"] or "-fno-inline" in flags


def test_every_understood_flag_is_tried(folder):
    table = re.sub("//.*", "", (ROOT / "client/cc/understood_flags.def").read_text())
    rows = set("".join(re.findall('"(.*)"', table.replace('")', ' "'))).split())
    words = set()
    # test_cc_links.py tries -flto.
    for flags in ORDINARY + RARER + TUNING + IF_CLANG_GENERATES + IF_CLANG_OPTIMISES + ["-flto"]:
        driver, arguments = command(flags)
        plan = subprocess.run([OPTGYM, driver, "-###", *arguments], capture_output=True, text=True)
        words.update(shlex.split(plan.stderr.splitlines()[-1]))

    def is_tried(row):
        return (
            any(each.startswith(row[:-1]) for each in words)
            if row[-1] == "*"
            else row.rstrip("@") in words
        )

    # test_cc.py links in the same call, which gives -dumpdir.
    assert [row for row in sorted(rows - {"-dumpdir@"}) if not is_tried(row)] == []


@pytest.mark.parametrize("flags", ORDINARY)
def test_a_searched_policy_acts_in_an_ordinary_build(folder, flags):
    policy = policy_file(folder / "policy.json", {"a.c": ["sroa"]})
    assert build(folder, [policy], flags) == ([], False)


@pytest.mark.parametrize("flag", REFUSED)
def test_any_other_flag_leaves_the_file_to_clang_and_is_named(folder, servers, flag):
    [warning], same = build(
        folder, [f"--policy-server={servers['optimiser']}"], f"-O2 -g -Wall {flag} -fPIC"
    )
    assert warning.endswith(f"is not used, because of {flag}")
    assert same


@pytest.mark.parametrize("flag", ["-gsplit-dwarf", "-fno-use-init-array", "-Wa,--noexecstack"])
def test_a_flag_for_clangs_code_generator_keeps_an_allocator_out(folder, servers, flag):
    [warning], same = build(folder, [f"--policy-server={servers['generator']}"], f"-O2 -g {flag}")
    assert warning.endswith(f"because of {flag}")
    assert same


def test_a_policy_of_passes_is_kept_out_by_flags_that_tune_clangs_pipeline(folder):
    policy = policy_file(folder / "policy.json", {"a.c": ["default<O2>"]})
    [warning], same = build(folder, [policy], "-O2 -fno-vectorize -fno-unroll-loops")
    assert warning.endswith("because of -fno-vectorize -fno-unroll-loops")
    assert same
