from demo import _ops  # First, so that the loader has to import PyTorch.

# isort: split
import torch

device = _ops.__cuwheel__["backend"]
x = torch.arange(1000.0, device=device)
assert torch.equal(torch.ops.demo.twice(x), 2 * x)
print(device)
