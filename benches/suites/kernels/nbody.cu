constexpr int THREADS = 256;

extern "C" __global__ void nbody(int n, const float4* __restrict__ bodies, float* __restrict__ out) {
    __shared__ float4 tile[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;
    float4 none = {}, own = i < n ? bodies[i] : none;
    float3 pull = {};
    for (int start = 0; start < n; start += THREADS) {
        tile[threadIdx.x] = start + threadIdx.x < n ? bodies[start + threadIdx.x] : none;
        __syncthreads();
        for (int j = 0; j < THREADS; j++) {
            float4 other = tile[j];
            float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
            float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
            float strength = other.w * inverse * inverse * inverse;
            pull.x += x * strength, pull.y += y * strength, pull.z += z * strength;
        }
        __syncthreads();
    }
    if (i < n) out[3 * i] = pull.x, out[3 * i + 1] = pull.y, out[3 * i + 2] = pull.z;
}
