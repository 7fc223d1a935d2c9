load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "rpc",
    visibility = [
        ":__subpackages__",
        "//client:__subpackages__",
        "//service/daemon:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//datasets",
        "//proto:gym",
        "//service/async",
        "//service/env",
        "//service/runner",
        "//service/session",
        "@conda//:abseil",
        "@conda//:spdlog",
    ],
)
