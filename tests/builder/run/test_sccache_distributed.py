"""A build through sccache's scheduler and two of its servers, on loopback. They require root."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import time

import pytest

from harness import conda_environment, environment, run

SCHEDULER = """
public_addr = "127.0.0.1:{scheduler}"
client_auth = {{ type = "token", token = "{token}" }}
server_auth = {{ type = "token", token = "{token}" }}
"""
SERVER = """
public_addr = "127.0.0.1:{port}"
scheduler_url = "http://127.0.0.1:{scheduler}"
cache_dir = "{folder}/{port}-toolchains"
builder = {{ type = "overlay", build_dir = "{folder}/{port}-build", bwrap_path = "{bwrap}" }}
scheduler_auth = {{ type = "token", token = "{token}" }}
"""
CLIENT = """
[dist]
scheduler_url = "http://127.0.0.1:{scheduler}"
cache_dir = "{folder}/client-toolchains"
auth = {{ type = "token", token = "{token}" }}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def cluster(tmp_path):
    """sccache, and the variables with which it uses the cluster."""
    # conda-forge and Debian build no sccache-dist.
    run(sys.executable, "-m", "pip", "install", "--target", tmp_path / "pypi", "sccache==0.16.*")
    sccache = tmp_path / "pypi/bin/sccache"
    values = {
        "bwrap": conda_environment(tmp_path / "conda", "bubblewrap") / "bwrap",
        "scheduler": free_port(),
        "token": secrets.token_hex(),
        "folder": tmp_path,
    }
    (tmp_path / "client.toml").write_text(CLIENT.format(**values))
    env = {"SCCACHE_CONF": tmp_path / "client.toml", "SCCACHE_DIR": tmp_path / "results"}
    env["SCCACHE_SERVER_PORT"] = free_port()
    with contextlib.ExitStack() as stack:
        for role, text in [("scheduler", SCHEDULER), ("server", SERVER), ("server", SERVER)]:
            config = tmp_path / f"{(port := free_port())}.toml"
            config.write_text(text.format(port=port, **values))
            command = [f"{sccache}-dist", role, "--config", config]
            process = subprocess.Popen(command, env=environment(SCCACHE_NO_DAEMON=1))
            stack.enter_context(process)
            stack.callback(process.terminate)
        stack.callback(run, sccache, "--stop-server", check=False, **env)
        deadline = time.monotonic() + 120
        while '"num_servers":2' not in (status := run(sccache, "--dist-status", **env).stdout):
            assert time.monotonic() < deadline, status
            # A client that found no scheduler does not look again until it compiles.
            run(sccache, "--stop-server", **env)
            time.sleep(1)
        yield sccache, env


@pytest.mark.full
@pytest.mark.skipif(os.geteuid() != 0, reason="sccache's build servers run as root")
def test_two_servers_build_what_this_machine_would(tiny, cluster):
    sccache, env = cluster
    config = {"archs": "80 90+PTX", "cache-dir": "off", "jobs": "6"}
    wheel = tiny.build(config | {"launcher": str(sccache)}, **env)
    stats = json.loads(run(sccache, "-s", "--stats-format=json", **env).stdout)["stats"]
    assert len(stats["dist_compiles"]) == 2 and stats["dist_errors"] == 0, stats
    assert wheel.binary("cuda").read_bytes() == tiny.build(config).binary("cuda").read_bytes()
