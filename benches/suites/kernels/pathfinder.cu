constexpr int THREADS = 256, FAR = 1 << 29;

extern "C" __global__ void pathfinder(int rows, int n, const int* __restrict__ wall, const int* __restrict__ start,
                                      int* __restrict__ out) {
    __shared__ int costs[THREADS];
    int x = threadIdx.x, column = blockIdx.x * (THREADS - 2 * rows) + x - rows;
    bool inside = column >= 0 && column < n;
    int cost = inside ? start[column] : FAR;
    for (int row = 0; row < rows; row++) {
        costs[x] = cost;
        __syncthreads();
        int least = min(cost, min(costs[max(x - 1, 0)], costs[min(x + 1, THREADS - 1)]));
        if (inside) cost = least + wall[row * n + column];
        __syncthreads();
    }
    if (inside && x >= rows && x < THREADS - rows) out[column] = cost;
}
