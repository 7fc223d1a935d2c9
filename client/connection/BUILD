load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "connection",
    visibility = ["//client:__subpackages__"],
    deps = [
        "//proto:gym",
        "//service/daemon",
        "//service/env",
        "//service/rpc",
        "//service/runner",
        "@conda//:abseil",
        "@conda//:spdlog",
    ],
)
