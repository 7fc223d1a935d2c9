load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "inlining",
    visibility = ["//service/backends/llvm:__pkg__"],
    deps = [
        "//service/backends/llvm/ir",
        "//service/backends/llvm/observations",
        "//service/backends/llvm/passes",
        "//service/base",
        "//service/env",
        "//service/env/policy",
        "@conda//:llvm",
    ],
)
