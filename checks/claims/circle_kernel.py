"""The limit of the tangent kernel of the thesis's network."""

from checks.methods.proof import PROOF
from checks.methods.tangent_kernel import ERROR, kernel_rate, mean_kernel, network_checks
from checks.model.claim import Claim
from checks.model.sources import THESIS
from checks.model.verdict import Verdict
from theory.statements.neurons import tends_to
from theory.statements.notions import theta
from theory.statements.variants import instead
from theory.terms.functions import cos, sin, sqrt
from theory.terms.term import HALF, PI

_without_bias = sin(theta) + 2 * (PI - theta) * cos(theta)

KERNEL = Claim(
    id="circle.kernel",
    title="The limiting tangent kernel on the circle",
    source=THESIS,
    assumptions=[
        "f = m^(−1/2) Σ a σ(w·x + b) with ReLU σ, a and w standard normal, b = 0 at the start, all trained",
        "inputs have length 1",
        ERROR,
    ],
    notes=["The exact error at width m, from which the rate is read, is ours. At θ = π it is 0."],
    statement=tends_to("relu-ntk", (_without_bias + (PI - theta)) / (2 * PI), on_diagonal=sqrt(29) / 2),
    methods=[PROOF],
    cross_checks=[mean_kernel, kernel_rate],
    self_checks=network_checks("relu-ntk"),
    twins={
        "a bias that starts at 0 adds nothing": instead(_without_bias + (PI - theta), _without_bias),
        "rate 1/m": instead(-HALF, -1),
    },
    expected=Verdict.PROVED,
)

CLAIMS = (KERNEL,)
