constexpr int BINS = 256;

extern "C" __global__ void histogram(int n, const unsigned* __restrict__ words, unsigned* bins) {
    __shared__ unsigned own[BINS];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned word = words[i];
        for (int byte = 0; byte < 4; byte++) atomicAdd(&own[word >> 8 * byte & 255], 1);
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
