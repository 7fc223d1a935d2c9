load("//bazel:package.bzl", "cc_package")

# All that a backend sees.
cc_package(
    name = "env",
    visibility = ["//visibility:public"],
    deps = ["@conda//:xxhash"],
)
