__global__ void empty() {}

__global__ void add(size_t n, const float* __restrict__ x, float* __restrict__ y) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += x[i];
}

extern "C" cudaError_t launch_empty(cudaStream_t stream) {
    empty<<<1, 256, 0, stream>>>();
    return cudaGetLastError();
}

extern "C" cudaError_t launch_add(cudaStream_t stream, size_t n, const float* x, float* y) {
    add<<<(n + 255) / 256, 256, 0, stream>>>(n, x, y);
    return cudaGetLastError();
}
