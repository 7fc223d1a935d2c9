"""Stand-ins for the repositories that Bazel's built-in Java toolchains would download."""

def _files_impl(ctx):
    for path, content in ctx.attr.files.items():
        ctx.file(path, content)
        ctx.file(path.rpartition("/")[0] + "/BUILD" if "/" in path else "BUILD")

_files = repository_rule(_files_impl, attrs = {"files": attr.string_dict()})

def _native(rules):
    return "".join(["{0} = native.{0}\n".format(rule) for rule in rules])

# buildifier: disable=unnamed-macro
def offline_rules():
    """Declares the stand-ins, so that a build needs no network."""
    cc_rules = ["cc_library", "cc_binary", "cc_test", "cc_toolchain", "cc_toolchain_suite"]
    _files(name = "rules_cc", files = {"cc/defs.bzl": _native(cc_rules)})
    _files(name = "rules_python", files = {"python/defs.bzl": _native(["py_binary", "py_test"])})
    _files(name = "bazel_skylib", files = {"bzl_library.bzl": "def bzl_library(**_):\n    pass\n"})
