load("//bazel:package.bzl", "cc_package")

_PROTOCOL = [
    "protocol.h",
    "wire.h",
]

cc_library(
    name = "protocol",
    hdrs = _PROTOCOL,
    visibility = [
        ":__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//service/env"],
)

# The daemon's side.
cc_package(
    name = "worker",
    exclude = _PROTOCOL,
    visibility = ["//service/session:__pkg__"],
    deps = [
        ":protocol",
        "//service/async",
        "//service/env",
        "@conda//:abseil",
        "@conda//:spdlog",
    ],
)
