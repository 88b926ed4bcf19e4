"""The runtime's calls, graphs and launches from kernels give what an H200 printed."""

import re
from pathlib import Path

import pytest

from emulated_programs import compiled, emulated
from harness import run

HERE = Path(__file__).parent
NAMES = ("runtime", "graphs", "device_launches")

BEYOND = """\
#include <cstdio>
__global__ void child() {}
__global__ void impatient() { child<<<1, 1>>>(); cudaDeviceSynchronize(); }
int main() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaKernelNodeParams params;
  size_t count = 1;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  child<<<1, 1, 0, cudaStreamPerThread>>>();
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphGetNodes(graph, &node, &count);
  puts(cudaGetErrorName(cudaGraphKernelNodeGetParams(node, &params)));
  impatient<<<1, 1>>>();
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  return 0;
}
"""


def answer(name):
    return (HERE / f"answers/{name}.txt").read_text()


@pytest.mark.parametrize("name", NAMES)
def test_a_program_prints_the_gpus_answer(name, tmp_path):
    command = emulated(HERE / f"programs/{name}.cu", tmp_path, "-O0")
    assert run(*command).stdout == answer(name)


@pytest.mark.gpu
@pytest.mark.parametrize("name", NAMES)
def test_the_gpu_still_prints_it(name, tmp_path):
    command = compiled(HERE / f"programs/{name}.cu", tmp_path, "-rdc=true")
    assert run(*command).stdout == answer(name)


def test_calls_that_cannot_be_emulated_fail_and_name_the_fix(tmp_path):
    (tmp_path / "beyond.cu").write_text(BEYOND)
    said = run(*emulated(tmp_path / "beyond.cu", tmp_path, "-O0")).stdout
    assert re.findall(r"cudaError\w+", said) == [
        "cudaErrorNotSupported",
        "cudaErrorUnsupportedDevSideSync",
    ]
    assert "Launch by cudaLaunchKernel" in said and "into cudaStreamTailLaunch" in said
