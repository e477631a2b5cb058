// Segmented gather matrix-vector products, Punica's operator, for a CPU.
// Row t of y gains x[t] A_i^T B_i, where i = owner[t]. A and B are both stored as (adapter, rank, width).
// With the rows sorted by adapter, a thread meets each adapter's rows in a run, and its weights stay in cache.
#include <stdint.h>
#include <string.h>

#ifdef BFLOAT16
typedef uint16_t real;
static inline float widen(real value) {
    uint32_t bits = (uint32_t)value << 16;
    float wide;
    memcpy(&wide, &bits, 4);
    return wide;
}
static inline real narrow(float value) {
    uint32_t bits;
    memcpy(&bits, &value, 4);
    return (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;  // to nearest, ties to even
}
#else
typedef float real;
static inline float widen(real value) { return value; }
static inline real narrow(float value) { return value; }
#endif

#define LANES 64
#define BYTES_AHEAD 4096

// Each adapter's matrix is a few pages long, too short for the processor's own prefetcher to get going.
static inline void fetch_ahead(const real *w) {
    for (unsigned line = 0; line < LANES * sizeof(real); line += 64)
        __builtin_prefetch((const void *)((uintptr_t)w + BYTES_AHEAD + line));
}

// Many partial sums, so that no multiply-add waits for the one before it.
static inline float dot(const float *restrict x, const real *restrict w, int64_t width) {
    float partial[LANES] = {0}, total = 0;
    int64_t j = 0;
    for (; j + LANES <= width; j += LANES) {
        fetch_ahead(w + j);
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) partial[lane] += x[j + lane] * widen(w[j + lane]);
    }
    for (; j < width; j++) total += x[j] * widen(w[j]);
#pragma omp simd reduction(+ : total)
    for (int lane = 0; lane < LANES; lane++) total += partial[lane];
    return total;
}

static inline void add_scaled(float *restrict sum, float scale, const real *restrict w, int64_t width) {
    int64_t j = 0;
    for (; j + LANES <= width; j += LANES) {
        fetch_ahead(w + j);
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) sum[j + lane] += scale * widen(w[j + lane]);
    }
    for (; j < width; j++) sum[j] += scale * widen(w[j]);
}

typedef struct {
    const real *a, *b;
    int64_t rank, inputs, outputs;
} Layer;

void sgmv(const Layer *layer, real *y, const real *x, const int64_t *owner, int64_t rows) {
    const int64_t rank = layer->rank, inputs = layer->inputs, outputs = layer->outputs;
#pragma omp parallel for schedule(static)
    for (int64_t t = 0; t < rows; t++) {
        const real *a = layer->a + owner[t] * rank * inputs, *b = layer->b + owner[t] * rank * outputs;
        float row[inputs], sum[outputs];
        for (int64_t j = 0; j < inputs; j++) row[j] = widen(x[t * inputs + j]);
        for (int64_t j = 0; j < outputs; j++) sum[j] = widen(y[t * outputs + j]);
        for (int64_t r = 0; r < rank; r++) {
            const float low = dot(row, a + r * inputs, inputs);  // shrink
            add_scaled(sum, low, b + r * outputs, outputs);         // expand
        }
        for (int64_t j = 0; j < outputs; j++) y[t * outputs + j] = narrow(sum[j]);
    }
}
