load("//bazel:package.bzl", "cc_package")

# `optgym cc`: clang, with policies in place of its heuristics.
cc_package(
    name = "cc",
    visibility = [
        "//client:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//datasets",
        "//proto:gym",
        "//service/env",
        "//service/rpc",
        "//service/runner",
        "//service/session",
        "@conda//:abseil",
        "@conda//:json",
    ],
)
