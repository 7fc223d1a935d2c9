load("//bazel:package.bzl", "precompiled_for")

package(default_visibility = ["//visibility:public"])

_PROTOC = "$(location @conda//:bin/protoc) -Iproto $< "

_PRECOMPILED = precompiled_for(["@conda//:grpc"])

_SERVICES = {
    "compiler_gym": "compiler_gym/service",
    "gym": "optgym/v1/gym",
}

[genrule(
    name = name + "_cc_stubs",
    srcs = [stem + ".proto"],
    outs = [
        stem + ".pb.h",
        stem + ".pb.cc",
        stem + ".grpc.pb.h",
        stem + ".grpc.pb.cc",
    ],
    cmd = _PROTOC + "--cpp_out=$(RULEDIR) --grpc_out=$(RULEDIR) " +
          "--plugin=protoc-gen-grpc=$(location @conda//:bin/grpc_cpp_plugin)",
    tools = [
        "@conda//:bin/grpc_cpp_plugin",
        "@conda//:bin/protoc",
    ],
) for name, stem in _SERVICES.items()]

[cc_library(
    name = name,
    srcs = [
        stem + ".grpc.pb.cc",
        stem + ".pb.cc",
    ],
    hdrs = [
        stem + ".grpc.pb.h",
        stem + ".pb.h",
    ],
    additional_compiler_inputs = _PRECOMPILED["additional_compiler_inputs"],
    copts = _PRECOMPILED["copts"],
    includes = ["."],
    linkstatic = True,
    deps = ["@conda//:grpc"],
) for name, stem in _SERVICES.items()]

[genrule(
    name = name + "_python",
    srcs = [stem + ".proto"],
    outs = [
        stem + "_pb2.py",
        stem + "_pb2.pyi",
        stem + "_pb2_grpc.py",
    ],
    cmd = _PROTOC + "--python_out=$(RULEDIR) --pyi_out=$(RULEDIR) --grpc_out=$(RULEDIR) " +
          "--plugin=protoc-gen-grpc=$(location @conda//:bin/grpc_python_plugin)",
    tools = [
        "@conda//:bin/grpc_python_plugin",
        "@conda//:bin/protoc",
    ],
) for name, stem in _SERVICES.items()]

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
    additional_compiler_inputs = _PRECOMPILED["additional_compiler_inputs"],
    copts = _PRECOMPILED["copts"],
    includes = ["."],
    linkstatic = True,
    deps = ["@conda//:grpc"],
    alwayslink = True,
)
