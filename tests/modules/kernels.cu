// For both hipcc and nvcc.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

extern "C" __global__ void saxpy(float a, const float *x, float *y, unsigned len) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len)
        y[i] += a * x[i];
}

struct Triple {
    short small;
    double large;
    int rest[3];
};

// Each parameter needs padding after the one before it.
extern "C" __global__ void spread(unsigned char a, double b, short c, Triple d, double *out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d.small, out[4] = d.large, out[5] = d.rest[2];
}

__global__ void __launch_bounds__(64) reverse(int *x) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
