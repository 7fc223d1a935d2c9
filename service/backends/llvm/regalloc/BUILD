load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "regalloc",
    visibility = ["//service/backends/llvm:__pkg__"],
    deps = [
        "//service/backends/llvm/codegen",
        "//service/backends/llvm/observations",
        "//service/base",
        "//service/env",
        "@conda//:llvm",
    ],
)
