load("//bazel:package.bzl", "cc_package")

# What the daemon keeps on disk, besides programs.
cc_package(
    name = "store",
    visibility = [
        "//service/daemon/episode:__pkg__",
        "//service/daemon/measure:__pkg__",
    ],
    deps = [
        "//service/base/files",
        "//service/daemon/ops/limits",
        "//service/env",
        "@conda//:abseil",
    ],
)
