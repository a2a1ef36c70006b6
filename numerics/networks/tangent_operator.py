"""A network's tangent kernel as an operator, for when n² numbers would not fit."""

import torch
from torch import Tensor, nn

from numerics.networks.tangent import Jacobian
from numerics.operators.products import Operator


class TangentOperator(Operator):
    """A = scale · JJᵀ/n for a module with one output to a point. J is formed a block of rows at a time."""

    def __init__(self, module: nn.Module, points: Tensor, *, scale: float = 1.0) -> None:
        super().__init__(points.shape[:-1], points.device)
        self._gradients, self._points, self._scale = Jacobian(module), points, scale / self.size

    def _multiply(self, vectors: Tensor) -> Tensor:
        held = self._gradients.rows_held  # in a block of J, and again in JᵀV
        blocks = self._points.split(held)

        def product(columns: Tensor) -> Tensor:
            parts = zip(blocks, columns.split(held), strict=True)
            pulled = sum(self._jacobian(block).T @ rows for block, rows in parts)
            return torch.cat([self._jacobian(block) @ pulled for block in blocks])

        return torch.cat([product(part) for part in vectors[0].split(held, dim=1)], dim=1)[None] * self._scale

    def _jacobian(self, points: Tensor) -> Tensor:
        return torch.cat(self._gradients(points), dim=1)
