load("//bazel:package.bzl", "cc_package")

# Makes datasets of users' own code.
cc_package(
    name = "import",
    visibility = [
        "//client/cc:__pkg__",
        "//client/cli:__pkg__",
        "//client/optimize:__pkg__",
        "//tests/fuzz:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/base/files",
        "//service/datasets/catalog",
        "//service/datasets/install",
        "@conda//:abseil",
        "@conda//:json",
    ],
)
