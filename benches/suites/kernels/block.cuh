constexpr int THREADS = 256;

// Gives every thread of the block the same result.
template <class Combine> __device__ float across_block(float value, Combine combine) {
    __shared__ float of_warps[THREADS / 32];
    for (int mask = 1; mask < 32; mask *= 2) value = combine(value, __shfl_xor_sync(~0u, value, mask));
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = of_warps[0];
    for (int warp = 1; warp < THREADS / 32; warp++) value = combine(value, of_warps[warp]);
    __syncthreads();
    return value;
}

__device__ float block_sum(float value) {
    return across_block(value, [](float a, float b) { return a + b; });
}
