load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "ir",
    visibility = [
        "//benchmarks:__pkg__",
        "//service/llvm:__subpackages__",
    ],
    deps = [
        "//service/env",
        "@conda//:llvm",
    ],
)
