load("//bazel:package.bzl", "cc_package")

# What `optgym datasets` asks of clang. It links no LLVM.
cc_package(
    name = "import",
    visibility = ["//client/cli:__pkg__"],
    deps = [
        "//service/backends/llvm/clang",
        "//service/base/files",
        "//service/datasets/install",
        "@conda//:abseil",
    ],
)
