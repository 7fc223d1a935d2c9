load("//bazel:package.bzl", "cc_package")

# What every layer uses. It knows no compiler, and links nothing that a worker lacks.
cc_package(
    name = "base",
    test_deps = ["@conda//:abseil"],
    visibility = ["//visibility:public"],
    deps = ["@conda//:xxhash"],
)
