"""Whose statement a claim is, and which text of it was read."""

THESIS = (
    "Kalvankar, Training Dynamics of Overparameterized Neural Networks, MSc thesis, TU Delft, 2026 "
    "(from its web summary, two public drafts and configuration files, not the deposited text)"
)
OURS = "ntk-checks"


def cao(place: str) -> str:
    return (
        "Cao, Fang, Wu, Zhou and Gu, Towards Understanding the Spectral Bias of Deep Learning, "
        f"arXiv 1912.01198v3, {place}"
    )
