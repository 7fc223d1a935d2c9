load("//bazel:package.bzl", "cc_package")

# All that a backend sees, and what it and the daemon say to each other.
cc_package(
    name = "env",
    visibility = ["//visibility:public"],
    deps = ["//service/base"],
)
