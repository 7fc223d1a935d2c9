cc_binary(
    name = "optgym-llvm",
    srcs = ["main.cc"],
    # Fixed addresses leave nothing to relocate, and so fewer pages for each fork to copy.
    linkopts = [
        "-no-pie",
        "-Wl,--icf=safe",
    ],
    visibility = ["//:__pkg__"],
    deps = [
        "//service/llvm/ir",
        "//service/llvm/passes",
        "//service/worker/process",
    ],
)
