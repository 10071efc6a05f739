constexpr int TILE = 16;

extern "C" __global__ void tiled_matmul(int n, const float* __restrict__ a, const float* __restrict__ b,
                                        float* __restrict__ c) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0.0f;
        __syncthreads();
        for (int i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

extern "C" __global__ void naive_matmul(int n, const float* __restrict__ a, const float* __restrict__ b,
                                        float* __restrict__ c) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || column >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

constexpr int OWN = 4, SIDE = TILE * OWN;

extern "C" __global__ void blocked_matmul(int n, const float* __restrict__ a, const float* __restrict__ b,
                                          float* __restrict__ c) {
    __shared__ __align__(16) float a_tile[SIDE][TILE], b_tile[TILE][SIDE];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * SIDE, top = blockIdx.y * SIDE;
    float sums[OWN][OWN] = {};
    for (int start = 0; start < n; start += TILE) {
        for (int i = 0; i < SIDE; i += TILE) {
            a_tile[y + i][x] = top + y + i < n && start + x < n ? a[(top + y + i) * n + start + x] : 0.0f;
            b_tile[y][x + i] = start + y < n && left + x + i < n ? b[(start + y) * n + left + x + i] : 0.0f;
        }
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            for (int i = 0; i < OWN; i++)
                for (int j = 0; j < OWN; j++) sums[i][j] += a_tile[y * OWN + i][k] * b_tile[k][x * OWN + j];
        __syncthreads();
    }
    for (int i = 0; i < OWN; i++)
        for (int j = 0; j < OWN; j++) {
            int row = top + y * OWN + i, column = left + x * OWN + j;
            if (row < n && column < n) c[row * n + column] = sums[i][j];
        }
}
