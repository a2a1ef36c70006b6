"""The empirical tangent kernel ⟨∇f(x), ∇f(x′)⟩ of a finite network."""

import torch
from torch import Tensor, nn
from torch.func import functional_call, grad, vmap

from numerics.errors import InputError
from numerics.networks.two_layer import TwoLayerNetwork

_NEURONS = 1024  # at a time, so that memory does not grow with the width
_STRIP = 64  # rows at least, in a strip of the upper triangle
_JACOBIAN_BYTES = 2**27  # in each of the two blocks of rows that are held at once


@torch.no_grad()
def two_layer_ntk(network: TwoLayerNetwork, x: Tensor) -> Tensor:
    """[..., n, n], by matrix products alone. Multiply by ``network.kernel_scale`` to compare with the limit.

    A neuron's gradient is σ for its readout and aσ′·(x, 1) for its weights, so its inner products factor.
    """
    network.require_points(x)
    n = x.shape[-2]
    leading = torch.broadcast_shapes(x.shape[:-2], network.readout.shape[:-1])
    outer, inner = (x.new_zeros(leading.numel(), n, n) for _ in range(2))
    for start in range(0, network.width, _NEURONS):
        neurons = slice(start, start + _NEURONS)
        z = network.preactivations(x, neurons)
        hidden = network.activation.value(z)
        _add_upper_gram(outer, hidden)
        _add_upper_gram(inner, network.activation.slope(z, hidden).mul_(network.readout[..., None, neurons]))
    overlaps = x @ x.mT
    if network.bias is not None:
        overlaps += 1
    upper = outer.view(*leading, n, n).addcmul_(inner.view(*leading, n, n), overlaps)
    return _mirrored(upper).mul_(network.scale**2)


def _add_upper_gram(total: Tensor, features: Tensor) -> None:
    """Add features·featuresᵀ on and above the diagonal, which is about half of the work."""
    features = features.reshape(len(total), *features.shape[-2:])
    n = total.shape[-1]
    rows = max(_STRIP, n // 8)
    for start in range(0, n, rows):
        strip = slice(start, start + rows)
        total[:, strip, start:].baddbmm_(features[:, strip], features[:, start:].mT)


def _mirrored(upper: Tensor) -> Tensor:
    return upper.triu(1).mT.contiguous().add_(upper.triu_())


class Jacobian:
    """The gradients of a module with one output to a point, in the parameters that require them."""

    def __init__(self, module: nn.Module) -> None:
        self._module = module
        self.parameters = {name: p.detach() for name, p in module.named_parameters() if p.requires_grad}
        if not self.parameters:
            raise InputError("the model has no trainable parameter")
        self.rows_held = max(1, _JACOBIAN_BYTES // sum(value.nbytes for value in self.parameters.values()))

    def __call__(self, points: Tensor) -> list[Tensor]:
        """[points, entries] for each parameter."""
        gradients = vmap(grad(self._output), in_dims=(None, 0))(self.parameters, points.detach())
        return [gradient.reshape(len(points), -1) for gradient in gradients.values()]

    def _output(self, values: dict[str, Tensor], point: Tensor) -> Tensor:
        result = functional_call(self._module, values, (point[None],))
        if not isinstance(result, Tensor) or result.numel() != 1:
            found = f"shape {[*result.shape]}" if isinstance(result, Tensor) else type(result).__name__
            raise InputError(f"the model must give one number for a point, but gives {found}")
        return result.reshape(())


def autograd_ntk(module: nn.Module, x: Tensor, *, rows: int | None = None) -> Tensor:
    """[n, n], for any module with one output to a point, over the parameters that require gradients.

    Only two blocks of ``rows`` rows of the Jacobian exist at a time; by default each is 128 MiB at most.
    """
    jacobian = Jacobian(module)
    if rows is None:
        rows = jacobian.rows_held
    if rows < 1:
        raise InputError(f"rows must be at least 1, not {rows}")

    def products(left: list[Tensor], right: list[Tensor]) -> Tensor:
        return torch.stack([a @ b.mT for a, b in zip(left, right, strict=True)]).sum(0)

    blocks = [slice(start, start + rows) for start in range(0, len(x), rows)]
    upper = next(iter(jacobian.parameters.values())).new_zeros(len(x), len(x))
    for index, block in enumerate(blocks):
        left = jacobian(x[block])
        upper[block, block] = products(left, left)
        for other in blocks[index + 1 :]:
            upper[block, other] = products(left, jacobian(x[other]))
    return _mirrored(upper)
