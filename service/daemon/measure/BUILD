load("//bazel:package.bzl", "cc_package")

# Runs backends' plans, and the programs that they make.
cc_package(
    name = "measure",
    visibility = [
        "//service/daemon/api/compilergym:__pkg__",
        "//service/daemon/episode:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/base/async",
        "//service/base/files",
        "//service/daemon/cache",
        "//service/daemon/store",
        "//service/datasets/catalog",
        "//service/env",
        "//service/sandbox",
        "@conda//:abseil",
        "@conda//:re2",
    ],
)
