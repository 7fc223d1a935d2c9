load("//bazel:package.bzl", "cc_package")

# The daemon's limits, which every part of it may read.
cc_package(
    name = "limits",
    visibility = [
        "//client/cli:__pkg__",
        "//service/daemon:__pkg__",
        "//service/daemon/api/compilergym:__pkg__",
        "//service/daemon/episode:__pkg__",
        "//service/daemon/store:__pkg__",
        "//service/daemon/workers:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/base/async",
        "//service/sandbox",
        "@conda//:abseil",
    ],
)
