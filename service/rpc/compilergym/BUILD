load("//bazel:package.bzl", "cc_package")

# CompilerGym's protocol, as an adapter over the engine's sessions.
cc_package(
    name = "compilergym",
    visibility = ["//service/daemon:__pkg__"],
    deps = [
        "//datasets",
        "//proto:compiler_gym",
        "//service/async",
        "//service/env",
        "//service/rpc",
        "//service/runner",
        "//service/session",
        "@conda//:abseil",
        "@conda//:json",
        "@conda//:spdlog",
    ],
)
