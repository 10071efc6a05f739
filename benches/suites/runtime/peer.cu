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

// At its best: the default pool would give its memory back at each synchronisation.
extern "C" cudaError_t keep_pool() {
    cudaMemPool_t pool;
    unsigned long long keep = ~0ull;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
}

extern "C" cudaError_t allocate_and_free(cudaStream_t stream, size_t bytes) {
    void* start;
    cudaError_t error = cudaMallocAsync(&start, bytes, stream);
    return error ? error : cudaFreeAsync(start, stream);
}

extern "C" cudaError_t copy_async(cudaStream_t stream, void* to, const void* from, size_t bytes) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

extern "C" cudaError_t copy_blocking(void* to, const void* from, size_t bytes) {
    cudaError_t error = cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
    // A copy from pageable memory can return before its last piece has arrived.
    return error ? error : cudaStreamSynchronize(0);
}

static cudaGraphExec_t graph;

extern "C" cudaError_t capture_adds(cudaStream_t stream, size_t launches, size_t n, const float* x, float* y) {
    cudaGraph_t captured;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    while (launches--) launch_add(stream, n, x, y);
    cudaStreamEndCapture(stream, &captured);
    return cudaGraphInstantiate(&graph, captured);
}

extern "C" cudaError_t replay(cudaStream_t stream) { return cudaGraphLaunch(graph, stream); }
