load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "async",
    visibility = [
        "//service/daemon:__pkg__",
        "//service/rpc:__subpackages__",
        "//service/session:__pkg__",
        "//service/worker:__pkg__",
    ],
    deps = [
        "//service/env",
        "@conda//:abseil",
    ],
)
