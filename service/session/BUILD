load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "session",
    visibility = ["//service/rpc:__pkg__"],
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
