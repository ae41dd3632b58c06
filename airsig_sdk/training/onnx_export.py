"""A trained network as ONNX, so that running it needs no torch."""

from pathlib import Path

import onnx
import torch
from torch import nn


def export(network: nn.Module, channels: int, path: Path) -> None:
    """For a network of one input, `features`, of shape (1, channels, any number of frames)."""
    program = torch.onnx.export(
        network.eval(),
        (torch.zeros(1, channels, 64),),
        input_names=["features"],
        dynamic_shapes=[{2: torch.export.Dim.DYNAMIC}],
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter notes each node's stack trace, with the paths of the machine that trained it.
    for part in (
        model.graph,
        *model.graph.node,
        *model.graph.input,
        *model.graph.output,
        *model.graph.value_info,
    ):
        del part.metadata_props[:]
    onnx.save(model, path)


def load_exported(network: nn.Module, path: Path) -> None:
    """Give the network the parameters that `export` wrote, which keep their names there."""
    stored = {one.name: onnx.numpy_helper.to_array(one) for one in onnx.load(path).graph.initializer}
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            parameter.copy_(torch.tensor(stored[name]))
