load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "session",
    visibility = [
        "//client/cc:__pkg__",
        "//client/cli:__pkg__",
        "//service/daemon:__pkg__",
        "//service/rpc:__subpackages__",
    ],
    deps = [
        "//datasets",
        "//service/async",
        "//service/env",
        "//service/runner",
        "//service/worker",
        "@conda//:abseil",
        "@conda//:spdlog",
    ],
)
