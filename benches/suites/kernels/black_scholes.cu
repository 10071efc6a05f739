constexpr float RATE = 0.02f, VOLATILITY = 0.3f;

__device__ float normal_below(float x) { return 0.5f * erfcf(-0.70710678f * x); }

extern "C" __global__ void black_scholes(int n, const float* __restrict__ spots, const float* __restrict__ strikes,
                                         const float* __restrict__ years, float* __restrict__ calls,
                                         float* __restrict__ puts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float spot = spots[i], strike = strikes[i], time = years[i];
    float spread = VOLATILITY * sqrtf(time);
    float d = (logf(spot / strike) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * time) / spread;
    float discounted = strike * expf(-RATE * time);
    float call = spot * normal_below(d) - discounted * normal_below(d - spread);
    calls[i] = call;
    puts[i] = call + discounted - spot;
}
