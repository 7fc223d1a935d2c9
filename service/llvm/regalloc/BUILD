load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "regalloc",
    visibility = ["//service/llvm:__pkg__"],
    deps = [
        "//service/env",
        "//service/llvm/codegen",
        "@conda//:llvm",
    ],
)
