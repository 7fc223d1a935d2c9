cc_binary(
    name = "exercise",
    srcs = ["exercise.cc"],
    deps = [
        "//service/llvm/ir",
        "//service/llvm/passes",
    ],
)
