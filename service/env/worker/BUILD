load("//bazel:package.bzl", "cc_package")

# A backend's main. Every shared library that this links makes each fork() dearer.
cc_package(
    name = "worker",
    visibility = ["//visibility:public"],
    deps = [
        "//service/base",
        "//service/env",
        "//service/env/policy",
        "@conda//:seccomp",
    ],
)

# One archive, for backends that are built outside this repository.
genrule(
    name = "archive",
    srcs = [
        ":worker",
        "//service/base",
        "//service/env",
        "//service/env/policy",
    ],
    outs = ["liboptgym-backend.a"],
    cmd = "$(location @conda//:bin/llvm-ar) qcL $@ $(SRCS)",
    tools = ["@conda//:bin/llvm-ar"],
    visibility = ["//:__pkg__"],
)
