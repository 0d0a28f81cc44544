/* Split advection of scalars in flux form: d(air q)/dt + d(air u q)/dx = 0, one axis at a time.
 *
 *   survey    finds the blocks of each row in which there is anything to move
 *   load_air  gives each cell its air, and turns amounts into amounts per unit of air
 *   flux      finds what passes each face; it is in flux.c
 *   update    each cell takes what enters it and gives up what leaves
 *   repair    scales the amounts where a cell did not end with one volume of air
 *
 * Fields and air lie at centres, and spans cover whole rows. No ghosts are read. */
#include "kernels/blocks.h"

/* A cell left with less air than this keeps its values, since dividing by so little would magnify
 * rounding errors. What that loses is at most this fraction of a cell's content. */
#define LEAST_AIR 1e-3f

/* A sink leaves a cell at least this much air at the start of a step, however long that is. */
#define LEAST_LOADED_AIR 0.05f

/* A repair changes no cell by more than this fraction, so that it makes no bright specks. */
#define LARGEST_SHARE 0.25f

/* Cells that are updated at a time. It only bounds a buffer, and must be a multiple of LANES. */
enum { UPDATE_CHUNK = 256 };

/* Any set bit counts, that of -0 too, since a block that is done leaves only +0. */
INLINE bool holds_any(const Cargo *cargo, ptrdiff_t i, ptrdiff_t n) {
    vint bits = load_int(cargo->field[0] + i);
    for (int f = 1; f < cargo->count; f++) {
        bits |= load_int(cargo->field[f] + i);
    }
    return lane_bits(has_bits((vint)keep_first((vfloat)bits, n), ~0)) != 0;
}

/* It comes in from both ends of a row, and counts all between as occupied. */
KERNEL(survey, Cargo) {
    const int bits = block_bits(a);
    FOR_ROWS (row) {
        const ptrdiff_t i = row_start(s, row);
        int low = 0;
        int high = (s->width - 1) / LANES * LANES;
        while (low <= high && !holds_any(a, i + low, s->width - low)) {
            low += LANES;
        }
        while (high > low && !holds_any(a, i + high, s->width - high)) {
            high -= LANES;
        }
        a->occupied[s->row + row] = low > high ? 0 : 2 * block_of(bits, high) - block_of(bits, low);
    }
}

INLINE void dilute(const LoadAirArgs *a, ptrdiff_t i, ptrdiff_t n, vfloat air) {
    for (int f = 0; f < a->cargo.count; f++) {
        if (a->is_amount[f]) {
            store(a->cargo.field[f] + i, load(a->cargo.field[f] + i) / air, n);
        }
    }
}

KERNEL(load_air, LoadAirArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat air =
                a->flame ? vmax(1.0f + a->swelling * load(a->flame + i), splat(LEAST_LOADED_AIR))
                         : splat(1);
            store(a->cargo.air + i, air, n);
            if (a->concentrates && lane_bits(positive(vabs(air - 1.0f)))) {
                dilute(a, i, n, air);
            } else if (lane_bits(less(splat(1), air))) {
                dilute(a, i, n, vmax(air, splat(1))); /* a sink takes the smoke with the air */
            }
        }
    }
}

/* What a sweep does to the air in a chunk of a row. */
typedef struct AirChanges {
    _Alignas(64) float outflow[UPDATE_CHUNK]; /* the net air that leaves */
    float per_air[UPDATE_CHUNK];              /* 1 over what remains, which may be negative */
    float written_off[UPDATE_CHUNK];          /* what remains, less what counts from here on */
} AirChanges;

/* Between sweeps a cell's air is kept from being negative. After the last it counts as one volume,
 * and the array holds the cell's share of the repair in its place. */
INLINE vfloat update_air(const UpdateArgs *a, ptrdiff_t stride, ptrdiff_t i, ptrdiff_t n,
                         bool is_last, AirChanges *changes, ptrdiff_t k) {
    const vfloat outflow = load(a->fluxes.air + i + stride) - load(a->fluxes.air + i);
    const vfloat remaining = load(a->cargo.air + i) - outflow;
    const vfloat counted = is_last ? splat(1) : vmax(remaining, splat(0));
    const vfloat written_off = keep_first(remaining - counted, n);
    const vfloat share = vmin(vabs(written_off), splat(LARGEST_SHARE));
    store(a->cargo.air + i, is_last ? share : counted, n);
    if (changes) {
        store_all(changes->outflow + k, outflow);
        store_all(changes->per_air + k,
                  choose(less(vabs(remaining), splat(LEAST_AIR)), splat(0), 1.0f / remaining));
        store_all(changes->written_off + k, written_off);
    }
    return written_off;
}

/* One field in a chunk of a row. */
typedef struct FieldChunk {
    float *values;
    const float *low_flux, *high_flux;
    const float *share;
    float decay_factor;
    int32_t sign_mask; /* keeps the sign of an amount, so that a negative one counts as tiny */
} FieldChunk;

/* A field's entries in the ledger for a row. */
typedef struct RowEntries {
    Sum missing, weight;
} RowEntries;

/* Rounding may leave an amount just below zero, and that is zeroed along with tiny values. */
INLINE void update_field(const FieldChunk *field, const AirChanges *air, ptrdiff_t k, ptrdiff_t n,
                         bool is_last, RowEntries *entries) {
    const vfloat inflow = load(field->low_flux + k) - load(field->high_flux + k);
    vfloat value = load(field->values + k);
    value += (inflow + load(air->outflow + k) * value) * load(air->per_air + k);
    if (is_last) {
        value = vclamp(value * field->decay_factor, -VALUE_LIMIT, VALUE_LIMIT);
    }
    const vmask is_tiny = less((vfloat)((vint)value & field->sign_mask), splat(TINY_VALUE));
    value = keep_first(choose(is_tiny, splat(0), value), n);
    store(field->values + k, value, n);
    if (entries && is_last) {
        sum_add(&entries->missing, value * load(air->written_off + k));
        sum_add(&entries->weight, keep_first(value * load(field->share + k), n));
    } else if (entries) {
        sum_add(&entries->missing, value * field->decay_factor * load(air->written_off + k));
    }
}

INLINE void update_chunk(const UpdateArgs *a, ptrdiff_t stride, ptrdiff_t i, int count,
                         bool is_last, int row) {
    AirChanges air;
    vfloat least = splat(0);
    EACH_VECTOR(0, count, k, n,
                least = vmin(least, update_air(a, stride, i + k, n, is_last, &air, k)));
    const bool has_entries = is_last || lane_bits(less(least, splat(0)));
    for (int f = 0; f < a->cargo.count; f++) {
        const FieldChunk field = {.values = a->cargo.field[f] + i,
                                  .low_flux = a->fluxes.field[f] + i,
                                  .high_flux = a->fluxes.field[f] + i + stride,
                                  .share = a->cargo.air + i,
                                  .decay_factor = a->decay_factor[f],
                                  .sign_mask = a->is_signed[f] ? INT32_MAX : ~0};
        if (!has_entries || !a->ledger.missing[f]) {
            EACH_VECTOR(0, count, k, n, update_field(&field, &air, k, n, is_last, NULL));
            continue;
        }
        RowEntries entries = {0};
        EACH_VECTOR(0, count, k, n, update_field(&field, &air, k, n, is_last, &entries));
        a->ledger.missing[f][row] += sum_total(&entries.missing);
        a->ledger.weight[f][row] += sum_total(&entries.weight);
    }
}

/* Chunks end at the same cells in every build, so that the ledger's sums round alike. */
INLINE void update_rows(const UpdateArgs *a, const Span *s, bool is_last) {
    const int bits = block_bits(&a->cargo);
    const ptrdiff_t stride = s->stride[a->axis];
    FOR_ROWS (row) {
        /* Whatever can reach a cell, or leave it, is within reach of both its faces. */
        const BlockMask *crossed = a->fluxes.crossed + s->row + row;
        const BlockMask blocks = crossed[0] & crossed[a->fluxes.row_stride];
        const Stretch cells = stretch_of(blocks, bits, s->width);
        const ptrdiff_t i = row_start(s, row);
        a->cargo.occupied[s->row + row] = blocks;
        for (int x = 0; x < s->width;) {
            const int chunk_end = (x / UPDATE_CHUNK + 1) * UPDATE_CHUNK;
            if (x >= cells.from && x < cells.to) {
                const int count = (chunk_end < cells.to ? chunk_end : cells.to) - x;
                update_chunk(a, stride, i + x, count, is_last, s->row + row);
                x += count;
            } else {
                update_air(a, stride, i + x, s->width - x, is_last, NULL, 0);
                x += LANES;
            }
        }
    }
}

KERNEL(update, UpdateArgs) {
    if (a->is_last) {
        update_rows(a, s, true);
    } else {
        update_rows(a, s, false);
    }
}

INLINE void repair_vector(float *values, const float *share, float gain, ptrdiff_t n) {
    store(values, vmin(load(values) * (1.0f + gain * load(share)), splat(VALUE_LIMIT)), n);
}

KERNEL(repair, RepairArgs) {
    const int bits = block_bits(&a->cargo);
    FOR_ROWS (row) {
        const Stretch cells = stretch_of(a->cargo.occupied[s->row + row], bits, s->width);
        const float *share = a->cargo.air + row_start(s, row);
        for (int f = 0; f < a->cargo.count; f++) {
            float *values = a->cargo.field[f] + row_start(s, row);
            const float gain = a->gain[f];
            EACH_VECTOR(cells.from, cells.to, x, n, repair_vector(values + x, share + x, gain, n));
        }
    }
}
