"""Matrix products through oneDNN, in the same float32.

PyTorch's default library, MKL, leaves an AMD processor's AVX-512 unused, and is slow on a few rows.
oneDNN ships with PyTorch too, and is quickest once the weights have been rearranged for it.
"""

import math

import torch
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from slangq.inference.local.loading import is_spread, memory, weight_bytes

LINEAR_LAYERS = {torch.nn.Linear, Conv1D}
# The rearranged weights are a second copy, which is made only where there is room to spare.
ROOM_NEEDED = 4
# Without AVX-512, MKL is the quicker from this many rows on.
MANY_ROWS, WIDE = 256, 16_384
FLOATS_IN_A_CACHE_LINE = 16


class DirectLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Module, *, rearrange: bool) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self.plain = plain = (layer.weight.T if isinstance(layer, Conv1D) else layer.weight).detach()
        matrix = plain.contiguous()
        self.matrix = torch.ops.mkldnn._reorder_linear_weight(matrix, None) if rearrange else matrix
        self.suits_mkl = torch.backends.cpu.get_cpu_capability() == "AVX2"

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        if not self.suits_mkl or values.shape[:-1].numel() < MANY_ROWS:
            return torch.ops.mkldnn._linear_pointwise(values, self.matrix, self.bias, "none", [], "")
        if len(self.plain) < WIDE:
            return torch.nn.functional.linear(values, self.plain, self.bias)
        # On a layer as wide as a vocabulary, MKL reaches its full speed only this way round, and only if
        # each line of the product fills whole cache lines.
        rows = values.flatten(0, -2)
        padded = torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % FLOATS_IN_A_CACHE_LINE))
        product = (self.plain @ padded.T).T[: len(rows)].unflatten(0, values.shape[:-1])
        return product if self.bias is None else product.add_(self.bias)


class InPlaceGelu(torch.nn.Module):
    """GPT-2's activation in fewer passes, as (1 + tanh(u)) / 2 is sigmoid(2u)."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        inner = values.square().mul_(0.044715).add_(1).mul_(values)
        return inner.mul_(2 * math.sqrt(2 / math.pi)).sigmoid_().mul_(values)


def speed_up(module: torch.nn.Module) -> None:
    """For inference only: no gradient passes through the new layers."""
    weight = next(module.parameters())
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if not (
        weight.is_cpu and weight.dtype == torch.float32 and is_x86 and torch.backends.mkldnn.is_available()
    ):
        return
    if is_spread(module):
        return
    rearrange = memory()[0] > ROOM_NEEDED * weight_bytes(module)
    for parent in list(module.modules()):
        for name, layer in parent.named_children():
            if type(layer) in LINEAR_LAYERS:
                setattr(parent, name, DirectLinear(layer, rearrange=rearrange))
            elif type(layer) is NewGELUActivation:
                setattr(parent, name, InPlaceGelu())
