"""The environments loop-nest and mlir-schedule, against NumPy, C and stock mlir-opt."""

import ctypes
import json
import os
import random
import re
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.lib.stride_tricks import sliding_window_view

import optgym  # noqa: F401
from harness import OPTGYM, Code, Daemon, attempt, failure, pipeline, run

NEST, MLIR = ENVS = "loop-nest", "mlir-schedule"
MLIR_OPT = Path(os.environ["OPTGYM_TOOLS_DIR"]) / "mlir-21.1.8/bin/mlir-opt"
LIBRARIES = Path(os.environ["OPTGYM_PREFIX"]) / "lib"
THOROUGH = 10 if os.environ.get("OPTGYM_THOROUGH") else 1
PRODUCT = "matmul-v0/37_70_45"


def convolve(image, filters):
    windows = sliding_window_view(image, filters.shape[:2], axis=(0, 1))
    return np.einsum("hwcrs,rscf->hwf", windows, filters)


KERNELS = {
    PRODUCT: np.matmul,
    "matmul-v0/1_33_1": np.matmul,
    "matmul-bias-relu-v0/19_83_140": lambda a, b, bias: np.maximum(a @ b + bias, 0),
    "batch-matmul-v0/3_13_21_17": np.matmul,
    "conv-v0/5_9_20_7_3": convolve,
    "conv-bias-relu-v0/4_7_18_3_2": lambda a, b, bias: np.maximum(convolve(a, b) + bias, 0),
    "reduce-v0/23_301": lambda a: a.sum(1),
    "add-v0/1003": np.add,
}
# It reads its argument %c as the start of the sum, transposes, and has a tail of two operations.
LINALG = """
func.func @layer(%a: tensor<21x30xf32>, %bt: tensor<40x30xf32>, %c: tensor<21x40xf32>)
    -> tensor<21x40xf32> {
  %e = tensor.empty() : tensor<30x40xf32>
  %b = linalg.transpose ins(%bt : tensor<40x30xf32>) outs(%e : tensor<30x40xf32>)
      permutation = [1, 0]
  %p = linalg.matmul ins(%a, %b : tensor<21x30xf32>, tensor<30x40xf32>)
      outs(%c : tensor<21x40xf32>) -> tensor<21x40xf32>
  %f = tensor.empty() : tensor<21x40xf32>
  %t = linalg.tanh ins(%p : tensor<21x40xf32>) outs(%f : tensor<21x40xf32>) -> tensor<21x40xf32>
  %r = linalg.mul ins(%t, %c : tensor<21x40xf32>, tensor<21x40xf32>)
      outs(%f : tensor<21x40xf32>) -> tensor<21x40xf32>
  return %r : tensor<21x40xf32>
}
"""
# Its result is the last element that it meets but one, so the order of its loops matters.
ORDERED = """
func.func @f(%a: tensor<4x5x6xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i)>],
      iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%a : tensor<4x5x6xf32>) outs(%c : tensor<4xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %y = arith.subf %x, %sum : f32
    linalg.yield %y : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
"""


@pytest.fixture(scope="module")
def loops(data_dir):
    started = Daemon(data_dir, "--backends=loops")
    yield started
    assert started.stop() == 0


def named(name, **parameters):
    return {"name": name, "parameters": {key: str(each) for key, each in parameters.items()}}


def assert_computes(code, header, right, folder):
    """Calls an object file on arrays that are not aligned, and that it must leave alone."""
    stem = folder / str(len(list(folder.iterdir())))
    stem.with_suffix(".o").write_bytes(code)
    link = ["-shared", "-lm", "-lomp", f"-Wl,-rpath,{LIBRARIES},-z,defs"]
    run("clang", stem.with_suffix(".o"), *link, "-o", stem.with_suffix(".so"))
    shapes = [
        json.loads(each.replace("][", ",")) for each in re.findall(r"\*   \w+(\S+\])", header)
    ]
    chance = np.random.default_rng(0)
    arrays = [
        chance.normal(size=np.prod(each) + 1).astype("f")[1:].reshape(each) for each in shapes
    ]
    inputs = [each.astype("d") for each in arrays[:-1]]
    ctypes.CDLL(stem.with_suffix(".so")).kernel(
        *(ctypes.c_void_p(each.ctypes.data) for each in arrays)
    )
    np.testing.assert_allclose(arrays[-1], right(*inputs), atol=2e-4, err_msg=header)
    assert all(map(np.array_equal, inputs, arrays))


def assert_right(daemon, session, right, folder):
    header = daemon.get(session, "Header")
    reply = daemon.observe(session, "Object", "OutputCheck")
    for error in reply.errors.values():
        pytest.fail(header.splitlines()[0] + error.message)
    assert_computes(reply.observations["Object"].data, header, right, folder)


def wander(daemon, env, program, seed):
    """Odd seeds start from a proposal. Verbs are as likely as each other, whatever their forms."""
    chance = random.Random(f"{program} {seed}")
    names = [each.name for each in daemon.describe(env=env).envs[0].actions]
    isa = chance.choice(["native", "native", "x86-64"])
    session = daemon.reset(program, env, options={"isa": isa}).session
    for _ in range(seed % 2 * 3):
        if proposals := daemon.get(session, "Proposals").splitlines():
            daemon.step(session, pipeline(chance.choice(proposals)))
    for _ in range(2 if seed % 2 else 25 if env == NEST else 7):
        legal = [n for n in daemon.observe(session).decision.legal if names[n] != "finish"]
        verbs = sorted({names[n].split("-")[0] for n in legal})
        verb = chance.choice(verbs + ["tile"] * 3 * ("tile" in verbs)) if verbs else ""
        if verb:
            daemon.step(session, chance.choice([n for n in legal if names[n].startswith(verb)]))
    return session


@pytest.mark.parametrize("program", KERNELS)
@pytest.mark.parametrize("env", ENVS)
def test_every_legal_schedule_computes_what_numpy_does(loops, env, program, tmp_path):
    for seed in range(4 * THOROUGH):
        assert_right(loops, wander(loops, env, program, seed), KERNELS[program], tmp_path)


def test_a_users_linalg_is_scheduled_as_it_was_saved(loops, tmp_path):
    program = loops.add({"my layer.MLIR": "\ufeff" + LINALG.replace("\n", "\r\n")})
    for seed in range(4 * THOROUGH):
        session = wander(loops, MLIR, program, seed)
        assert_right(loops, session, lambda a, bt, c: np.tanh(a @ bt.T + c) * c, tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("linalg.tanh", "linalg.tahn", "kernel.mlir:10:.*tahn"),
        ("xf32", "xf64", "tensors of f32"),
        ("21x", "99999999x", "elements in an array"),
        ("\nfunc.func", "func.func @other() { return }\nfunc.func", "one public function"),
        (LINALG, "", "one public function"),
        (LINALG, "func.func @f(%a: memref<4xf32>) { return }", "memrefs"),
    ],
)
def test_linalg_that_cannot_be_scheduled_is_refused_with_the_cause(loops, old, new, message):
    with pytest.raises(Exception, match=message):
        loops.add({"a.mlir": LINALG.replace(old, new) + "\n"})


def test_stock_mlir_opt_applies_the_script_to_the_same_effect(loops, tmp_path):
    session = loops.reset(loops.add({"a.mlir": LINALG}), MLIR).session
    loops.step(session, named("tile", axis="d1", size=16), named("pack", input="B"), "fuse")
    loops.step(session, "tile-0-by-4", "tile-2-by-2", "tile-2-by-1", named("unroll", loop=3))
    assert loops.step(session, "vectorise", "finish").done
    assert loops.get(session, "Schedule") == "d1:16p+B d0:4p d2:2 d2:1u fuse vectorise"
    (tmp_path / "script.mlir").write_text(loops.get(session, "Script"))

    def stock(text):
        library = f"--transform-preload-library=transform-library-paths={tmp_path}/script.mlir"
        return run(MLIR_OPT, library, "--transform-interpreter", input=text.encode()).decode()

    ours = loops.get(session, "Ir")
    assert stock(loops.get(session, "Source")) == ours
    assert stock(LINALG).count("vector.fma") == ours.count("vector.fma") == 2 * 2 * (4 + 1)
    assert ours.index("scf.for") < ours.index("math.tanh") < ours.rindex("scf.for")


def test_the_cursor_moves_splits_and_resizes(loops):
    session = loops.reset("matmul-v0/100_64_8", NEST).session
    loops.step(session, named("split", size=5), "grow", "swap-down", "swap-down", "unroll")
    loops.step(session, "up", "up", "split-16", "double", "swap-down", "swap-down", "vectorise")
    assert loops.get(session, "Schedule") == "m:6 n:32 k:1 m:1u n:1v"
    assert loops.get(session, "LoopTree").splitlines() == [
        "for m in 16 r 4",
        "  for n in 2",
        "    for k in 8",
        "      for m in 6 [unroll]",
        "        for n in 32 [vector]  <--",
        "          out += A * B",
    ]
    table = loops.observe(session, "Loops").observations["Loops"].ints
    assert list(table.values[:16]) == [100, 6, 4, 0, 0, 0, 0, 0, 0, 0, 0, 6 * 64, 6 * 8, 0, 0, 0]
    assert not any(table.values[5 * 16 :])


@pytest.mark.parametrize(
    ("env", "action", "reason"),
    [
        (NEST, "swap-up", "ILLEGAL_ACTION"),
        (NEST, named("split", size=38), "ILLEGAL_ACTION"),
        (NEST, pipeline("k:1t"), "ILLEGAL_ACTION"),
        (NEST, pipeline("m:1u n:1u k:1u"), "ILLEGAL_ACTION"),
        (NEST, pipeline("m:1v n:1"), "ILLEGAL_ACTION"),
        (NEST, pipeline("m:0"), "BAD_PIPELINE"),
        (NEST, pipeline("m:4+C"), "BAD_PIPELINE"),
        (MLIR, "vectorise", "ILLEGAL_ACTION"),
        (MLIR, "fuse", "ILLEGAL_ACTION"),
        (MLIR, named("tile", axis="q"), "BAD_PARAMETER"),
        (MLIR, named("tile", axis="k", size=0), "ILLEGAL_ACTION"),
        (MLIR, pipeline("m:1 " * 17), "ILLEGAL_ACTION"),
    ],
)
def test_an_illegal_action_leaves_the_state_as_it_stood(loops, env, action, reason):
    start = loops.reset(PRODUCT, env, observations=["LoopTree"])
    assert failure(loops.step, start.session, action)[:2] == (Code.INVALID_ARGUMENT, reason)
    now = loops.observe(start.session)
    assert (now.step, now.observations, now.decision) == (0, start.observations, start.decision)


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("matmul-v0/4096_4096_4096", Code.RESOURCE_EXHAUSTED),
        ("conv-v0/9999999999_9999999999_9999999999_9999999999_9999999999", Code.RESOURCE_EXHAUSTED),
        ("reduce-v0/1_70000", Code.RESOURCE_EXHAUSTED),
        ("matmul-v0/4_4", Code.INVALID_ARGUMENT),
        ("matmul-v0/4_0_4", Code.INVALID_ARGUMENT),
    ],
)
def test_sizes_that_are_wrong_or_too_large_are_refused(loops, program, code):
    for env in ENVS:
        assert failure(loops.reset, program, env)[0] == code


def test_a_wrong_kernel_earns_nothing(loops):
    start = loops.reset(loops.add({"a.mlir": ORDERED}), MLIR, rewards=["Speedup"])
    assert "Speedup" in loops.step(start.session, "tile-0-by-2").rewards
    reply = loops.step(start.session, "tile-2-by-1")
    assert not reply.rewards
    assert reply.errors["Speedup"].reason == "WRONG_OUTPUT"
    assert "should be" in reply.errors["Speedup"].message


@pytest.mark.parametrize(
    ("env", "schedule"), [(NEST, "m:1t k:1 n:1v"), (MLIR, "m:1t k:1 vectorise")]
)
def test_threads_share_a_loop_and_are_timed(loops, env, schedule, tmp_path):
    session = loops.reset(PRODUCT, env, options={"runs": "5"}).session
    loops.step(session, pipeline(schedule))
    assert b"__kmpc_fork_call" in loops.get(session, "Object")
    assert_right(loops, session, np.matmul, tmp_path)
    assert 0 < len(loops.observe(session, "Runtime").observations["Runtime"].floats.values) <= 5


def test_moving_the_cursor_earns_nothing(loops):
    session = loops.reset(PRODUCT, NEST, rewards=["Runtime"]).session
    assert loops.step(session, "down").rewards["Runtime"] == 0


def test_each_instruction_set_has_its_own_object(loops):
    def code(isa):
        session = loops.reset("add-v0/64", NEST, options={"isa": isa}).session
        loops.step(session, "vectorise")
        return run("llvm-objdump", "-d", "-", input=loops.get(session, "Object"))

    assert b"ymm" not in code("x86-64")
    assert b"ymm" in code("x86-64-v3")


@pytest.mark.parametrize("env", ENVS)
def test_search_saves_a_kernel_that_c_and_numpy_can_call(env, tmp_path):
    flags = [f"--env={env}", "--reward=Runtime", "--candidates=6", "--json", "--save=my kernel.o"]
    found = json.loads(run(OPTGYM, "search", "matmul-v0/200_136_328", *flags, cwd=tmp_path))
    assert found["checked"]
    assert found["gflops"] == pytest.approx(2 * 200 * 136 * 328 / found["best"] / 1e9)
    header = (tmp_path / "my kernel.h").read_text()
    assert f'"{found["pipeline"]}"' in header
    assert (tmp_path / "my kernel.transform.mlir").exists() == (env == MLIR)
    assert_computes((tmp_path / "my kernel.o").read_bytes(), header, np.matmul, tmp_path)
    (tmp_path / "main.c").write_text(
        '#include "my kernel.h"\nfloat a[200][328], b[328][136], c[200][136];\n'
        "int main(void) { a[199][327] = 3; b[327][135] = 5; kernel(*a, *b, *c);"
        "return c[199][135] != 15; }"
    )
    run("gcc", "main.c", "my kernel.o", cwd=tmp_path, env={"PATH": "/usr/bin"})
    run(tmp_path / "a.out")


@pytest.mark.parametrize(("name", "cause"), [("a.h", "ends in .o"), ("a.o", "did not write")])
def test_search_will_not_save_a_kernel_over_a_source_file(tmp_path, name, cause):
    (tmp_path / "a.h").write_text("int mine;")
    status, said = attempt("search", PRODUCT, f"--save={tmp_path / name}")
    assert (status, cause in said) == (2, True)
    assert (tmp_path / "a.h").read_text() == "int mine;"


def test_a_refusal_names_the_action_and_its_cause(loops):
    session = loops.reset("conv-v0/4_4_4_4_3", MLIR).session
    assert '"vectorise" is not legal' in failure(loops.step, session, "vectorise")[2]
    assert re.search("^vectorise: .* first tile r by 1$", loops.get(session, "Refusals"), re.M)


def test_mlir_is_not_asked_for_more_copies_of_a_tile_than_it_compiles_quickly(loops):
    session = loops.reset("matmul-v0/64_64_64", MLIR).session
    refusal = failure(loops.step, session, pipeline("m:8u n:8u k:1 vectorise"))
    assert "write the tile out over 32 times" in refusal[2]
    assert loops.step(session, pipeline("m:16u n:8u k:1 vectorise")).changed


@pytest.mark.parametrize("env", ENVS)
def test_gymnasium_has_an_id_for_each(loops, env):
    with gymnasium.make(
        f"{env}-v0", address=loops.address, reward_space="EstimatedSpeedup"
    ) as made:
        observation, info = made.reset()
        assert observation in made.observation_space
        assert observation.shape == (16, 16)
        made.step(made.action_space.sample(info["action_mask"].astype(np.int8)))
        with warnings.catch_warnings(action="ignore"):
            check_env(made.unwrapped)


def test_mistakes_that_would_fail_late_or_slowly_are_refused_at_once(loops):
    assert failure(loops.reset, PRODUCT, NEST, options={"symbol": "main"})[1] == "BAD_OPTION"
    session = loops.reset("matmul-v0/20_20_20", NEST).session
    assert "over 256 times" in failure(loops.step, session, pipeline("k:1 m:1u n:1u"))[2]
