load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "ir",
    visibility = [
        "//benchmarks:__pkg__",
        "//service/llvm:__subpackages__",
        "//tools/tune:__pkg__",
    ],
    deps = [
        "//service/env",
        "//service/env/shared",
        "@conda//:llvm",
    ],
)
