load("//bazel:package.bzl", "cc_package")

# `optgym replay`: plays saved episodes again, and compares them with their records.
cc_package(
    name = "replay",
    visibility = ["//client/cli:__pkg__"],
    deps = [
        "//client/connection",
        "//proto:gym",
        "//service/base",
        "//service/datasets/catalog",
        "//service/env",
        "@conda//:abseil",
        "@conda//:json",
    ],
)
