load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "async",
    visibility = ["//service:__subpackages__"],
    deps = [
        "//service/env",
        "@conda//:abseil",
    ],
)
