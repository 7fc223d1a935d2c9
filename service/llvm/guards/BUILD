load("//bazel:package.bzl", "cc_package")

# What keeps the guarded passes from the modules that they would get wrong.
cc_package(
    name = "guards",
    visibility = ["//service/llvm:__subpackages__"],
    deps = [
        "//service/env",
        "//service/llvm/ir",
        "@conda//:llvm",
    ],
)
