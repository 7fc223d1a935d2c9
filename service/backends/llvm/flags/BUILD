load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "flags",
    visibility = ["//service/backends/llvm:__pkg__"],
    deps = [
        "//service/backends/llvm/ir",
        "//service/backends/llvm/observations",
        "//service/backends/llvm/passes",
        "//service/backends/llvm/settings",
        "//service/base",
        "//service/env",
        "@conda//:llvm",
    ],
)
