load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "observations",
    visibility = [
        "//benchmarks:__pkg__",
        "//service/llvm:__subpackages__",
    ],
    deps = [
        "//service/env",
        "//service/llvm/ir",
        "@conda//:llvm",
    ],
)
