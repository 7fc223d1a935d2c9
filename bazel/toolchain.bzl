"""Exposes the conda prefix that ./dev installed as the repository @conda."""

_LLVM_COMPONENTS = ["passes", "irreader", "bitwriter", "linker", "object", "mca", "x86", "aarch64", "arm", "riscv", "webassembly"]

def _flags(ctx, prefix, tool, *args):
    result = ctx.execute(
        ["{}/bin/{}".format(prefix, tool)] + list(args),
        environment = {"PKG_CONFIG_PATH": prefix + "/lib/pkgconfig"},
    )
    if result.return_code:
        fail("{} failed: {}".format(tool, result.stderr))
    return repr([flag for flag in result.stdout.strip().split(" ") if flag])

def _conda_toolchain_impl(ctx):
    prefix = ctx.getenv("OPTGYM_PREFIX")
    if not prefix:
        fail("run Bazel through ./dev, which installs the toolchain: ./dev bazel build //...")
    for tool in ["protoc", "grpc_cpp_plugin", "grpc_python_plugin", "llvm-ar"]:
        ctx.file("bin/" + tool, '#!/bin/sh\nexec "{}/bin/{}" "$@"\n'.format(prefix, tool))
    ctx.template("BUILD", Label("//bazel:conda.BUILD"), {
        '["{GRPC}"]': _flags(ctx, prefix, "pkg-config", "--libs-only-l", "grpc++", "protobuf"),
        '["{ABSEIL}"]': _flags(ctx, prefix, "pkg-config", "--libs-only-l", "absl_synchronization", "absl_str_format", "absl_flat_hash_map", "absl_random_random", "absl_log_initialize"),
        '["{LLVM}"]': _flags(ctx, prefix, "llvm-config", "--link-static", "--libs", *_LLVM_COMPONENTS),
    })

conda_toolchain = repository_rule(_conda_toolchain_impl)
