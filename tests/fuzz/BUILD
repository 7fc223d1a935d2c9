# `./dev fuzz` builds these, with --config=address.
_FUZZER = ["-fsanitize=fuzzer"]

cc_binary(
    name = "parsers",
    srcs = ["parsers.cc"],
    linkopts = _FUZZER,
    tags = ["manual"],
    deps = [
        "//client/cc",
        "//client/search",
        "//datasets",
        "//datasets/import",
        "//service/rpc",
        "//service/worker:protocol",
    ],
)

cc_binary(
    name = "pipelines",
    srcs = [
        "pipelines.cc",
        "//service/llvm/passes:pipeline.cc",
        "//service/llvm/passes:pipeline.h",
    ],
    linkopts = _FUZZER,
    tags = ["manual"],
    deps = [
        "//service/env",
        "@conda//:llvm",
    ],
)
