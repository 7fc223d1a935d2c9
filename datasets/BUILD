load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "datasets",
    visibility = [
        ":__subpackages__",
        "//client:__subpackages__",
        "//service/daemon:__pkg__",
        "//service/rpc:__subpackages__",
        "//service/session:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//service/env",
        "//service/runner",
        "@conda//:abseil",
        "@conda//:json",
    ],
)
