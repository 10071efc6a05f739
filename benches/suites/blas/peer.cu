#include <cublasLt.h>
#include <cublas_v2.h>

static const size_t WORKSPACE = 32 << 20;

extern "C" cublasHandle_t open_cublas(cudaStream_t stream) {
    cublasHandle_t handle = nullptr;
    cublasCreate(&handle);
    cublasSetStream(handle, stream);
    return handle;
}

struct Fused {
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t a, b, c;
    cublasLtMatmulHeuristicResult_t choice;
    void* workspace;
};

// `c = relu(a * b + bias)` in column-major order, with one bias for each row. It gives null on failure.
extern "C" Fused* plan_fused(cublasLtHandle_t handle, size_t m, size_t n, size_t k, const float* bias) {
    Fused* plan = new Fused;
    cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_RELU_BIAS;
    cublasLtMatmulDescCreate(&plan->product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(plan->product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    cublasLtMatmulDescSetAttribute(plan->product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    cublasLtMatrixLayoutCreate(&plan->a, CUDA_R_32F, m, k, m);
    cublasLtMatrixLayoutCreate(&plan->b, CUDA_R_32F, k, n, k);
    cublasLtMatrixLayoutCreate(&plan->c, CUDA_R_32F, m, n, m);
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &WORKSPACE, sizeof WORKSPACE);
    cudaMalloc(&plan->workspace, WORKSPACE);
    int found = 0;
    cublasLtMatmulAlgoGetHeuristic(handle, plan->product, plan->a, plan->b, plan->c, plan->c, preference, 1, &plan->choice, &found);
    return found ? plan : nullptr;
}

extern "C" int run_fused(cublasLtHandle_t handle, Fused* plan, const float* a, const float* b, float* c, cudaStream_t stream) {
    float one = 1, zero = 0;
    return cublasLtMatmul(handle, plan->product, &one, a, plan->a, b, plan->b, &zero, c, plan->c, c, plan->c,
                          &plan->choice.algo, plan->workspace, WORKSPACE, stream);
}
