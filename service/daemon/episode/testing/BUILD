load("//bazel:package.bzl", "cc_package")

# For the unit tests of episodes.
cc_package(
    name = "testing",
    testonly = True,
    exclude = ["fake_backend.cc"],
    visibility = ["//service/daemon/episode:__pkg__"],
    deps = [
        "//service/base",
        "//service/base/async",
        "//service/daemon/episode",
    ],
)

cc_binary(
    name = "fake_backend",
    testonly = True,
    srcs = ["fake_backend.cc"],
    visibility = ["//service/daemon/episode:__pkg__"],
    deps = ["//service/env/worker"],
)
