"""Precompiled headers of the toolchain's libraries."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _precompiled_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features,
    )
    output = ctx.actions.declare_file(ctx.label.name + ".pch")

    # clang takes the result only with the flags that it was made with.
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
        preprocessor_defines = depset(transitive = [
            each[CcInfo].compilation_context.defines
            for each in ctx.attr.deps
        ]),
    )
    flags = cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = "c++-compile",
        variables = variables,
    )

    # It starts from a small header of the toolchain. The result then names no checkout, and all
    # can share it through the cache.
    start = toolchain.compiler_executable.rpartition("/bin/")[0] + "/x86_64-conda-linux-gnu/sysroot/usr/include/alloca.h"
    includes = [word for each in ctx.attr.headers for word in ["-include", each]]
    ctx.actions.run(
        executable = toolchain.compiler_executable,
        arguments = flags + includes + ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"] +
                    ["-c", "-xc++-header", start, "-o", output.path],
        outputs = [output],
        mnemonic = "PrecompileHeaders",
    )
    return [DefaultInfo(files = depset([output]))]

precompiled_headers = rule(
    implementation = _precompiled_impl,
    attrs = {"deps": attr.label_list(providers = [CcInfo]), "headers": attr.string_list()},
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
