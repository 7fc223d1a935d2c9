cc_binary(
    name = "optgym-llvm",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        "//service/backends/llvm/eviction",
        "//service/backends/llvm/flags",
        "//service/backends/llvm/inlining",
        "//service/backends/llvm/ir",
        "//service/backends/llvm/passes",
        "//service/backends/llvm/regalloc",
        "//service/env/worker",
    ],
)
