load("//bazel:package.bzl", "cc_package")

cc_package(
    name = "rpc",
    visibility = ["//client:__subpackages__"],
    deps = [
        "//datasets",
        "//proto:gym",
        "//proto:health",
        "//service/async",
        "//service/env",
        "//service/session",
        "@conda//:abseil",
        "@conda//:grpc_reflection",
        "@conda//:spdlog",
    ],
)
