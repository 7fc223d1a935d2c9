load("//bazel:package.bzl", "cc_package")

# ONNX models in a worker. ONNX Runtime is loaded when it is first needed, not linked.
cc_package(
    name = "policy",
    visibility = [
        "//service/backends/llvm/inlining:__pkg__",
        "//service/env/worker:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/env",
    ],
)
