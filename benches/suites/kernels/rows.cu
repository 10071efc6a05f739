#define ACROSS_ROW for (int i = threadIdx.x; i < width; i += THREADS)

extern "C" __global__ void __launch_bounds__(THREADS)
softmax(int width, const float* __restrict__ x, float* __restrict__ y) {
    x += blockIdx.x * width, y += blockIdx.x * width;
    float most = -INFINITY, sum = 0;
    ACROSS_ROW most = fmaxf(most, x[i]);
    most = across_block(most, [](float a, float b) { return fmaxf(a, b); });
    ACROSS_ROW sum += expf(x[i] - most);
    float scale = 1 / block_sum(sum);
    ACROSS_ROW y[i] = expf(x[i] - most) * scale;
}

extern "C" __global__ void __launch_bounds__(THREADS)
layer_norm(int width, const float* __restrict__ x, float* __restrict__ y,
           const float* __restrict__ gain, const float* __restrict__ bias) {
    x += blockIdx.x * width, y += blockIdx.x * width;
    float sum = 0, squares = 0;
    ACROSS_ROW sum += x[i];
    float mean = block_sum(sum) / width;
    ACROSS_ROW squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(block_sum(squares) / width + 1e-5f);
    ACROSS_ROW y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}
