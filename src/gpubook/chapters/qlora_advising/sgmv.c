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
            float low = 0;
#pragma omp simd reduction(+ : low)
            for (int64_t j = 0; j < inputs; j++) low += row[j] * widen(a[r * inputs + j]);  // shrink
#pragma omp simd
            for (int64_t j = 0; j < outputs; j++) sum[j] += low * widen(b[r * outputs + j]);  // expand
        }
        for (int64_t j = 0; j < outputs; j++) y[t * outputs + j] = narrow(sum[j]);
    }
}
