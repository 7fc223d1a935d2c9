load("//bazel:package.bzl", "cc_package")

# LLVM's own thresholds and switches.
cc_package(
    name = "settings",
    visibility = [
        "//service/backends/llvm/emit:__pkg__",
        "//service/backends/llvm/flags:__pkg__",
        "//service/backends/llvm/hints:__pkg__",
        "//service/backends/llvm/ir:__pkg__",
        "//service/backends/llvm/observations:__pkg__",
        "//service/backends/llvm/passes:__pkg__",
    ],
    deps = [
        "//service/base",
        "//service/env",
        "@conda//:llvm",
    ],
)
