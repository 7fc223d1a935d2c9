load("//bazel:package.bzl", "cc_package")

# Runs other programs for the daemon, which workers never do.
cc_package(
    name = "runner",
    exclude = ["launch_main.cc"],
    visibility = [
        "//client:__subpackages__",
        "//datasets:__subpackages__",
        "//service/daemon:__pkg__",
        "//service/rpc:__subpackages__",
        "//service/session:__pkg__",
    ],
    deps = [
        "//service/env",
        "@conda//:abseil",
        "@conda//:crypto",
        "@conda//:re2",
    ],
)

cc_binary(
    name = "optgym-launch",
    srcs = [
        "launch.h",
        "launch_main.cc",
    ],
    visibility = ["//:__pkg__"],
    deps = ["@conda//:seccomp"],
)
