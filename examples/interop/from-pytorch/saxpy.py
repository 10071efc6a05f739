"""Usage: python3 saxpy.py target/release/libfrom_pytorch.so"""

import sys
from ctypes import CDLL, c_bool, c_float, c_size_t, c_void_p

import torch

library = CDLL(sys.argv[1])
library.saxpy.argtypes = [c_size_t, c_void_p, c_float, c_void_p, c_void_p, c_size_t]
library.saxpy.restype = c_bool


def saxpy(a, x, y):
    """Queues y += a * x on the current stream, like an operation of PyTorch's own."""
    assert x.is_cuda and x.device == y.device and x.shape == y.shape
    assert all(t.dtype == torch.float32 and t.is_contiguous() for t in (x, y))
    stream = torch.cuda.current_stream(x.device).cuda_stream
    if not library.saxpy(x.device.index, stream, a, x.data_ptr(), y.data_ptr(), x.numel()):
        raise RuntimeError("saxpy failed")


for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
    with torch.cuda.stream(stream):
        y = torch.zeros(1 << 24, device="cuda")
        for step in range(100):
            # Nothing waits, and PyTorch reuses the memory of each x while its kernel is in flight.
            saxpy(2.0, torch.full_like(y, step), y)
            y += 1
        assert torch.all(y == 10_000)
print("PyTorch and Rust agree")
