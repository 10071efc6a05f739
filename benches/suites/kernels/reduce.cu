constexpr int THREADS = 256, ITEMS = 8;

__device__ float warp_sum(float value) {
    for (int mask = 1; mask < 32; mask *= 2) value += __shfl_xor_sync(~0u, value, mask);
    return value;
}

extern "C" __global__ void reduce(int n, const float* __restrict__ x, float* total) {
    __shared__ float partial[THREADS / 32];
    int first = blockIdx.x * THREADS * ITEMS + threadIdx.x;
    float sum = 0;
    for (int item = 0; item < ITEMS; item++) {
        int i = first + item * THREADS;
        sum += i < n ? x[i] : 0.0f;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        float block = 0;
        for (int warp = 0; warp < THREADS / 32; warp++) block += partial[warp];
        atomicAdd(total, block);
    }
}
