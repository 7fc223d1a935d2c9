cc_binary(
    name = "optgym-example",
    srcs = ["countdown.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        "//service/base",
        "//service/env",
        "//service/env/worker",
    ],
)

# Users build this one themselves: see docs/backends.md.
cc_binary(
    name = "compress",
    srcs = ["compress.cc"],
    deps = [
        "//service/base",
        "//service/env/worker",
    ],
)
