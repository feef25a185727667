"""Classes, groups and rejects on the dispatchers that are not the default."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from launcher import ROOT, command, finish, numbers, rows_of


@pytest.fixture
def remote(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    socket, token = folder / "s", folder / "token"
    token.touch(0o600)
    token.write_text("0123456789abcdef" * 4)
    capabilities = {
        "supportedDataFormats": ["ARROW"],
        "supportedCommunicationPatterns": ["BIDIRECTIONAL_STREAMING"],
        "supportsReuse": True,
    }
    place = {"remote.addresses": f"unix:{socket}", "remote.tokenFile": str(token)}
    specification = {"capabilities": capabilities, "properties": {"worker": "remote", **place}}
    Path("remote.json").write_text(json.dumps(specification))
    script = ROOT / "hosts/cli/target/udf/workers/python/udf_worker.py"
    arguments = [sys.executable, script, "--listen", f"unix:{socket}", "--token-file", token]
    with subprocess.Popen(arguments) as worker:
        try:
            deadline = time.monotonic() + 60
            while not socket.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            yield ["--spec", "remote.json"]
        finally:
            worker.terminate()


@pytest.fixture(params=["grpc-direct", "sandbox", "grpc-remote"])
def dispatcher(request):
    is_remote = request.param == "grpc-remote"
    return request.getfixturevalue("remote") if is_remote else ["--dispatcher", request.param]


def test_a_class_with_a_parameter_has_its_bad_rows_rejected(dispatcher):
    function = """
    class f:
        def __init__(self, bad: int): self.bad = bad
        def __call__(self, n: pd.Series) -> pd.Series: return n.map(lambda n: 6 // (n - self.bad))
    """
    flags = ["--param", "bad=2", "--keep-input", "--rejects", "bad.csv", *dispatcher]
    assert finish(command(function, numbers(4), *flags)).stdout.split()[1:] == [
        "1,-6",
        "3,6",
        "4,3",
    ]
    assert [row["udf_row"] for row in rows_of("bad.csv")] == ["2"]


def test_a_function_gets_whole_groups(dispatcher):
    Path("in.csv").write_text("k,n\na,1\nb,2\na,3\n")
    function = "def f(df: pd.DataFrame): return df.groupby('k', as_index=False).sum()"
    flags = ["--group-by", "k", "--batch-rows", "1", *dispatcher]
    assert sorted(finish(command(function, "in.csv", *flags)).stdout.split()[1:]) == ["a,4", "b,2"]
