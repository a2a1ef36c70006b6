"""``checks predict``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from checks.commands.kernel_options import KernelOptions, whole_numbers
from checks.commands.options import OutputOptions, option
from checks.model.figure import Plot, Series
from checks.output.documents import document, emit
from checks.output.formats import Cell, Table

if TYPE_CHECKING:
    from theory.learning.predictions import Prediction

_DIGITS = 4


def command(
    kernel: KernelOptions,
    out: OutputOptions,
    dim: Annotated[int, option("The sphere S^d.")] = 1,
    max_degree: Annotated[int, option("The last degree to predict.")] = 6,
    tolerance: Annotated[
        float, option("A degree is learned when this share of its amplitude is left.")
    ] = 0.1,
    step_size: Annotated[float | None, option("η in r ← r − η(K/n)r; 1/trace by default.")] = None,
    ridge: Annotated[float, option("Added to the diagonal of K in regression.")] = 0.0,
    samples: Annotated[str | None, option("Sample sizes of the curves, as in 100,1000.", metavar="N")] = None,
    plot: Annotated[Path | None, option("Draw the learning curves in this .png, .pdf or .svg file.")] = None,
) -> None:
    """Predict the gradient steps and samples that each degree needs, and kernel regression's test error."""
    sizes = None if samples is None else whole_numbers(samples, "--samples")

    from checks.output.eigenvalues import whole
    from theory.learning.predictions import predict_learning
    from theory.terms.decimals import decimal

    if plot is not None:
        from checks.output.plots import require_figure_path, save_figure

        require_figure_path(plot)
    chosen = kernel.kernel()
    prediction = predict_learning(
        chosen,
        dim=dim,
        max_degree=max_degree,
        tolerance=tolerance,
        step_size=step_size,
        ridge=ridge,
        samples=sizes,
    )
    step = decimal(prediction.step_size, _DIGITS).value
    content = {
        "kernel": chosen.name,
        "dim": dim,
        "tolerance": tolerance,
        "step_size": step,
        "ridge": ridge,
        "degrees": [
            {
                "degree": row.degree,
                "multiplicity": whole(row.multiplicity),
                "eigenvalue": decimal(row.eigenvalue, _DIGITS).value,
                "rank": whole(row.rank),
                "gap": None if row.gap is None else decimal(row.gap, _DIGITS).value,
                "steps": row.steps and whole(row.steps),
                "samples": row.samples and whole(row.samples),
            }
            for row in prediction.degrees
        ],
        "curves": [{"samples": str(point.samples), "errors": point.errors} for point in prediction.curve],
        "out_of_reach": [str(size) for size in prediction.out_of_reach],
    }
    title = f"{chosen.name} on S^{dim}"
    notes = [
        f"Steps of size {step}, and samples, until a share {tolerance:g} of a degree's amplitude is left.",
        "Rank counts the nonzero eigenvalues so far. Gap is the least of them less the largest after.",
    ]
    if plot is not None:
        save_figure(_figure(prediction, title), plot)
    tables = [_needs(prediction, title, notes), _curves(prediction, ridge)]
    emit(document("predict", content), tables, out.format, out.output)


def _needs(prediction: "Prediction", title: str, notes: list[str]) -> Table:
    from checks.output.eigenvalues import count_cell, decimal_cell
    from theory.terms.decimals import decimal

    rows: list[list[Cell]] = []
    for row in prediction.degrees:
        missing = "never" if row.eigenvalue.is_zero() else "unknown"
        rows.append(
            [
                str(row.degree),
                count_cell(row.multiplicity),
                decimal_cell(decimal(row.eigenvalue, _DIGITS)),
                count_cell(row.rank),
                "" if row.gap is None else decimal_cell(decimal(row.gap, _DIGITS)),
                *(missing if count is None else count_cell(count) for count in (row.steps, row.samples)),
            ]
        )
    return Table(
        title, ["degree", "multiplicity", "eigenvalue", "rank", "gap", "steps", "samples"], rows, notes
    )


def _curves(prediction: "Prediction", ridge: float) -> Table:
    notes = ["Samples and test errors are an approximation (Bordelon, Canatar and Pehlevan), not a bound."]
    if prediction.out_of_reach:
        sizes = ", ".join(map(str, prediction.out_of_reach))
        notes.append(f"Left out, as they need a longer table than was tried or equal the rank: n = {sizes}.")
    return Table(
        f"Test error of kernel regression with ridge {ridge:g}, on a target of one degree and mean square 1",
        ["degree", *(f"n = {point.samples}" for point in prediction.curve)],
        [[str(k), *(f"{p.errors[k]:.3g}" for p in prediction.curve)] for k in range(len(prediction.degrees))],
        notes,
    )


def _figure(prediction: "Prediction", title: str) -> Plot:
    points = sorted(prediction.curve, key=lambda point: point.samples)
    series = [
        Series(f"degree {row.degree}", [p.samples for p in points], [p.errors[row.degree] for p in points])
        for row in prediction.degrees
        if row.steps
    ]
    return Plot(title, "samples n", "test error", series, log_x=True, log_y=True)
