load("//bazel:package.bzl", "cc_package")

# What the daemon's operator sees: access, health, logs and metrics.
cc_package(
    name = "ops",
    visibility = [
        "//client/cli:__pkg__",
        "//service/daemon:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/base/async",
        "//service/base/files",
        "//service/daemon/api/grpc",
        "@conda//:abseil",
        "@conda//:grpc",
        "@conda//:json",
        "@conda//:prometheus",
        "@conda//:spdlog",
    ],
)
