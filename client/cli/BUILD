cc_binary(
    name = "optgym",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//:__pkg__"],
    deps = [
        "//client/cc",
        "//client/connection",
        "//client/search",
        "//datasets",
        "//datasets/import",
        "//datasets/install",
        "//proto:gym",
        "//service/daemon",
        "//service/env",
        "//service/rpc",
        "//service/runner",
        "@conda//:abseil",
        "@conda//:json",
        "@conda//:spdlog",
    ],
)
