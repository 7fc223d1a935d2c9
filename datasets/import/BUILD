load("//bazel:package.bzl", "cc_package")

# Makes datasets of users' own code.
cc_package(
    name = "import",
    visibility = [
        "//client/cli:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = [
        "//datasets",
        "//datasets/install",
        "//service/env",
        "//service/runner",
        "@conda//:abseil",
        "@conda//:json",
    ],
)
