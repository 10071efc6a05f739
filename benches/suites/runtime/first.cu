#include <cstdio>

__global__ void add(size_t n, const float* __restrict__ x, float* __restrict__ y) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += x[i];
}

int main() {
    float host = 1, *x, *y;
    cudaMalloc(&x, sizeof host);
    cudaMalloc(&y, sizeof host);
    cudaMemcpy(x, &host, sizeof host, cudaMemcpyDefault);
    cudaMemcpy(y, &host, sizeof host, cudaMemcpyDefault);
    add<<<1, 256>>>(1, x, y);
    cudaMemcpy(&host, y, sizeof host, cudaMemcpyDefault);
    puts(host == 2 ? "right" : "wrong");
    return fflush(stdout);
}
