"""The spectrum of K/n, for a kernel or a finite network, beside the uniform sphere's."""

import contextlib
import sys
from itertools import accumulate

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from checks.spectra.analysis import by_degree, eigenspaces, training
from checks.spectra.bridge import numeric_kernel
from checks.spectra.limits import MOST_DEGREE, MOST_STORED, Request, require_room
from checks.spectra.models import Builder, network_of, prepared_model, users_code
from checks.spectra.result import Degree
from checks.spectra.tables import SampledSpectrum
from numerics.networks.tangent import autograd_ntk, two_layer_ntk
from numerics.networks.tangent_operator import TangentOperator
from numerics.networks.two_layer import TwoLayerNetwork
from numerics.operators.eigenpairs import all_eigenpairs, top_eigenpairs
from numerics.operators.products import (
    DenseOperator,
    Operator,
    circle_operator,
    kernel_matrix,
    sphere_operator,
)
from numerics.operators.spectra import degree_bases, stable_cuts
from numerics.runtime.devices import resolve_device
from numerics.runtime.streams import Stream
from numerics.spheres.samples import sphere_points, unit_rows
from theory.errors import InputError
from theory.kernels.kernel import Kernel, named_kernel
from theory.spectra.spectrum import Eigenvalue, compute_spectrum, require_limits

_DIGITS = 16


def sampled_spectrum(
    kernel: Kernel | str = "relu-ntk",
    *,
    dim: int | None = None,
    samples: int | None = None,
    data: ArrayLike | Tensor | None = None,
    labels: ArrayLike | Tensor | None = None,
    width: int | None = None,
    model: nn.Module | Builder | None = None,
    top: int | None = None,
    max_degree: int = 8,
    seed: int = 0,
    device: str = "auto",
) -> SampledSpectrum:
    """On ``samples`` uniform points of S^dim (1,024 on the circle by default), or on the rows of ``data``.

    Rows are scaled to unit length, and ``labels`` has a number for each. With ``width`` the matrix is the
    tangent kernel of the two-layer network that tends to ``kernel``. With ``model``, a module or a function
    that builds one from the input dimension, it is that model's. ``top`` asks for the largest few alone.
    """
    _require_consistent(samples, data, labels, width, model)
    for name, value, least in (
        ("dim", dim, 1),
        ("samples", samples, 2),
        ("width", width, 1),
        ("top", top, 1),
    ):
        if value is not None and value < least:
            raise InputError(f"--{name} must be at least {least}, not {value}")
    if not 0 <= max_degree <= MOST_DEGREE:
        raise InputError(f"--max-degree must lie between 0 and {MOST_DEGREE:,}, not {max_degree}")
    if seed < 0:
        raise InputError(f"the seed must not be negative, but is {seed}")
    kernel, place = named_kernel(kernel) if isinstance(kernel, str) else kernel, resolve_device(device)
    rows = None if data is None else _rows(data, dim)
    size, dim = (samples or 1024, dim or 1) if rows is None else (len(rows), rows.shape[1] - 1)
    target = None if labels is None else _target(labels, size).to(place)
    if top is not None and top > size:
        raise InputError(f"--top {top} is more than the {size} points have")
    require_limits(dim, max_degree, _DIGITS)
    request = Request(size, dim + 1, top, (width or 0) * (dim + 3))
    require_room(request, place, from_data=rows is not None)
    theory = [
        _stated(row) for row in compute_spectrum(kernel, dim=dim, max_degree=max_degree, digits=_DIGITS)
    ]

    def stream(purpose: str) -> Stream:
        return Stream(seed, "spectrum", purpose, device=place)

    points = sphere_points(stream("points"), size, dim=dim) if rows is None else unit_rows(rows.to(place))
    source: Kernel | nn.Module = kernel
    network, scale = None, 1.0
    if width is not None:
        finite = network_of(kernel.name, stream("network"), inputs=dim + 1, width=width)
        source, network, scale = finite, f"a network of width {width:,}", finite.kernel_scale
    if model is not None:
        source = prepared_model(model, points, stream("network"))
        count = sum(parameter.numel() for parameter in source.parameters() if parameter.requires_grad)
        network = f"{type(source).__name__} with {count:,} parameters"
        require_room(Request(size, dim + 1, top, count), place, from_data=rows is not None)

    with contextlib.nullcontext() if model is None else users_code("differentiating the model"):
        stored = size <= MOST_STORED or not request.iterative
        matrix = _matrix(source, points, scale, ours=model is None) if stored else None
        operator = _operator(source, points, scale) if matrix is None else DenseOperator(matrix)
        if matrix is not None and not request.iterative:
            pairs = all_eigenpairs(matrix).top(top or size)
        else:
            pairs = top_eigenpairs(operator, top or size, stream("solver"))
    counts = [row.multiplicity for row in theory]
    bases = degree_bases(points, counts[: sum(total <= request.harmonics for total in accumulate(counts))])
    cuts = stable_cuts(pairs)
    return SampledSpectrum(
        kernel.name,
        network,
        dim,
        size,
        data is None,
        tuple(pairs.values.tolist()),
        pairs.noise_floor,
        pairs.indefinite,
        by_degree(operator, pairs, bases, theory, target),
        tuple(cuts),
        eigenspaces(pairs, cuts, target),
        None if target is None else training(pairs, target),
    )


def _stated(row: Eigenvalue) -> Degree:
    underflows = not row.ball.contains(0) and abs(float(row)) < sys.float_info.min
    return Degree(row.degree, row.multiplicity, None if underflows else float(row))


def _matrix(source: Kernel | nn.Module, points: Tensor, scale: float, *, ours: bool) -> Tensor:
    """A user's network always goes through autograd: it may have frozen or changed a layer of ours."""
    if isinstance(source, Kernel):
        matrix = kernel_matrix(numeric_kernel(source), points)
    elif isinstance(source, TwoLayerNetwork) and ours:
        matrix = two_layer_ntk(source, points)
    else:
        matrix = autograd_ntk(source, points)
    return matrix.mul_(scale / len(points))


def _operator(source: Kernel | nn.Module, points: Tensor, scale: float) -> Operator:
    if isinstance(source, nn.Module):
        return TangentOperator(source, points, scale=scale)
    if points.shape[1] == 2:
        return circle_operator(numeric_kernel(source), torch.atan2(points[:, 1], points[:, 0]))
    return sphere_operator(numeric_kernel(source), points)


def _require_consistent(samples: object, data: object, labels: object, width: object, model: object) -> None:
    if samples is not None and data is not None:
        raise InputError("give --samples or --data, not both")
    if width is not None and model is not None:
        raise InputError("give --width or --model, not both")
    if labels is not None and data is None:
        raise InputError("--labels needs --data")


def _numbers(values: ArrayLike | Tensor, name: str) -> Tensor:
    if not isinstance(values, Tensor):
        try:
            array = np.asarray(values)
            values = torch.from_numpy(array.astype(complex if np.iscomplexobj(array) else float))
        except (TypeError, ValueError) as error:
            raise InputError(f"the {name} must be an array of numbers: {error}") from None
    if values.is_complex():
        raise InputError(f"the {name} must be real, not complex")
    values = values.detach().double()
    if not values.isfinite().all():
        index = (~values.isfinite()).nonzero()[0].tolist()
        place = ", ".join(f"{axis} {at + 1}" for axis, at in zip(("row", "column"), index, strict=False))
        raise InputError(f"the {name} have {values[tuple(index)].item()} at {place} (counting from 1)")
    return values


def _rows(data: ArrayLike | Tensor, dim: int | None) -> Tensor:
    rows = _numbers(data, "data")
    if rows.ndim != 2 or min(rows.shape) < 2:
        raise InputError(f"the data must be a table of at least 2 rows and 2 columns, not {[*rows.shape]}")
    if dim not in (None, rows.shape[1] - 1):
        raise InputError(
            f"{rows.shape[1]} columns lie on S^{rows.shape[1] - 1}, not S^{dim}: leave out --dim"
        )
    if not rows.any(dim=1).all():
        row = int((~rows.any(dim=1)).nonzero()[0]) + 1
        raise InputError(f"row {row} of the data (counting from 1) is zero, so it has no direction")
    return rows


def _target(labels: ArrayLike | Tensor, size: int) -> Tensor:
    """Of length one, so that squared coefficients are shares."""
    values = _numbers(labels, "labels")
    if values.shape not in ((size,), (size, 1), (1, size)):
        raise InputError(f"{size} rows need {size} labels, one each, but these have shape {[*values.shape]}")
    if not values.any():
        raise InputError("the labels are all zero, so there is nothing to learn")
    return unit_rows(values.flatten())
