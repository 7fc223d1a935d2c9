cc_binary(
    name = "bare_loop",
    srcs = ["bare_loop.cc"],
    deps = [
        "//service/backends/llvm/ir",
        "//service/backends/llvm/observations",
        "//service/backends/llvm/passes",
        "//service/env/worker",
        "@conda//:llvm",
    ],
)

cc_binary(
    name = "load",
    srcs = ["load.cc"],
    deps = ["//proto:gym"],
)
