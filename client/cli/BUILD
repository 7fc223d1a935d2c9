cc_binary(
    name = "optgym",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//:__pkg__"],
    deps = [
        "//client/cc",
        "//datasets",
        "//datasets/import",
        "//datasets/install",
        "//proto:gym",
        "//service/env",
        "//service/rpc",
        "//service/runner",
        "@conda//:abseil",
        "@conda//:spdlog",
    ],
)
