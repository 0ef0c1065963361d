"""The device and precision that neural networks run in."""

import os
from functools import cache

import torch


@cache
def best_device() -> torch.device:
    """`PARTI_DEVICE` if it is set, else CUDA, else Apple's MPS, else the CPU."""
    if name := os.environ.get("PARTI_DEVICE"):
        return torch.device(name)
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@cache
def fast_precision() -> torch.dtype:
    """bfloat16 where the hardware computes in it, float32 where it would only be emulated."""
    device = best_device()
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
