# What ./dev lays out in .stage/.
filegroup(
    name = "product",
    srcs = [
        "//client/cli:optgym",
        "//proto:compiler_gym_python",
        "//proto:gym_python",
        "//service/example:optgym-example",
        "//service/llvm:optgym-llvm",
        "//service/runner:optgym-launch",
    ],
)
