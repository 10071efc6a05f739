extern "C" __global__ void bfs(int n, int level, const unsigned* __restrict__ starts,
                               const unsigned* __restrict__ edges, int* levels) {
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= n || levels[node] != level) return;
    for (unsigned edge = starts[node]; edge < starts[node + 1]; edge++) {
        unsigned next = edges[edge];
        if (levels[next] < 0) levels[next] = level + 1;
    }
}
