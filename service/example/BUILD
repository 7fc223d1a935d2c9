cc_binary(
    name = "optgym-example",
    srcs = ["countdown.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        "//service/env",
        "//service/worker/process",
    ],
)
