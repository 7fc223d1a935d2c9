load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "ir",
    visibility = [
        "//benchmarks:__pkg__",
        "//service/backends/llvm:__pkg__",
        "//service/backends/llvm/codegen:__pkg__",
        "//service/backends/llvm/emit:__pkg__",
        "//service/backends/llvm/flags:__pkg__",
        "//service/backends/llvm/guards:__pkg__",
        "//service/backends/llvm/inlining:__pkg__",
        "//service/backends/llvm/observations:__pkg__",
        "//service/backends/llvm/passes:__pkg__",
    ],
    deps = [
        "//service/backends/llvm/clang",
        "//service/backends/llvm/settings",
        "//service/base",
        "//service/env",
        "@conda//:llvm",
    ],
)
