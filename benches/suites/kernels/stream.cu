#define ELEMENT int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n)
using In = const float* __restrict__;
using Out = float* __restrict__;

extern "C" __global__ void copy(int n, In a, In, Out c) { ELEMENT c[i] = a[i]; }
extern "C" __global__ void scale(int n, In a, In, Out c, float s) { ELEMENT c[i] = s * a[i]; }
extern "C" __global__ void add(int n, In a, In b, Out c) { ELEMENT c[i] = a[i] + b[i]; }
extern "C" __global__ void triad(int n, In a, In b, Out c, float s) { ELEMENT c[i] = a[i] + s * b[i]; }
extern "C" __global__ void saxpy(int n, In x, In, Out y, float a) { ELEMENT y[i] += a * x[i]; }
