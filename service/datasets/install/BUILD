load("//bazel:package.bzl", "cc_package")

# Writes installed datasets, which the daemon only reads.
cc_package(
    name = "install",
    visibility = [
        "//client/cli:__pkg__",
        "//client/optimize:__pkg__",
        "//service/backends/llvm/import:__pkg__",
        "//service/datasets/import:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/base/files",
        "//service/datasets/catalog",
        "//service/sandbox",
        "@conda//:abseil",
        "@conda//:archive",
        "@conda//:crypto",
        "@conda//:curl",
        "@conda//:json",
    ],
)
