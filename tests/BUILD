cc_binary(
    name = "faulty_backend",
    srcs = ["faulty_backend.cc"],
    deps = [
        "//service/env",
        "//service/env/worker",
    ],
)

cc_binary(
    name = "plan_backend",
    srcs = ["plan_backend.cc"],
    deps = ["//service/env/worker"],
)
