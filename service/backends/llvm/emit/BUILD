load("//bazel:package.bzl", "cc_package")

# Code generation, and the sizes of what it makes.
cc_package(
    name = "emit",
    visibility = [
        "//service/backends/llvm/codegen:__pkg__",
        "//service/backends/llvm/observations:__pkg__",
        "//service/backends/llvm/passes:__pkg__",
    ],
    deps = [
        "//service/backends/llvm/ir",
        "//service/backends/llvm/settings",
        "//service/base",
        "//service/env",
        "@conda//:llvm",
    ],
)
