"""Projects that use cuBLAS and cuRAND with `cpu = "emulate"`."""

import pytest

pytestmark = pytest.mark.full

SCALE = "from tiny._core import scale; print(scale(21))"
NEW = """
#include <cublas_v2.h>
#include <curand.h>
float old_dot(const float* x);
float both_dots() {
  float *x, result = 0, values[] = {1, 2};
  cudaMalloc(&x, sizeof values);
  cublasSetVector(2, sizeof *x, values, 1, x, 1);
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSdot(handle, 2, x, 1, x, 1, &result);
  curandGenerator_t generator;
  return result + old_dot(x) + curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
}
static int printed = printf("%g\\n", both_dots()) + fflush(stdout);
"""
OLD = """
#include <cublas.h>
float old_dot(const float* x) { return cublasInit() ? 0 : cublasSdot(2, x, 1, x, 1); }
"""


@pytest.fixture
def project(tiny):
    tiny.replace("pyproject.toml", 'cpu-sources = ["src/cpu.cpp"]', 'cpu = "emulate"')
    return tiny


@pytest.mark.parametrize("key", ["libraries", "cuda-libraries"])
def test_both_interfaces_of_cublas_share_a_module_that_needs_no_toolkit(project, key):
    project.write("src/new.cu", NEW)
    project.write("src/old.cu", OLD)
    project.option(f'{key} = ["cublas", "curand"]')
    assert project.build(no_toolkit=True).python(SCALE).split() == ["10", "42"]


def test_a_project_keeps_its_own_header(project):
    project.write("own/cublas_v2.h", "inline int cublasSdot() { return 7; }")
    project.write("src/own.cu", "#include <cublas_v2.h>\nint seven = cublasSdot();")
    project.option('include-dirs = ["own"]')
    assert project.build(no_toolkit=True).python(SCALE) == "42"


def test_a_c_source_calls_both(project):
    project.write(
        "src/plain.c",
        """#include <cublas_v2.h>
        #include <curand.h>
        int agrees(void) {
          float *x, host[2], norm = 0;
          cublasHandle_t handle;
          curandGenerator_t generator;
          cudaMalloc((void**)&x, sizeof host);
          curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
          curandGenerateUniform(generator, x, 2);
          cublasCreate(&handle);
          cublasSnrm2(handle, 2, x, 1, &norm);
          cublasGetVector(2, sizeof *x, x, 1, host, 1);
          return norm > 0 && fabs(norm - hypot(host[0], host[1])) < 1e-6;
        }""",
    )
    project.write("src/new.cu", NEW)
    project.write("src/old.cu", OLD)
    project.write("src/ask.cu", 'extern "C" int agrees(); int asked = printf("%d\\n", agrees());')
    project.replace("pyproject.toml", '"src/module.cpp"', '"src/module.cpp", "src/plain.c"')
    project.option('cuda-libraries = ["cublas", "curand"]')
    assert sorted(project.build(no_toolkit=True).python(SCALE).split()) == ["1", "10", "42"]
