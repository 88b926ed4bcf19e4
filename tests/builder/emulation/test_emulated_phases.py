"""Kernels whose threads run as loops between barriers, against their twins that run on stacks."""

import random
import re
from pathlib import Path

import pytest

from emulated_programs import compiled, emulated
from harness import run

KERNELS = 6
PRELUDE = """\
#include <cstdio>
struct Table { unsigned items[4], scale; };
__device__ void bump(unsigned& x) { x += threadIdx.x; }
__device__ unsigned everyones(unsigned x) { return x + __syncthreads_count(x & 1); }
__managed__ unsigned out[3 * 64];
template <class Kernel> void report(Kernel kernel) {
  for (unsigned& each : out) each = 0;
  kernel<<<3, dim3(16, 2, 2)>>>(out, 3, Table{{5, 6, 7, 8}, 9});
  unsigned digest = cudaDeviceSynchronize();
  for (unsigned each : out) digest = digest * 31 + each;
  printf("%u\\n", digest);
}
"""
START = """(unsigned* out, unsigned n, Table table) {
  __shared__ unsigned s[64];
  const unsigned t = threadIdx.x + 16 * (threadIdx.y + 2 * threadIdx.z), same = n + blockIdx.x;
  unsigned a = t * 3, b;
  b = 1;
"""


class Writer:
    def __init__(self, seed):
        self.rng, self.barriers, self.names = random.Random(seed), 0, 0

    def value(self, names):
        first, second = (self.rng.choice([*names, "t", "n", "table.scale", "7u"]) for _ in "12")
        return f"({first} {self.rng.choice('+*^-')} {second})"

    def statement(self, names, depth, is_closed):
        rng, value, target = self.rng, self.value(names), self.rng.choice(names)
        self.names += 1
        new = f"v{self.names}"
        kind = rng.choice(
            ["declare", "change", "exchange", "nest", "nest"][: 5 if depth < 2 else 3]
        )
        if kind == "exchange" and self.barriers < 10:
            self.barriers += 2
            return f"s[t] = {value}; __syncthreads(); a += s[(t + 9) % 64];\n__syncthreads();"
        if kind == "nest":
            body = self.block(names, depth + 1, is_closed)
            shadow = target.strip("*").removesuffix(".z") + "_"
            return rng.choice(
                [
                    f"for (int {new} = 0, end = 3; {new} < end; ++{new}) {{ {body} a += {new}; }}",
                    f"for (int {new} = 0;; ++{new}) {{ if ({new} == 1) continue;"
                    f" if ({new} == 3) break; {body} }}",
                    f"int {new} = 2; while ({new}--) {{ {body} }}",
                    f"int {new} = 0; do {{ {body} }} while (++{new} < 2);",
                    f"if (same % 2) {{ {body} }} else {{ {self.block(names, 2, is_closed)} }}",
                    f"if (same == 4) a++; else if (same) {{ {body} }}",
                    f"{{ unsigned {new} = {target} + 1; unsigned {shadow} = {new};"
                    f" {body} b += {shadow}; }}",
                ]
            )
        if kind == "declare":
            text, name = rng.choice(
                [
                    (f"unsigned {new} = {value};", new),
                    (f"auto {new} = t + 1;", new),
                    (f"unsigned {new}_ = t * 2, *{new} = &{new}_;", f"*{new}"),
                    (f"uint4 {new} = {{1, t, {value}, 2}};", f"{new}.z"),
                    (f"unsigned {new}({value}), {new}_{{2}};", new),
                ]
            )
            names.append(name)
            return text
        changes = [f"{target} += {value};", f"({target})++;", "n += t;", "a += table.items[t % 4];"]
        calls = [f"bump({target});", "a += __shfl_xor_sync(~0u, b + t, 5);", "b += everyones(a);"]
        return rng.choice(changes if is_closed else changes + calls)

    def block(self, outer, depth, is_closed):
        names = list(outer)
        count = self.rng.randint(2, 4) if depth else 6
        body = "\n".join(self.statement(names, depth, is_closed) for _ in range(count))
        return f"{body}\nb = b * 3 + {' + '.join(names)};"

    def kernel(self, is_closed):
        leaves = self.rng.choice(["", "if (t >= 32 && blockIdx.x) return;"])
        end = "out += blockIdx.x * 64; __syncthreads(); out[t] = a ^ b; }"
        return f"{self.block(['a', 'b'], 0, is_closed)} {leaves} s[t] = 0;\n{end}"


def program(seed, folder):
    text, calls = PRELUDE, ""
    for number in range(KERNELS):
        body = Writer(seed * KERNELS + number).kernel(is_closed=number % 2)
        text += f"__global__ void loops{number}{START}{body}\n"
        # The rewriter leaves a kernel with decltype alone.
        text += f"__global__ void stacks{number}{START}(void)decltype(n)();{body}\n"
        calls += f"report(loops{number}); report(stacks{number});"
    (folder / "random.cu").write_text(f"{text}int main() {{ {calls} }}\n")
    return folder / "random.cu"


@pytest.mark.parametrize(
    ("seed", "level"),
    [(0, "-O1"), *(pytest.param(seed, "-O3", marks=pytest.mark.full) for seed in range(1, 6))],
)
def test_loops_and_stacks_agree(seed, level, tmp_path):
    command = emulated(program(seed, tmp_path), tmp_path, level)
    digests = run(*command).stdout.split()
    assert digests[::2] == digests[1::2] and len(set(digests)) == KERNELS
    phased = set(re.findall(r"Phased<(\w+)\(", run("nm", "-C", command[-1]).stdout))
    assert len(phased) >= KERNELS - 1 and all(name.startswith("loops") for name in phased)


def test_one_kernel_of_an_odd_form_does_not_cost_the_others_their_loops(tmp_path):
    library = emulated(Path(__file__).parent / "programs/barriers.cu", tmp_path, "-O1")[-1]
    phased = set(re.findall(r"Phased<(\w+)\(", run("nm", "-C", library).stdout))
    assert {"address_of_constant", "stays_const", "volatile_in_loop"} <= phased


@pytest.mark.gpu
def test_the_gpu_agrees(tmp_path):
    source = program(0, tmp_path)
    assert run(*emulated(source, tmp_path)).stdout == run(*compiled(source, tmp_path)).stdout


def test_a_barrier_in_the_body_and_one_in_a_function_are_not_the_same(tmp_path):
    (tmp_path / "apart.cu").write_text(
        "__device__ void wait() { __syncthreads(); }\n"
        "__global__ void k() { if (threadIdx.x % 2) __syncthreads(); else wait(); }\n"
        "int main() { k<<<1, 8>>>(); return cudaDeviceSynchronize() != cudaErrorLaunchFailure; }"
    )
    said = run(*emulated(tmp_path / "apart.cu", tmp_path, "-O1")).stdout
    assert re.search(r"apart\.cu:1: not every thread reaches .* apart\.cu:2", said)
