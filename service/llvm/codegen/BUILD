load("//bazel:package.bzl", "cc_package")

# What the environments that pause in the code generator share.
cc_package(
    name = "codegen",
    visibility = ["//service/llvm:__subpackages__"],
    deps = [
        "//service/env",
        "//service/llvm/ir",
        "//service/llvm/observations",
        "//service/llvm/passes",
        "@conda//:llvm",
    ],
)
