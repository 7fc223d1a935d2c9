load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "codegen",
    visibility = [
        "//service/backends/llvm/eviction:__pkg__",
        "//service/backends/llvm/regalloc:__pkg__",
    ],
    deps = [
        "//service/backends/llvm/emit",
        "//service/backends/llvm/ir",
        "//service/backends/llvm/observations",
        "//service/backends/llvm/passes",
        "//service/base",
        "//service/env",
        "@conda//:llvm",
    ],
)
