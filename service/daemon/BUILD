load("//bazel:package.bzl", "cc_package")

# Puts the daemon together, and holds what its operator sees of it.
cc_package(
    name = "daemon",
    visibility = ["//client:__subpackages__"],
    deps = [
        "//datasets",
        "//proto:health",
        "//service/async",
        "//service/env",
        "//service/rpc",
        "//service/rpc/compilergym",
        "//service/runner",
        "//service/session",
        "@conda//:abseil",
        "@conda//:grpc_reflection",
        "@conda//:json",
        "@conda//:prometheus",
        "@conda//:spdlog",
    ],
)
