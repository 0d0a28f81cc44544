/* The blocks of a row that the scalars' kernels skip where there is nothing to move. Blocks differ
 * between builds, so skipping one must give the same bits as doing it. */
#ifndef KERNELS_BLOCKS_H
#define KERNELS_BLOCKS_H

#include "kernels/build.h"
#include "kernels/split.h"

#define ALL_BLOCKS (~(BlockMask)0)

/* A block has 2 to the power of this many nodes. It is a whole number of vectors, and 64 blocks
 * hold all of a row's faces. */
INLINE int block_bits(const Cargo *cargo) {
    int bits = __builtin_ctz(LANES);
    while (cargo->cells >> bits >= 64) {
        bits++;
    }
    return bits;
}

INLINE BlockMask block_of(int bits, ptrdiff_t x) {
    return (BlockMask)1 << (x >> bits);
}

/* Some nodes of a row, from `from` up to `to`. */
typedef struct Stretch {
    int from, to;
} Stretch;

/* From the first block in a mask to the last, in a row of `width` nodes. */
INLINE Stretch stretch_of(BlockMask blocks, int bits, int width) {
    if (!blocks) {
        return (Stretch){0};
    }
    const int end = (64 - __builtin_clzll(blocks)) << bits;
    return (Stretch){.from = __builtin_ctzll(blocks) << bits, .to = end < width ? end : width};
}

#endif
