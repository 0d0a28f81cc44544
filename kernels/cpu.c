/* What differs between processors: which builds they can run, and their floating-point mode. */
#include "kernels/kernels.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

/* Bits of x86's floating-point control register. Those left clear select rounding to nearest. */
enum {
    MXCSR_DENORMALS_ARE_ZERO = 1 << 6,
    MXCSR_MASK_ALL_EXCEPTIONS = 0x3f << 7,
    MXCSR_FLUSH_TO_ZERO = 1 << 15
};

/* The same on Arm, where the bits left clear also turn the traps off. */
enum { FPCR_FLUSH_TO_ZERO = 1 << 24 };

#define DECLARE_TABLES(isa) extern const Kernels kernels_2d_##isa, kernels_3d_##isa
#define TABLE(isa, dim) ((dim) == 2 ? &kernels_2d_##isa : &kernels_3d_##isa)

DECLARE_TABLES(baseline);
DECLARE_TABLES(avx2);
DECLARE_TABLES(avx512);
DECLARE_TABLES(neon);

const Kernels *kernels_for(KernelIsa isa, int dim) {
#ifdef HAS_BASELINE
    if (isa == KERNELS_BASELINE) {
        return TABLE(baseline, dim);
    }
#endif
#ifdef HAS_AVX2
    if (isa == KERNELS_AVX2 && __builtin_cpu_supports("avx2")) {
        return TABLE(avx2, dim);
    }
#endif
#ifdef HAS_AVX512
    if (isa == KERNELS_AVX512 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
        return TABLE(avx512, dim);
    }
#endif
#ifdef HAS_NEON
    if (isa == KERNELS_NEON) {
        return TABLE(neon, dim);
    }
#endif
    return NULL;
}

uint64_t float_mode_enter(void) {
    uint64_t mode = 0;
#if defined(__x86_64__)
    mode = _mm_getcsr();
    float_mode_restore(MXCSR_FLUSH_TO_ZERO | MXCSR_DENORMALS_ARE_ZERO | MXCSR_MASK_ALL_EXCEPTIONS);
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    float_mode_restore(FPCR_FLUSH_TO_ZERO);
#endif
    return mode;
}

void float_mode_restore(uint64_t mode) {
#if defined(__x86_64__)
    _mm_setcsr((unsigned)mode);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#else
    (void)mode;
#endif
}

void cpu_relax(void) {
#if defined(__x86_64__)
    _mm_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}
