cc_binary(
    name = "optgym-llvm",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        "//service/llvm/eviction",
        "//service/llvm/inlining",
        "//service/llvm/ir",
        "//service/llvm/passes",
        "//service/llvm/regalloc",
        "//service/worker/process",
    ],
)
