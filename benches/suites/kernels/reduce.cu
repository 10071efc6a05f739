constexpr int ITEMS = 8;

extern "C" __global__ void reduce(int n, const float* __restrict__ x, float* total) {
    int first = blockIdx.x * THREADS * ITEMS + threadIdx.x;
    float sum = 0;
    for (int item = 0; item < ITEMS; item++) {
        int i = first + item * THREADS;
        sum += i < n ? x[i] : 0.0f;
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

extern "C" __global__ void dot(int n, const float* __restrict__ a, const float* __restrict__ b, float* sums) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
