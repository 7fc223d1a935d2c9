load("//bazel:package.bzl", "cc_package")

# `optgym optimize`: a search through a project's own build, with its linked binary as the judge.
cc_package(
    name = "optimize",
    visibility = ["//client/cli:__pkg__"],
    deps = [
        "//client/cc",
        "//client/connection",
        "//client/search",
        "//service/base",
        "//service/base/files",
        "//service/datasets/import",
        "//service/datasets/install",
        "//service/env",
        "//service/sandbox",
        "@conda//:abseil",
        "@conda//:json",
    ],
)
