load("//bazel:package.bzl", "cc_package")

# What actions and observations have given before.
cc_package(
    name = "cache",
    visibility = [
        "//service/daemon/api/compilergym:__pkg__",
        "//service/daemon/episode:__pkg__",
        "//service/daemon/measure:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/base/async",
        "//service/base/files",
        "//service/env",
        "@conda//:abseil",
    ],
)
