load("//bazel:package.bzl", "cc_package")

# clang's command lines. It links no LLVM.
cc_package(
    name = "clang",
    visibility = [
        "//client/cc:__pkg__",
        "//service/backends/llvm/import:__pkg__",
        "//service/backends/llvm/ir:__pkg__",
        "//service/backends/llvm/observations:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/env",
    ],
)
