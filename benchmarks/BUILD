cc_binary(
    name = "bare_loop",
    srcs = ["bare_loop.cc"],
    deps = [
        "//service/llvm/ir",
        "//service/llvm/observations",
        "//service/llvm/passes",
        "//service/worker/process",
    ],
)

cc_binary(
    name = "load",
    srcs = ["load.cc"],
    deps = ["//proto:gym"],
)
