// CUB's algorithms behind one signature. With no scratch, each only says how much it needs.
#include <cub/cub.cuh>

struct Call {
    void *scratch;
    size_t scratch_bytes;
    cudaStream_t stream;
    size_t len;
    const void *in[2];
    void *out[2];
};

// CUB is fastest with 32-bit offsets.
#define PEER(name, T, algorithm, ...)                                                    \
    extern "C" int name(Call *call) {                                                    \
        [[maybe_unused]] auto x = (const T *)call->in[0], values = (const T *)call->in[1]; \
        auto out = (T *)call->out[0];                                                    \
        int len = call->len;                                                             \
        return cub::algorithm(call->scratch, call->scratch_bytes, __VA_ARGS__, call->stream); \
    }

struct IsOdd {
    __device__ bool operator()(uint32_t x) const { return x % 2 == 1; }
};

PEER(reduce_u32, uint32_t, DeviceReduce::Sum, x, out, len)
PEER(reduce_f32, float, DeviceReduce::Sum, x, out, len)
PEER(scan_u32, uint32_t, DeviceScan::InclusiveSum, x, out, len)
PEER(scan_f32, float, DeviceScan::InclusiveSum, x, out, len)
PEER(select_u32, uint32_t, DeviceSelect::If, x, out, (size_t *)call->out[1], len, IsOdd{})
PEER(histogram_u32, uint32_t, DeviceHistogram::HistogramEven, x, out, 257, 0u, 1u << 16, len)
PEER(sort_u32, uint32_t, DeviceRadixSort::SortKeys, x, out, len, 0, 32)
PEER(sort_u64, uint64_t, DeviceRadixSort::SortKeys, x, out, len, 0, 64)
PEER(sort_pairs_u32, uint32_t, DeviceRadixSort::SortPairs, x, out, values, (uint32_t *)call->out[1], len, 0, 32)

// Each block works on ROWS rows of THREADS numbers, one after another.
constexpr int THREADS = 256, ROWS = 8;

__global__ void row_sums(const float *x, int len, float *out) {
    using Reduce = cub::BlockReduce<float, THREADS>;
    __shared__ Reduce::TempStorage storage;
    for (int row = 0; row < ROWS; row++) {
        int line = blockIdx.x * ROWS + row, i = line * THREADS + threadIdx.x;
        float sum = Reduce(storage).Sum(i < len ? x[i] : 0.0f);
        if (threadIdx.x == 0 && i < len) out[line] = sum;
        __syncthreads();
    }
}

__global__ void row_scans(const float *x, int len, float *out) {
    using Scan = cub::BlockScan<float, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    for (int row = 0; row < ROWS; row++) {
        int i = (blockIdx.x * ROWS + row) * THREADS + threadIdx.x;
        float sum = i < len ? x[i] : 0.0f;
        Scan(storage).InclusiveSum(sum, sum);
        if (i < len) out[i] = sum;
        __syncthreads();
    }
}

#define BLOCK_PEER(name, kernel)                                                           \
    extern "C" int name(Call *call) {                                                      \
        int len = call->len, blocks = (len + THREADS * ROWS - 1) / (THREADS * ROWS);       \
        kernel<<<blocks, THREADS, 0, call->stream>>>((const float *)call->in[0], len,      \
                                                     (float *)call->out[0]);               \
        return cudaGetLastError();                                                         \
    }

BLOCK_PEER(block_reduce_f32, row_sums)
BLOCK_PEER(block_scan_f32, row_scans)
