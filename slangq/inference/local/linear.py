"""Matrix products through oneDNN, in the same float32.

PyTorch's default library, MKL, leaves half the speed of an AMD processor unused. oneDNN ships with
PyTorch too, and is quickest once the weights have been rearranged for it.
"""

import torch
from transformers.pytorch_utils import Conv1D

from slangq.inference.local.loading import memory, weight_bytes

# The rearranged weights are a second copy, which is made only where there is room to spare.
ROOM_NEEDED = 4


class DirectLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Module, *, rearrange: bool) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        matrix = (layer.weight.T.contiguous() if isinstance(layer, Conv1D) else layer.weight).detach()
        self.matrix = torch.ops.mkldnn._reorder_linear_weight(matrix, None) if rearrange else matrix

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(values, self.matrix, self.bias, "none", [], "")


def speed_up(module: torch.nn.Module) -> None:
    """For inference only: no gradient passes through the new layers."""
    weight = next(module.parameters())
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if not (
        weight.is_cpu and weight.dtype == torch.float32 and is_x86 and torch.backends.mkldnn.is_available()
    ):
        return
    rearrange = memory()[0] > ROOM_NEEDED * weight_bytes(module)
    for parent in list(module.modules()):
        for name, layer in parent.named_children():
            if type(layer) in {torch.nn.Linear, Conv1D}:
                setattr(parent, name, DirectLinear(layer, rearrange=rearrange))
