load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "guards",
    visibility = ["//service/backends/llvm/passes:__pkg__"],
    deps = [
        "//service/backends/llvm/ir",
        "//service/base",
        "@conda//:llvm",
    ],
)
