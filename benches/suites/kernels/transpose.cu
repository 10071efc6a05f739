constexpr int TILE = 32, ROWS = 8;

extern "C" __global__ void transpose(int n, const float* __restrict__ in, float* __restrict__ out) {
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int i = 0; i < TILE; i += ROWS)
        if (top + y + i < n && left + x < n) tile[y + i][x] = in[(top + y + i) * n + left + x];
    __syncthreads();
    for (int i = 0; i < TILE; i += ROWS)
        if (left + y + i < n && top + x < n) out[(left + y + i) * n + top + x] = tile[x][y + i];
}
