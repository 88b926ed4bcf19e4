"""Two checkouts with empty local caches share their work through sccache and a real Redis."""

import contextlib
import json
import socket
import subprocess
import time

import pytest

from harness import PROJECTS, Project, conda_environment, run


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def redis(programs, folder):
    port = free_port()
    command = [programs / "redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(100):
                if run(programs / "redis-cli", "-p", port, "ping", check=False).returncode == 0:
                    break
                time.sleep(0.1)
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.mark.full
@pytest.mark.parametrize("lto", ["on", "off"])
def test_a_second_checkout_compiles_nothing(tmp_path, lto):
    programs = conda_environment(tmp_path / "conda", "sccache", "redis-server")
    sccache = programs / "sccache"
    results = []
    with redis(programs, tmp_path) as endpoint:
        for name, factor in [("first", 2), ("second checkout", 2), ("edited", 3)]:
            project = Project(
                PROJECTS / "tiny", tmp_path / name / "tiny", tmp_path / name / "cache"
            )
            project.replace("src/tiny.h", "FACTOR 2", f"FACTOR {factor}")
            env = {"SCCACHE_REDIS_ENDPOINT": endpoint, "SCCACHE_SERVER_PORT": free_port()}
            run(sccache, "--start-server", **env)
            try:
                config = {"launcher": str(sccache), "archs": "80 90+PTX", "lto": lto}
                wheel = project.build(config, **env)
                stats = json.loads(run(sccache, "-s", "--stats-format=json", **env).stdout)["stats"]
            finally:
                run(sccache, "--stop-server", **env)
            plain = project.build(config | {"launcher": "", "cache-dir": "off"})
            assert wheel.binary("cuda").read_bytes() == plain.binary("cuda").read_bytes()
            results.append([stats[kind]["counts"] for kind in ("cache_hits", "cache_misses")])
            assert stats["requests_not_cacheable"] == 0
    (_, first_misses), (second_hits, second_misses), (_, edited_misses) = results
    assert first_misses == second_hits and not second_misses and edited_misses
