# `./dev sanitize thread` links this into the daemon: see .bazelrc.
cc_library(
    name = "prebuilt_locks",
    srcs = ["prebuilt_locks.cc"],
    tags = ["manual"],
    visibility = ["//visibility:public"],
    alwayslink = True,
)
