load("//bazel:package.bzl", "cc_package")

# Writes installed datasets, which the daemon only reads.
cc_package(
    name = "install",
    visibility = [
        "//client/cli:__pkg__",
        "//datasets/import:__pkg__",
    ],
    deps = [
        "//datasets",
        "//service/env",
        "//service/runner",
        "@conda//:abseil",
        "@conda//:archive",
        "@conda//:crypto",
        "@conda//:curl",
        "@conda//:json",
    ],
)
