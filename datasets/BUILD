load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "datasets",
    visibility = [
        ":__subpackages__",
        "//client/cli:__pkg__",
        "//service/rpc:__pkg__",
        "//service/session:__pkg__",
    ],
    deps = [
        "//service/env",
        "//service/runner",
        "@conda//:abseil",
        "@conda//:json",
    ],
)
