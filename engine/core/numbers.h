/* Small arithmetic that gives the same bits everywhere, which libm's transcendentals do not. */
#ifndef ENGINE_CORE_NUMBERS_H
#define ENGINE_CORE_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PI 3.14159265358979323846

/* Returns exp(-x), for x of zero or more. */
double exp_negative(double x);

/* Exact at right angles. */
void sine_and_cosine(double degrees, double *sine, double *cosine);

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t mix_bits(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static inline float dot3(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline bool is_white(const float color[3]) {
    return color[0] == 1 && color[1] == 1 && color[2] == 1;
}

/* The digits of `index` in a base, mirrored about the point. In bases 2, 3 and 5 these are Halton's
 * points, which fill a cube evenly. */
static inline float radical_inverse(int index, int base) {
    float value = 0;
    for (float digit = 1 / (float)base; index > 0; index /= base) {
        value += digit * (float)(index % base);
        digit /= (float)base;
    }
    return value;
}

#endif
