"""Where tensors live, and how much room they have."""

import psutil
import torch

from numerics.errors import InputError


def resolve_device(name: str = "auto") -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"unknown device {name!r}: use auto, cpu or cuda")
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise InputError("device cuda was asked for, but torch sees no GPU: use --device cpu")
    return torch.device("cpu")


def free_memory(device: torch.device) -> int:
    """The bytes that new tensors can take now."""
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    return int(psutil.virtual_memory().available)
