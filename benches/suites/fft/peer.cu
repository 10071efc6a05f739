#include <cufft.h>

// What cuFFT needs to compute the same as NumPy's conventions, or a convolution.
template <class T> __global__ void scale(T* x, size_t n, T factor) {
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i < n) x[i] *= factor;
}

template <class Pair> __global__ void scale_pairs(Pair* x, size_t n, decltype(Pair::x) factor) {
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i < n) x[i] = {x[i].x * factor, x[i].y * factor};
}

template <class Pair> __global__ void multiply(Pair* x, unsigned n, const Pair* __restrict__ filter, unsigned len) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Pair a = x[i], b = filter[i % len];
    x[i] = {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

template <class T, class Pair> void divide_as(T* x, size_t numbers, T by, cudaStream_t stream) {
    if (numbers % 2) scale<<<(numbers + 255) / 256, 256, 0, stream>>>(x, numbers, 1 / by);
    else scale_pairs<<<(numbers / 2 + 255) / 256, 256, 0, stream>>>((Pair*)x, numbers / 2, 1 / by);
}

extern "C" int make_plan(cufftHandle* plan, int rank, int* shape, cufftType type, int batch, cudaStream_t stream) {
    int status = cufftPlanMany(plan, rank, shape, nullptr, 1, 0, nullptr, 1, 0, type, batch);
    return status ? status : cufftSetStream(*plan, stream);
}

extern "C" int execute(cufftHandle plan, cufftType type, void* from, void* to, int sign) {
    switch (type) {
    case CUFFT_C2C: return cufftExecC2C(plan, (float2*)from, (float2*)to, sign);
    case CUFFT_Z2Z: return cufftExecZ2Z(plan, (double2*)from, (double2*)to, sign);
    case CUFFT_R2C: return cufftExecR2C(plan, (float*)from, (float2*)to);
    case CUFFT_D2Z: return cufftExecD2Z(plan, (double*)from, (double2*)to);
    case CUFFT_C2R: return cufftExecC2R(plan, (float2*)from, (float*)to);
    default: return cufftExecZ2D(plan, (double2*)from, (double*)to);
    }
}

extern "C" int copy(void* to, const void* from, size_t bytes, cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

extern "C" int divide(bool is_f64, void* x, size_t numbers, size_t by, cudaStream_t stream) {
    if (is_f64) divide_as<double, double2>((double*)x, numbers, by, stream);
    else divide_as<float, float2>((float*)x, numbers, by, stream);
    return cudaGetLastError();
}

extern "C" int multiply_spectra(bool is_f64, void* x, unsigned n, const void* filter, unsigned len, cudaStream_t stream) {
    if (is_f64) multiply<<<(n + 255) / 256, 256, 0, stream>>>((double2*)x, n, (const double2*)filter, len);
    else multiply<<<(n + 255) / 256, 256, 0, stream>>>((float2*)x, n, (const float2*)filter, len);
    return cudaGetLastError();
}
