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
