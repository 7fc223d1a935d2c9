load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "passes",
    visibility = [
        "//benchmarks:__pkg__",
        "//service/llvm:__subpackages__",
        "//tools/tune:__pkg__",
    ],
    deps = [
        "//service/env",
        "//service/env/shared",
        "//service/llvm/guards",
        "//service/llvm/ir",
        "//service/llvm/observations",
        "@conda//:llvm",
    ],
)

exports_files(
    [
        "pipeline.cc",
        "pipeline.h",
    ],
    visibility = ["//tests/fuzz:__pkg__"],
)
