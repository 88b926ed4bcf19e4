from demo import _ops  # First, so that the loader has to import PyTorch.

# isort: split
import torch

device = _ops.__cuwheel__["backend"]
x = torch.arange(1000.0, device=device)
assert torch.equal(torch.ops.demo.twice(x), 2 * x)
assert torch.equal(torch.ops.demo.twice(x.cpu()[::3]), 2 * x.cpu()[::3])
if device == "cuda":
    # A graph holds the kernel only if the module's own CUDA runtime put it on PyTorch's stream.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = torch.ops.demo.twice(x)
    x += 1
    graph.replay()
    assert torch.equal(y, 2 * x)
print(device)
