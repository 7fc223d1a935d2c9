load("//bazel:package.bzl", "cc_package")

# `optgym search`: an ordinary client of the daemon.
cc_package(
    name = "search",
    visibility = [
        "//client/cli:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//client/cc",
        "//client/connection",
        "//datasets",
        "//proto:gym",
        "//service/env",
        "//service/runner",
        "@conda//:abseil",
        "@conda//:json",
    ],
)
