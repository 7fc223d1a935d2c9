"""The RPCs as JSON, through curl and Python's own client."""

import base64
import http.client
import json
import os
import re
import signal
import ssl
import subprocess
import urllib.parse

import grpc
import pytest

from harness import (
    OPTGYM,
    PROGRAMS,
    ROOT,
    A,
    B,
    Daemon,
    attempt,
    disassembled,
    gym_pb2_grpc,
    object_size,
    pb,
    run,
    tls,
    wait_until,
)

HTTP = "--http-listen=127.0.0.1:0"
FAULTY = f"--backends={ROOT}/bazel-bin/tests/faulty_backend"
QSORT = {"benchmark": "builtin-v1/qsort"}


@pytest.fixture(scope="module")
def served(data_dir):
    daemon = Daemon(data_dir, HTTP, "--max-message-mb=1", "--http-hosts=gym.example")
    yield daemon
    assert daemon.stop() == 0


def send(url, path, content=b"", verb="POST", context=None, **headers):
    """The response, with its body still to read."""
    place = urllib.parse.urlsplit(url).netloc
    link = (
        http.client.HTTPSConnection(place, context=context)
        if context
        else http.client.HTTPConnection(place)
    )
    content = json.dumps(content).encode() if isinstance(content, dict) else content
    headers = {"Content-Type": "application/json"} | {
        name.replace("_", "-"): text for name, text in headers.items()
    }
    link.request(verb, path, content, headers)
    response = link.getresponse()
    response.link = link
    return response


def post(daemon, method, request=b"", **keywords):
    response = send(daemon.url, f"/v1/{method}", request, **keywords)
    return response.status, json.load(response)


def ask(daemon, method, request, **keywords):
    status, reply = post(daemon, method, request, **keywords)
    assert status == 200, reply
    return reply


def refusal(*args, **keywords):
    status, reply = post(*args, **keywords)
    assert reply["message"]
    return status, reply["reason"]


def test_curl_gets_what_grpcurl_does(served):
    def both(method, request):
        text = json.dumps(request)
        ours = run(
            "curl",
            "-sS",
            "--noproxy",
            "*",
            "-H",
            "Content-Type: application/json",
            "-d",
            text,
            f"{served.url}v1/{method}",
        )
        theirs = run("grpcurl", "-plaintext", "-d", text, served.address, f"optgym.v1.Gym/{method}")
        return [json.loads(each) for each in (ours, theirs)]

    ours, theirs = both(
        "Reset",
        QSORT
        | {
            "observations": ["Autophase", "Bitcode", "CallGraph"],
            "rewards": ["IrInstructionCountOz"],
        },
    )
    session = ours.pop("session")
    assert theirs.pop("session") != session
    assert ours == theirs
    for method, request in [
        ("Step", {"session": session, "actions": [{"name": "sroa"}], "expectedStep": 0}),
        ("Observe", {"session": session, "observations": ["Diff", "Remarks"]}),
        ("ListBenchmarks", {"page_size": 3}),
        ("GetBenchmark", QSORT),
        ("AddBenchmark", {"files": [{"name": "a.c", "text": "int é;"}]}),
        ("ListUploads", {}),
    ]:
        ours, theirs = both(method, request)
        assert ours == theirs != {}


def test_every_unary_method_is_there(served):
    for method in pb.DESCRIPTOR.services_by_name["Gym"].methods:
        reason = post(served, method.name)[1].get("reason")
        assert (reason == "UNKNOWN_METHOD") == method.client_streaming, method.name


def test_errors_keep_their_reasons(served):
    session = ask(served, "Reset", QSORT)["session"]
    step = {"session": session, "actions": [{"name": "sroa"}]}
    assert refusal(served, "Step", step | {"actions": [{"name": "sora"}]}) == (
        400,
        "UNKNOWN_ACTION",
    )
    assert refusal(served, "Step", step | {"expectedStep": 9}) == (409, "STEP_MISMATCH")
    assert refusal(served, "Step", step | {"session": "gone"}) == (404, "UNKNOWN_SESSION")
    assert refusal(served, "Evaluate", {"env": "none"}) == (400, "UNKNOWN_ENV")
    assert refusal(served, "step") == (404, "UNKNOWN_METHOD")
    assert refusal(served, "Describe", verb="GET") == (405, "BAD_REQUEST")
    for content in (
        b"{",
        b"[]",
        b'{"sesion": ""}',
        b'{"session": 1}',
        b'{"session": "\xff"}',
        b"{} {}",
        b'{"actions": ' + b"[" * 9999,
    ):
        assert refusal(served, "Step", content) == (400, "BAD_REQUEST"), content
    assert ask(served, "Step", b"\xef\xbb\xbf" + json.dumps(step).encode() + b"\r\n")["step"] == 1


def test_the_limit_on_a_message_holds(served):
    def upload(size):
        return {
            "files": [
                {"name": "a.c", "text": "int a;"},
                {"name": "b", "data": base64.b64encode(bytes(size)).decode()},
            ]
        }

    assert ask(served, "AddBenchmark", upload(1_000_000))
    assert refusal(served, "AddBenchmark", upload(1_100_000)) == (429, "LIMIT")
    assert refusal(served, "AddBenchmark", upload(1_200_000)) == (413, "LIMIT")
    assert refusal(served, "AddBenchmark", iter([json.dumps(upload(1_200_000)).encode()])) == (
        413,
        "LIMIT",
    )


def test_a_browser_cannot_be_made_to_call(served):
    own = served.url.rstrip("/")
    for origin in (
        "http://evil.example",
        "null",
        "http://127.0.0.1:1",
        own + ".evil.example",
        own.replace("http", "https"),
    ):
        assert refusal(served, "Describe", Origin=origin) == (403, "FOREIGN_ORIGIN")
    for host in ("evil.example", "localhost.evil.example:80", "127.0.0.1.evil.example", ""):
        assert refusal(served, "Describe", Host=host, Origin=f"http://{host}") == (
            403,
            "FOREIGN_HOST",
        )
        assert send(served.url, "/", verb="GET", Host=host).status == 403
    for kind in (
        "text/plain",
        "application/x-www-form-urlencoded",
        "text/plain; application/json",
        "",
    ):
        assert refusal(served, "Describe", b"{}", Content_Type=kind) == (415, "NOT_JSON")
    assert not send(served.url, "/v1/Reset", verb="OPTIONS", Origin=own).getheader(
        "Access-Control-Allow-Origin"
    )
    assert (
        ask(served, "ListUploads", b"", Origin=own, Content_Type="Application/JSON; charset=utf-8")
        is not None
    )
    for host in ("localhost:9", "[::1]:9", "GYM.example"):
        assert ask(served, "ListBenchmarks", {}, Host=host, Origin=f"http://{host}")


def test_it_serves_the_page_and_no_other_file(served):
    page = send(served.url, "/", verb="GET")
    assert "default-src 'self'" in page.getheader("Content-Security-Policy")
    for name in re.findall(r'(?:src|href)="(.*?)"', page.read().decode()):
        assert send(served.url, f"/{name}", verb="GET").status == 200
    for path in ("/../models/README.md", "/%2e%2e/models/README.md", "//etc/passwd"):
        assert send(served.url, path, verb="GET").status == 404


def test_evaluate_gives_a_line_for_each_candidate(served):
    candidates = [{"actions": [{"name": "sroa"}]}, {"actions": [{"name": "none"}]}, {}]
    request = QSORT | {"rewards": ["IrInstructionCount"], "candidates": candidates}
    lines = sorted(
        map(json.loads, send(served.url, "/v1/Evaluate", request)), key=lambda each: each["index"]
    )
    assert (
        lines[0]["rewards"]["IrInstructionCount"] > 0 == lines[2]["rewards"]["IrInstructionCount"]
    )
    assert lines[1]["error"]["reason"] == "UNKNOWN_ACTION"
    assert send(served.url, "/v1/Evaluate", QSORT).read() == b""


def test_a_crash_is_a_500_and_hanging_up_cancels_a_call(start):
    daemon = start(HTTP, FAULTY)
    session = ask(daemon, "Reset", {})["session"]
    assert refusal(daemon, "Step", {"session": session, "actions": [{"name": "crash"}]}) == (
        500,
        "CRASH",
    )
    link = http.client.HTTPConnection(urllib.parse.urlsplit(daemon.url).netloc)
    spin = json.dumps({"session": session, "actions": [{"name": "spin"}]})
    link.request("POST", "/v1/Step", spin, {"Content-Type": "application/json"})
    wait_until(lambda: daemon.stats()["calls"] == 2)
    link.close()
    wait_until(lambda: daemon.stats()["calls"] == 1)
    assert ask(daemon, "Step", {"session": session, "actions": [{"name": "add"}]})["step"] == 1
    link.request("POST", "/v1/Step", spin, {"Content-Type": "application/json"})
    wait_until(lambda: daemon.stats()["calls"] == 2)
    assert daemon.stop() == 0


def test_tokens_name_the_same_callers_as_in_grpc(start, tokens):
    daemon = start(HTTP, f"--tokens={tokens}", "--max-sessions=4")
    first, second = ({"Authorization": f"Bearer {each}"} for each in (A, B))
    for method in ("Describe", "Search", "Export", "StopSearch"):
        assert (
            refusal(daemon, method)
            == refusal(daemon, method, Authorization="Bearer é")
            == (401, "BAD_TOKEN")
        )
    session = daemon.stub.Reset(
        pb.ResetRequest(**QSORT), metadata=[("authorization", f"Bearer {A}")]
    ).session
    assert refusal(daemon, "Fork", {"session": session}, **second) == (404, "UNKNOWN_SESSION")
    assert ask(daemon, "Fork", {"session": session}, **first)
    assert refusal(daemon, "Fork", {"session": session}, **first) == (429, "LIMIT")
    upload = ask(
        daemon, "AddBenchmark", {"files": [{"name": "a.c", "text": "int secret;"}]}, **first
    )
    assert ask(daemon, "GetBenchmark", upload, **first)["files"][0]["text"] == "int secret;"
    assert refusal(daemon, "GetBenchmark", upload, **second) == (403, "PRIVATE")


def test_a_certificate_is_the_same_caller_as_in_grpc(start, pem):
    daemon = start(HTTP, *tls(pem), f"--tls-client-ca={pem}/ca.pem")

    def holding(name):
        context = ssl.create_default_context(cafile=pem / "ca.pem")
        if name:
            context.load_cert_chain(pem / f"{name}.pem", pem / f"{name}.key")
        return {"context": context}

    def stub(name):
        files = [(pem / each).read_bytes() for each in ("ca.pem", f"{name}.key", f"{name}.pem")]
        return gym_pb2_grpc.GymStub(
            grpc.secure_channel(daemon.address, grpc.ssl_channel_credentials(*files))
        )

    for name in ("one", "server"):  # The second has an alternative name.
        fork = {"session": stub(name).Reset(pb.ResetRequest(**QSORT)).session}
        assert ask(daemon, "Fork", fork, **holding(name))
        assert refusal(daemon, "Fork", fork, **holding("two")) == (404, "UNKNOWN_SESSION")
    claimed = [("optgym-secret", "0" * 32), ("optgym-subject-bin", b"CN=server\n127.0.0.1\n")]
    with pytest.raises(grpc.RpcError, match="no session"):
        stub("two").Fork(pb.ForkRequest(**fork), metadata=claimed)
    for keywords in (holding(""), holding("stranger"), {}):
        with pytest.raises((OSError, http.client.HTTPException)):
            post(daemon, "Describe", **keywords)


def test_it_refuses_to_listen_where_grpc_would(served, tokens, tmp_path):
    taken = urllib.parse.urlsplit(served.url).netloc
    for flags, cause in [
        (["--http-listen=0.0.0.0:0"], "could run programs"),
        (["--http-listen=0.0.0.0:0", f"--tokens={tokens}"], "could read the tokens"),
        (["--http-listen=8080"], "HOST:PORT"),
        ([f"--http-listen={taken}"], "is another program there"),
    ]:
        status, said = attempt("serve", "--listen=127.0.0.1:0", f"--data-dir={tmp_path}", *flags)
        assert status == 2
        assert cause in said


def test_a_program_that_is_read_can_be_added_again(served):
    program = ask(served, "GetBenchmark", QSORT)
    assert [each["name"] for each in program["files"]] == ["qsort.c", "harness.h"]
    program["flags"] = ["-DN=1", "-lm", "-Wl,--gc-sections,-z,now"]
    added = ask(served, "AddBenchmark", program)
    assert ask(served, "AddBenchmark", ask(served, "GetBenchmark", added)) == added
    assert ask(served, "GetBenchmark", {"benchmark": "matmul-v0/4_4_4"}) == {}
    assert refusal(served, "GetBenchmark", {"benchmark": "builtin-v1/../../x"})[0] == 404


def test_a_search_reports_as_it_goes_and_can_be_stopped(served):
    response = send(
        served.url, "/v1/Search", QSORT | {"reward": "IrInstructionCount", "seconds": 600}
    )
    for news in map(json.loads, response):
        if news.get("share", 1) < 1:
            ask(served, "StopSearch", {"search": news["search"]})
    assert news["improved"]
    [end] = served.evaluate(
        [news["actions"]], observations=["IrInstructionCount", "IrInstructionCountOz"]
    )
    ours, theirs = (
        end.observations[name].integer for name in ("IrInstructionCount", "IrInstructionCountOz")
    )
    assert news["share"] == pytest.approx(ours / theirs)
    assert refusal(served, "Search", QSORT | {"seconds": 601}) == (400, "BAD_REQUEST")


@pytest.mark.parametrize("method", ["Reset", "Search", "Export"])
def test_the_explorers_methods_give_the_daemons_own_reasons(served, method):
    assert refusal(served, method, {"benchmark": "builtin-v1/no"}) == (404, "UNKNOWN_BENCHMARK")
    assert refusal(served, method, QSORT | {"env": "no"}) == (400, "UNKNOWN_ENV")


@pytest.mark.parametrize(
    ("env", "name", "actions"),
    [
        ("llvm-passes", "qsort.c", [{"name": "sroa"}, {"index": 3}, {"pipeline": "default<Oz>"}]),
        (
            "llvm-passes",
            "ledger.cc",
            [{"name": "default<Oz>"}, {"name": "gvn", "functions": ["main"]}],
        ),
        ("llvm-inlining", "qsort.c", [{"index": 0}, {"policy": "inline-size-v1"}]),
        ("llvm-flags", "qsort.c", [{"index": 1}] * 9),
        ("llvm-regalloc", "crc32.c", [{"name": "default"}, {"policy": "regalloc-v1"}]),
        ("gcc-flags", "qsort.c", [{"name": "-Os"}, {"pipeline": "-fno-inline"}]),
    ],
)
def test_exported_commands_give_the_episodes_result(served, tmp_path, env, name, actions):
    for each in (name, "harness.h"):
        (tmp_path / each).write_bytes((PROGRAMS / "builtin-v1" / each).read_bytes())
    stem = name.partition(".")[0]
    request = {"env": env, "benchmark": f"builtin-v1/{stem}"}
    options = ask(served, "Describe", {"env": env, "hintsFor": "ObjectSize"})["hints"]["options"]
    exported = ask(served, "Export", request | {"reward": "ObjectSize", "actions": actions})
    [end] = served.evaluate(
        [actions],
        **request,
        options=options,
        observations=["ObjectSize", *(["Bitcode"] * (env == "llvm-passes"))],
    )
    size = end.observations["ObjectSize"].integer
    (tmp_path / "policy.json").write_text(exported["policy"])
    run("bash", "-c", exported["policyCommand"], cwd=tmp_path)
    # A build has this machine's headers, and not the toolchain's.
    assert object_size(tmp_path / f"{stem}.o") == pytest.approx(
        size, rel=0.02 * name.endswith(".cc")
    )
    if env == "llvm-passes":
        run("bash", "-c", exported["command"], cwd=tmp_path)
        assert disassembled((tmp_path / "end.bc").read_bytes()) == disassembled(
            end.observations["Bitcode"].data
        )
    elif env == "llvm-flags":
        run("bash", "-c", exported["command"], cwd=tmp_path)
        assert object_size(tmp_path / f"{stem}.o") == size


def test_explore_opens_its_files_in_the_browser(served, tmp_path):
    (tmp_path / "my code.C").write_bytes(
        b'\xef\xbb\xbf#include "own.h"\r\nint main() { return OWN + N; }\r\n'
    )
    (tmp_path / "own.h").write_text("#define OWN 0\n")
    browser = tmp_path / "a browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >{tmp_path}/opened\n')
    browser.chmod(0o755)
    command = [
        OPTGYM,
        "explore",
        "my code.C",
        "--cflags=-DN=0",
        HTTP,
        f"--data-dir={served.data_dir}",
    ]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"BROWSER": str(browser)},
    ) as process:
        try:
            url = process.stdout.readline().split()[-1]
            wait_until(
                lambda: (
                    (tmp_path / "opened").exists()
                    and (tmp_path / "opened").read_text() == url + "\n"
                )
            )
            request = {"benchmark": url.partition("#program=")[2], "observations": ["OutputCheck"]}
            assert json.load(send(url, "/v1/Reset", request))["observations"]["OutputCheck"]
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    status, said = attempt("explore", "none.c", HTTP, f"--data-dir={tmp_path}")
    assert (status, said) == (2, 'optgym: there is no file or benchmark "none.c"\n')
