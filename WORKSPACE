workspace(name = "optgym")

load("//bazel:offline.bzl", "offline_rules")
load("//bazel:toolchain.bzl", "conda_toolchain")

offline_rules()

conda_toolchain(name = "conda")
