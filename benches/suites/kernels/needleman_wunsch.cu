constexpr int TILE = 32, PENALTY = 10;

extern "C" __global__ void needleman_wunsch(int n, int diagonal, int first, const int* __restrict__ similarity,
                                            int* scores) {
    __shared__ int tile[TILE + 1][TILE + 2], gains[TILE][TILE];
    int x = threadIdx.x, left = (first + blockIdx.x) * TILE, top = diagonal * TILE - left;
    for (int y = 0; y < TILE; y++) gains[y][x] = similarity[(top + y) * n + left + x];
    if (x == 0) tile[0][0] = scores[top * (n + 1) + left];
    tile[0][x + 1] = scores[top * (n + 1) + left + x + 1];
    tile[x + 1][0] = scores[(top + x + 1) * (n + 1) + left];
    __syncthreads();
    for (int step = 0; step < 2 * TILE - 1; step++) {
        int y = step - x;
        if (y >= 0 && y < TILE)
            tile[y + 1][x + 1] = max(tile[y][x] + gains[y][x], max(tile[y][x + 1], tile[y + 1][x]) - PENALTY);
        __syncthreads();
    }
    for (int y = 0; y < TILE; y++) scores[(top + y + 1) * (n + 1) + left + x + 1] = tile[y + 1][x + 1];
}
