load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "inlining",
    visibility = ["//service/llvm:__pkg__"],
    deps = [
        "//service/env",
        "//service/llvm/ir",
        "//service/llvm/observations",
        "//service/llvm/passes",
        "//service/policy",
        "@conda//:llvm",
    ],
)
