load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "shared",
    visibility = [
        "//service/llvm:__subpackages__",
        "//service/worker/process:__pkg__",
    ],
    deps = [],
)
