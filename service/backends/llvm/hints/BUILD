load("//bazel:package.bzl", "cc_package")

# What search is told of LLVM's environments.
cc_package(
    name = "hints",
    visibility = ["//service/backends/llvm/observations:__pkg__"],
    deps = [
        "//service/backends/llvm/settings",
        "//service/base",
        "//service/env",
        "@conda//:llvm",
    ],
)
