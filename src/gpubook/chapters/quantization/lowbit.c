// Multiply by weights of BITS bits, unpacking them in registers. lowbit.py describes the layout.
#include <stdint.h>
#include <string.h>

// Only pair_dot is a machine's own: it multiplies 16-bit lanes and adds each pair into a 32-bit one.
#if defined(__AVX512BW__) && !defined(NO_AVX512) && !defined(PORTABLE)
#include <immintrin.h>
#define PATH "AVX-512"
#define LANES 16
#define pair_dot(a, b) (Ints) _mm512_madd_epi16((__m512i)(a), (__m512i)(b))
#elif defined(__AVX2__) && !defined(PORTABLE)
#include <immintrin.h>
#define PATH "AVX2"
#define LANES 8
#define pair_dot(a, b) (Ints) _mm256_madd_epi16((__m256i)(a), (__m256i)(b))
#else
#define PATH "portable"
#define LANES 4
#define pair_dot(a, b) (((Ints)(a) & 0xffff) * ((Ints)((Unsigned)(b) << 16) >> 16) + ((Ints)(a) >> 16) * ((b) >> 16))
#endif
#define VECTOR(bytes) __attribute__((vector_size(bytes), aligned(2), may_alias))
typedef uint16_t Words VECTOR(4 * LANES);
typedef uint16_t Halves VECTOR(2 * LANES);
typedef int32_t Ints VECTOR(4 * LANES);
typedef uint32_t Unsigned VECTOR(4 * LANES);
typedef float Floats VECTOR(4 * LANES);

enum { ROWS = 16, COLUMNS = 32, PARTS = ROWS / LANES, AHEAD = 1024 };
typedef struct { uint16_t scales[ROWS], zeros[ROWS], words[GROUP / COLUMNS][BITS][2 * ROWS]; } Weights;
typedef struct {
    float scale, sum;
    int32_t pairs[GROUP / 2];
} Inputs;

const char *path(void) { return PATH; }

// The two formats' exponent biases differ by 112.
static inline Floats widen(const uint16_t *halves) {
    Unsigned bits = __builtin_convertvector(*(const Halves *)halves, Unsigned);
    return (Floats)((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 0x1p112f;
}

// Field k of every lane. k is a constant once the caller's loop is unrolled, and so is every shift.
static inline __attribute__((always_inline)) Words field(const Words *words, int k) {
    const int word = k * BITS / 16, shift = k * BITS % 16;
    Words bits = words[word * PARTS] >> shift;
    if (shift + BITS > 16) bits |= words[(word + 1) * PARTS] << (16 - shift);
    if (shift + BITS != 16) bits &= (1 << BITS) - 1;
    return bits;
}

// The control. The same unpacking, but into the nearest cache, as a GPU kernel would into shared memory.
typedef Words Staged[GROUP / COLUMNS][COLUMNS / 2][PARTS];
static __attribute__((noinline)) void stage(const Weights *w, Staged out) {
    for (int tile = 0; tile < GROUP / COLUMNS; tile++)
#pragma GCC unroll 16
        for (int k = 0; k < COLUMNS / 2; k++)
#pragma GCC unroll 4
            for (int part = 0; part < PARTS; part++) out[tile][k][part] = field((const Words *)w->words[tile] + part, k);
}

static void panel_product(const Weights *w, const Inputs *x, int64_t groups, float *y) {
    Floats totals[PARTS] = {0};
    for (const Weights *end = w + groups; w < end; w++, x++) {
        Ints sums[PARTS] = {0};
        __builtin_prefetch((const char *)w + AHEAD);
        Staged staged;
        if (STAGED) stage(w, staged);
#pragma GCC unroll 1
        for (int tile = 0; tile < GROUP / COLUMNS; tile++) {
            for (int word = 0; word < BITS; word++) __builtin_prefetch((const char *)w->words[tile][word] + AHEAD);
#pragma GCC unroll 16
            for (int k = 0; k < COLUMNS / 2; k++) {
                Ints pair = (Ints){0} + x->pairs[tile * COLUMNS / 2 + k];
#pragma GCC unroll 4
                for (int part = 0; part < PARTS; part++) {
                    Words codes = STAGED ? staged[tile][k][part] : field((const Words *)w->words[tile] + part, k);
                    sums[part] += pair_dot(codes, pair);
#if LANES > 4
                    // Left free, GCC regroups the additions and spills their terms to the stack.
                    __asm__("" : "+v"(sums[part]));
#endif
                }
            }
        }
        // The sum of scale * (code - zero) * x, with the zero taken out of the inner loop.
        for (int part = 0; part < PARTS; part++) {
            Floats centred = __builtin_convertvector(sums[part], Floats) - widen(w->zeros + part * LANES) * x->sum;
            totals[part] += widen(w->scales + part * LANES) * centred * x->scale;
        }
    }
    memcpy(y, totals, sizeof totals);
}

static void round_inputs(const float *x, Inputs *out) {
    // Magnitudes compare as their bits do, which vectorises, and which lets a NaN through to the result.
    union { int32_t bits; float value; } largest = {0};
    for (int at = 0; at < GROUP; at++) {
        int32_t bits;
        memcpy(&bits, x + at, sizeof bits);
        if ((bits &= INT32_MAX) > largest.bits) largest.bits = bits;
    }
    int16_t rounded[GROUP] = {0};
    int32_t sum = 0;
    if (largest.value > 0 && largest.value < __builtin_inff())
        for (int at = 0; at < GROUP; at++)
            sum += rounded[at] = (int16_t)(x[at] / largest.value * 32767 + __builtin_copysignf(0.5f, x[at]));
    out->scale = largest.value / 32767, out->sum = sum;
    memcpy(out->pairs, rounded, sizeof rounded);
}

// x is (tokens, groups * GROUP), y is (tokens, panels * ROWS), and `inputs` is room for tokens * groups of them.
void product(const Weights *w, int64_t panels, int64_t groups, const float *x, Inputs *inputs, float *y, int64_t tokens,
             int64_t threads) {
    for (int64_t at = 0; at < tokens * groups; at++) round_inputs(x + at * GROUP, inputs + at);
#pragma omp parallel for num_threads(threads) schedule(guided, 4)
    for (int64_t panel = 0; panel < panels; panel++)
        for (int64_t token = 0; token < tokens; token++)
            panel_product(w + panel * groups, inputs + token * groups, groups, y + (token * panels + panel) * ROWS);
}
