load("//bazel:package.bzl", "cc_package")

# ONNX models in a worker. ONNX Runtime is loaded when it is first needed, not linked.
cc_package(
    name = "policy",
    visibility = [
        "//service/llvm:__subpackages__",
        "//service/worker/process:__pkg__",
    ],
    deps = ["//service/env"],
)
