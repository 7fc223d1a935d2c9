cc_binary(
    name = "optgym-llvm",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        "//service/llvm/inlining",
        "//service/llvm/ir",
        "//service/llvm/passes",
        "//service/worker/process",
    ],
)
