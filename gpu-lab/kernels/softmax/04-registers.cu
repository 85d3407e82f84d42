// The row stays in registers: one read, one write.
//
// A block's registers hold 4,096 floats with ease, so each value is loaded once, as part of a
// float4, and its exponential is taken once. That is the traffic of a plain copy. Whatever does not
// fit, and any row that float4 cannot address, goes the slower way of the last rung.
//
// launch: softmax<<<rows, THREADS>>>(in, out, cols)

constexpr int THREADS = 128, LOADS = 8;
constexpr float LOWEST = -3.402823466e38f, MASK = -INFINITY;

// Every thread gets the block's maximum or sum. Each kind has its own shared array, used once.
template <bool MAXIMUM> __device__ float block_reduce(float value) {
    __shared__ float of_warp[THREADS / 32];
    for (int offset = warpSize / 2; offset > 0; offset /= 2) {
        float other = __shfl_xor_sync(0xffffffff, value, offset);
        value = MAXIMUM ? fmaxf(value, other) : value + other;
    }
    if (threadIdx.x % warpSize == 0) of_warp[threadIdx.x / warpSize] = value;
    __syncthreads();
    value = of_warp[0];
    for (int i = 1; i < THREADS / warpSize; i++)
        value = MAXIMUM ? fmaxf(value, of_warp[i]) : value + of_warp[i];
    return value;
}

__global__ void __launch_bounds__(THREADS)
softmax(const float* __restrict__ in, float* __restrict__ out, int cols) {
    in += blockIdx.x * cols;
    out += blockIdx.x * cols;
    // ANCHOR: load
    int held = cols % 4 == 0 ? min(cols, 4 * LOADS * THREADS) : 0;

    float4 v[LOADS];
    float largest = LOWEST;
#pragma unroll
    for (int j = 0; j < LOADS; j++) {
        int i = 4 * (j * THREADS + threadIdx.x);
        v[j] = i < held ? *(const float4*)&in[i] : make_float4(MASK, MASK, MASK, MASK);
    }
    // ANCHOR_END: load
    // ANCHOR: passes
#pragma unroll
    for (int j = 0; j < LOADS; j++)
        largest = fmaxf(largest, fmaxf(fmaxf(v[j].x, v[j].y), fmaxf(v[j].z, v[j].w)));
    for (int i = held + threadIdx.x; i < cols; i += THREADS) largest = fmaxf(largest, in[i]);
    largest = block_reduce<true>(largest);

    float sum = 0.0f;
#pragma unroll
    for (int j = 0; j < LOADS; j++) {
        v[j] = make_float4(__expf(v[j].x - largest), __expf(v[j].y - largest),
                           __expf(v[j].z - largest), __expf(v[j].w - largest));
        sum += (v[j].x + v[j].y) + (v[j].z + v[j].w);
    }
    for (int i = held + threadIdx.x; i < cols; i += THREADS) sum += __expf(in[i] - largest);
    float scale = 1.0f / block_reduce<false>(sum);
    // ANCHOR_END: passes

#pragma unroll
    for (int j = 0; j < LOADS; j++) {
        int i = 4 * (j * THREADS + threadIdx.x);
        if (i < held)
            *(float4*)&out[i] =
                make_float4(v[j].x * scale, v[j].y * scale, v[j].z * scale, v[j].w * scale);
    }
    for (int i = held + threadIdx.x; i < cols; i += THREADS)
        out[i] = __expf(in[i] - largest) * scale;
}
