# What ./dev lays out in .stage/.
filegroup(
    name = "product",
    srcs = [
        "//client/cli:optgym",
        "//proto:compiler_gym_python",
        "//proto:gym_python",
        "//service/backends/llvm:optgym-llvm",
        "//service/env/worker:archive",
        "//service/example:optgym-example",
        "//service/sandbox:optgym-launch",
    ],
)
