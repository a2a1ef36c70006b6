"""The limit of the tangent kernel of Cao et al.'s network."""

from checks.methods.proof import PROOF
from checks.methods.tangent_kernel import ERROR, kernel_rate, mean_kernel, network_checks
from checks.model.claim import Claim
from checks.model.sources import cao
from checks.model.verdict import Verdict
from theory.statements.neurons import tends_to
from theory.statements.notions import theta
from theory.statements.variants import instead
from theory.terms.functions import cos, sin, sqrt
from theory.terms.term import PI

_step = (PI - theta) / (2 * PI)
_ramp = (sin(theta) + (PI - theta) * cos(theta)) / (2 * PI)

KERNEL = Claim(
    id="sphere.kernel",
    title="The limiting tangent kernel under He initialisation",
    source=cao("Eqs. 3.1–3.3"),
    assumptions=[
        "f = √m W₂σ(W₁x) with ReLU σ, W₁ ~ N(0, 2/m) and W₂ ~ N(0, 1/m); its kernel is ⟨∇f, ∇f⟩/m",
        "inputs have length 1",
        ERROR,
    ],
    notes=["These equations of the source give the limit. The error at width m is our addition."],
    statement=tends_to("relu-ntk-he", cos(theta) * _step + 2 * _ramp, on_diagonal=sqrt(29) / 2),
    methods=[PROOF],
    cross_checks=[mean_kernel, kernel_rate],
    self_checks=network_checks("relu-ntk-he"),
    twins={
        "no factor 2 from He's variance": instead(2 * _ramp, _ramp),
        "a factor 2 on both layers": instead(cos(theta) * _step, 2 * cos(theta) * _step),
    },
    expected=Verdict.PROVED,
)

CLAIMS = (KERNEL,)
