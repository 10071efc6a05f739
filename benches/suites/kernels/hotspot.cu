constexpr int SIDE = 16, STEPS = 2, KEPT = SIDE - 2 * STEPS;

extern "C" __global__ void hotspot(int n, const float* __restrict__ power, const float* __restrict__ heat,
                                   float* __restrict__ out) {
    __shared__ float tile[SIDE][SIDE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * KEPT + x - STEPS, row = blockIdx.y * KEPT + y - STEPS;
    bool inside = column >= 0 && column < n && row >= 0 && row < n;
    float own = inside ? heat[row * n + column] : 0.0f, source = inside ? power[row * n + column] : 0.0f;
    int west = x - (x > 0 && column > 0), east = x + (x < SIDE - 1 && column < n - 1);
    int north = y - (y > 0 && row > 0), south = y + (y < SIDE - 1 && row < n - 1);
    for (int step = 0; step < STEPS; step++) {
        tile[y][x] = own;
        __syncthreads();
        float across = tile[y][west] + tile[y][east] - 2 * own, down = tile[north][x] + tile[south][x] - 2 * own;
        own += 0.3f * (source + 0.2f * across + 0.1f * down + 0.01f * (80 - own));
        __syncthreads();
    }
    if (inside && x >= STEPS && x < SIDE - STEPS && y >= STEPS && y < SIDE - STEPS) out[row * n + column] = own;
}
