package(default_visibility = ["//visibility:public"])

_PROTOC = "$(location @conda//:bin/protoc) -Iproto $< "

genrule(
    name = "gym_cc_stubs",
    srcs = ["optgym/v1/gym.proto"],
    outs = [
        "optgym/v1/gym.pb.h",
        "optgym/v1/gym.pb.cc",
        "optgym/v1/gym.grpc.pb.h",
        "optgym/v1/gym.grpc.pb.cc",
    ],
    cmd = _PROTOC + "--cpp_out=$(RULEDIR) --grpc_out=$(RULEDIR) " +
          "--plugin=protoc-gen-grpc=$(location @conda//:bin/grpc_cpp_plugin)",
    tools = [
        "@conda//:bin/grpc_cpp_plugin",
        "@conda//:bin/protoc",
    ],
)

genrule(
    name = "gym_python",
    srcs = ["optgym/v1/gym.proto"],
    outs = [
        "optgym/v1/gym_pb2.py",
        "optgym/v1/gym_pb2.pyi",
        "optgym/v1/gym_pb2_grpc.py",
    ],
    cmd = _PROTOC + "--python_out=$(RULEDIR) --pyi_out=$(RULEDIR) --grpc_out=$(RULEDIR) " +
          "--plugin=protoc-gen-grpc=$(location @conda//:bin/grpc_python_plugin)",
    tools = [
        "@conda//:bin/grpc_python_plugin",
        "@conda//:bin/protoc",
    ],
)

cc_library(
    name = "gym",
    srcs = [
        "optgym/v1/gym.grpc.pb.cc",
        "optgym/v1/gym.pb.cc",
    ],
    hdrs = [
        "optgym/v1/gym.grpc.pb.h",
        "optgym/v1/gym.pb.h",
    ],
    includes = ["."],
    linkstatic = True,
    deps = ["@conda//:grpc"],
)

genrule(
    name = "health_cc",
    srcs = ["grpc/health/v1/health.proto"],
    outs = [
        "grpc/health/v1/health.pb.h",
        "grpc/health/v1/health.pb.cc",
    ],
    cmd = _PROTOC + "--cpp_out=$(RULEDIR)",
    tools = ["@conda//:bin/protoc"],
)

# Linking it registers the descriptor.
cc_library(
    name = "health",
    srcs = [":health_cc"],
    includes = ["."],
    linkstatic = True,
    deps = ["@conda//:grpc"],
    alwayslink = True,
)
