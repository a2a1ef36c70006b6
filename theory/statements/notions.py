"""The names and quantities that statements about kernels share. docs/mathematics.md has the conventions."""

from theory.terms.printing import latex, text
from theory.terms.term import Name, Notion, Operand, Quantity, Term

theta, k, d, n, m, K, D = map(Name, ("theta", "k", "d", "n", "m", "K", "D"))
eps, delta, kappa, C = map(Name, ("eps", "delta", "kappa", "C"))

# (name, term, low, high)
SUM = Notion("sum", "Σ[#1 = #3 to #4] &2", r"\sum_{#1 = #3}^{#4} &2", binds=True, loose=True)
INTEGRAL = Notion("integral", "∫[#3 to #4] &2 d#1", r"\int_{#3}^{#4} &2 \, d#1", binds=True, loose=True)
# (name, term, low)
SERIES = Notion("series", "Σ[#1 ≥ #3] &2", r"\sum_{#1 \ge #3} &2", binds=True, loose=True)

# A kernel is a term in theta: a formula, or one of these.
# (name, angle): the limiting kernel of a two-layer network, named as in ``theory.named_kernel``.
NAMED_KERNEL = Notion("named kernel", "#1(#2)", r"#1\left(#2\right)")
# (kind, depth, activation, slope, weight std, bias std, frozen layer or "no", angle)
NETWORK_KERNEL = Notion(
    "network kernel",
    "#1[depth #2, #3 of slope #4, weight std #5, bias std #6, #7 layer frozen](#8)",
    r"#1_{#2,\ #3,\ #4,\ #5,\ #6,\ #7}\left(#8\right)",
)


def _kernel_shown(kernel: Term, angle: Term, place: int) -> str:
    """A named kernel needs no angle."""
    is_named = isinstance(kernel, Quantity) and kernel.notion == NAMED_KERNEL and kernel.args[1] == angle
    return (text if place else latex)(kernel.args[0]) if is_named else "#2"


def _eigenvalue_text(angle: Term, kernel: Term, degree: Term, dim: Term) -> str:
    return f"μ_@3[{_kernel_shown(kernel, angle, 1)}{'' if dim == d else ' on S^@4'}]"


def _eigenvalue_latex(angle: Term, kernel: Term, degree: Term, dim: Term) -> str:
    return rf"\mu_{{#3}}{'' if dim == d else '^{(#4)}'}\left[{_kernel_shown(kernel, angle, 0)}\right]"


# (theta, kernel, k, d): E[κ P_k] on S^d, the kernel's eigenvalue on the harmonics of degree k.
EIGENVALUE = Notion("eigenvalue", _eigenvalue_text, _eigenvalue_latex, binds=True)
# (d, k): how many harmonics of degree k there are on S^d.
MULTIPLICITY = Notion("multiplicity", "N(#1, #2)", r"N\left(#1, #2\right)")


def named(name: str) -> Term:
    return NAMED_KERNEL(name, theta)


def mu(kernel: Term, degree: Operand = k, dim: Operand = d) -> Term:
    return EIGENVALUE(theta, kernel, degree, dim)
