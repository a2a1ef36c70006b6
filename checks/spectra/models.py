"""The finite networks whose spectrum can be asked for: the sources' own, and a user's."""

import contextlib
import copy
import importlib.util
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor, nn

import numerics.errors
from numerics.networks.two_layer import BiasedNetwork, HeNetwork, TwoLayerNetwork
from numerics.runtime.streams import Stream
from theory.errors import InputError

Builder = Callable[[int], nn.Module]

_MODULE_NAME = "_ntk_checks_model"


def network_of(kernel: str, stream: Stream, *, inputs: int, width: int) -> TwoLayerNetwork:
    """The two-layer network whose tangent kernel tends to the one named."""
    if kernel == "relu-ntk-he":
        return HeNetwork(stream, inputs=inputs, width=width)
    if kernel in ("relu-ntk", "relu-ntk-nobias"):
        return BiasedNetwork(stream, inputs=inputs, width=width, bias=kernel == "relu-ntk")
    raise InputError(
        f"--width needs relu-ntk, relu-ntk-nobias or relu-ntk-he, not {kernel}: for others, use --model"
    )


@contextlib.contextmanager
def users_code(doing: str) -> Iterator[None]:
    """A failure in a user's model is bad input. What it prints must not land among the results."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except (InputError, numerics.errors.InputError):
        raise
    except (Exception, SystemExit) as error:
        first_line = str(error).strip().partition("\n")[0]
        raise InputError(f"{doing} failed with {type(error).__name__}: {first_line}") from error


def file_builder(reference: str) -> Builder:
    """The builder that FILE.py:NAME means. Calling it runs the file."""
    file, _, name = reference.rpartition(":")
    spec = importlib.util.spec_from_file_location(_MODULE_NAME, file) if file.endswith(".py") else None
    if spec is None or not name.isidentifier():
        raise InputError(f"--model takes FILE.py:NAME, not {reference!r}")
    if not Path(file).is_file():
        raise InputError(f"there is no model file {file}")

    def build(inputs: int) -> nn.Module:
        assert spec.loader is not None
        folder = str(Path(file).resolve().parent)
        sys.path.insert(0, folder)  # as for a script, so that it can import its neighbours
        try:
            module = sys.modules[_MODULE_NAME] = importlib.util.module_from_spec(spec)
            with users_code(f"running {file}"):
                spec.loader.exec_module(module)
            builder = getattr(module, name, None)
            if not callable(builder) or isinstance(builder, nn.Module):
                raise InputError(f"{file} has no function or class {name} that takes the input dimension")
            with users_code(f"{name}({inputs})"):
                return builder(inputs)
        finally:
            sys.path.remove(folder)

    return build


def prepared_model(model: nn.Module | Builder, points: Tensor, stream: Stream) -> nn.Module:
    """A float64 copy in evaluation mode, beside the points. The caller's module is left as it was."""
    # Layers initialise themselves from torch's global generator: it is seeded here, and restored after.
    with users_code("building the model"), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(stream.generator().initial_seed())
        module = copy.deepcopy(model) if isinstance(model, nn.Module) else model(points.shape[1])
        if not isinstance(module, nn.Module):
            raise InputError(f"the model must be a torch.nn.Module, not {type(module).__name__}")
        module = module.to(points.device, torch.float64).eval()
        with users_code(f"the model, on a float64 input of shape [1, {points.shape[1]}],"), torch.no_grad():
            output = module(points[:1])  # this also gives lazy layers their shapes
    if not isinstance(output, Tensor) or output.numel() != 1:
        found = f"shape {[*output.shape]}" if isinstance(output, Tensor) else type(output).__name__
        raise InputError(f"the model must give one number for a point, but gives {found}")
    if not any(parameter.requires_grad for parameter in module.parameters()):
        raise InputError("the model has no trainable parameter")
    return module
