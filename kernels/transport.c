/* Split advection of scalars in flux form: d(air q)/dt + d(air u q)/dx = 0, one axis at a time.
 *
 *   survey    finds the blocks of each row in which there is anything to move
 *   load_air  gives each cell its air, and turns amounts into amounts per unit of air
 *   flux      what passes a face: whole cells from upstream until their air adds up to u dt / h,
 *             and part of the next, under a limited parabola
 *   exchange  each cell takes what enters it and gives up what leaves
 *   repair    scales the amounts where a cell did not end with one volume of air
 *
 * Fields and air lie at centres, and spans cover whole rows. Only flux reads ghosts, at sides that
 * let air in. The parabola is that of QUICKEST, with the ULTIMATE limiter (Leonard, 1991), and
 * counting cells by their air for steps of any length is as in Leonard, Lock and MacVean (1996). */
#include "kernels/line.h"

/* A cell left with less air than this keeps its values, since dividing by so little would magnify
 * rounding errors. What that loses is at most this fraction of a cell's content. */
#define LEAST_AIR 1e-3f

#define ALL_BLOCKS (~(BlockMask)0)

/* ---- Blocks --------------------------------------------------------------------------------- */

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

/* Whether any of the first `count` lanes has a bit set, as -0 does. */
INLINE bool has_any_bit(vint bits, ptrdiff_t count) {
    return lane_bits(has_bits((vint)keep_first((vfloat)bits, count), ~0)) != 0;
}

KERNEL(survey, Cargo) {
    const int bits = block_bits(a);
    FOR_ROWS (row) {
        BlockMask occupied = 0;
        FOR_VECTORS (row, i, n) {
            vint any = {0};
            for (int f = 0; f < a->count; f++) {
                any |= load_int(a->field[f] + i);
            }
            occupied |= has_any_bit(any, n) ? block_of(bits, s->width - n) : 0;
        }
        a->occupied[s->row + row] = occupied;
    }
}

KERNEL(load_air, LoadAirArgs) {
    const Cargo *cargo = &a->cargo;
    const int bits = block_bits(cargo);
    FOR_ROWS (row) {
        const BlockMask occupied = cargo->occupied[s->row + row];
        FOR_VECTORS (row, i, n) {
            const vfloat air = a->flame ? 1.0f + a->swelling * load(a->flame + i) : splat(1);
            store(cargo->air + i, air, n);
            if (occupied & block_of(bits, s->width - n)) {
                const vfloat per_air = 1.0f / air;
                for (int f = 0; f < cargo->count; f++) {
                    const vfloat value = load(cargo->field[f] + i) * a->decay_factor[f];
                    store(cargo->field[f] + i, a->is_amount[f] ? value * per_air : value, n);
                }
            }
        }
    }
}

/* ---- Fluxes --------------------------------------------------------------------------------- */

/* The blocks of a row of faces that something may reach along x. */
INLINE BlockMask blocks_reached_along_row(const FluxArgs *a, int bits, int row) {
    const BlockMask ends[2] = {1, block_of(bits, a->cargo.cells - 1)};
    BlockMask reached = a->cargo.occupied[row];
    reached |= (a->is_fed[0] ? ends[0] : 0) | (a->is_fed[1] ? ends[1] : 0);
    for (int nodes = 0; nodes < a->along.reach + 2; nodes += 1 << bits) {
        reached |= reached << 1 | reached >> 1;
    }
    return a->along.periodic && reached & (ends[0] | ends[1]) ? ALL_BLOCKS : reached;
}

/* The same along y or z, for the faces at `node` on that axis. */
INLINE BlockMask blocks_reached_across_rows(const FluxArgs *a, int node, int row) {
    const SweepAxis *along = &a->along;
    int from = node - along->reach - 2;
    int to = node + along->reach + 1;
    if ((a->is_fed[0] && from < 0) || (a->is_fed[1] && to >= along->nodes)) {
        return ALL_BLOCKS;
    }
    const bool wraps = along->periodic && (from < 0 || to >= along->nodes);
    from = wraps || from < 0 ? 0 : from;
    to = wraps || to >= along->nodes ? along->nodes - 1 : to;
    const BlockMask *occupied = a->cargo.occupied + row;
    BlockMask reached = 0;
    for (ptrdiff_t k = from - node; k <= to - node; k++) {
        reached |= occupied[k * a->fluxes.row_stride];
    }
    return reached;
}

/* The air that passes a row of faces, in cell volumes. It is what the projection balanced, but that
 * none passes a closed face. */
INLINE void store_air_fluxes(const FluxArgs *a, const Span *s, int row) {
    const SweepAxis *along = &a->along;
    const float reach = (float)along->reach;
    const ptrdiff_t faces = s->cut ? solid_row(&along->solids, s->y + row, s->z) + s->width : 0;
    FOR_VECTORS (row, i, n) {
        vfloat u = load(a->velocity + i);
        if (s->cut) {
            const vfloat open = load(along->solids.open[along->axis] + faces - n);
            const vfloat solid = load(along->solids.velocity[along->axis] + faces - n);
            u = choose(positive(open), open * u + (1.0f - open) * solid, splat(0));
        }
        store_all(a->fluxes.air + i,
                  keep_first(zero_if_tiny(vclamp(u * along->dt_over_h, -reach, reach)), n));
    }
}

/* Fields that share one walk upstream. More would not fit in the registers. */
enum { MOST_WALKED = 3 };

/* Where the cells round a row of faces are. */
typedef struct Neighbours {
    /* From a face to the cell that is k nodes on, at [k + NEIGHBOUR_ZERO]. Cell 0 lies above it. */
    ptrdiff_t offset[2 * MAX_SWEEP_REACH + 4];
    bool is_plain; /* no side is within reach */
} Neighbours;

enum { NEIGHBOUR_ZERO = MAX_SWEEP_REACH + 2 };

/* Rows away from the sides all have the same offsets, and along x the sides are left to Walk. */
INLINE void find_neighbours(const SweepAxis *along, const Line *line, Neighbours *cells) {
    const int margin = along->reach + 2;
    const bool is_plain = line->is_row || (line->node - margin >= along->first &&
                                           line->node + margin - 1 <= along->last);
    if (is_plain && cells->is_plain) {
        return;
    }
    for (int k = -margin; k < margin; k++) {
        const int node = line->node + k;
        const int read = is_plain ? node : node_within(along, node, along->first, along->last);
        cells->offset[k + NEIGHBOUR_ZERO] = (read - line->node) * line->stride;
    }
    cells->is_plain = is_plain;
}

/* A walk upstream from a vector of faces. */
typedef struct Walk {
    const SweepAxis *along;
    const Neighbours *cells;
    Line line;
    ptrdiff_t i;
    bool is_at_row_end; /* it runs along x, and may pass a side */
    vmask is_forward;   /* the air moves along the axis, so that upstream is below */
} Walk;

/* Cell 0 is the first upstream of the face, and cell -1 the first downstream. */
INLINE vfloat load_upstream(const Walk *walk, const float *field, int cell) {
    if (walk->is_at_row_end) {
        return choose(walk->is_forward, load_along(walk->along, &walk->line, field, -1 - cell),
                      load_along(walk->along, &walk->line, field, cell));
    }
    const ptrdiff_t *offset = walk->cells->offset + NEIGHBOUR_ZERO;
    const ptrdiff_t below = walk->line.is_row ? -1 - cell : offset[-1 - cell];
    const ptrdiff_t above = walk->line.is_row ? cell : offset[cell];
    return choose(walk->is_forward, load(field + walk->i + below), load(field + walk->i + above));
}

/* The open fraction of the face behind a cell. */
INLINE vfloat opening_behind(const Walk *walk, int cell) {
    const SweepAxis *along = walk->along;
    const float *open = along->solids.open[along->axis];
    const int last_face = along->periodic ? along->nodes - 1 : along->nodes;
    return choose(walk->is_forward,
                  load_solid_along(along, &walk->line, open, -1 - cell, last_face),
                  load_solid_along(along, &walk->line, open, 1 + cell, last_face));
}

/* A field in the cell that a walk has got to and beside it, and its amount in the cells passed. */
typedef struct Passing {
    vfloat downwind, value, upwind;
    vfloat amount;
} Passing;

/* The air that is taken from the walk's last cell and left in it, and the weights of the
 * differences to its neighbours in the parabola's flux. */
typedef struct Cut {
    vfloat taken, left;
    vfloat downwind_weight, upwind_weight;
} Cut;

INLINE Cut cut_cell(vfloat air, vfloat taken) {
    const vfloat left = vmax(air - taken, splat(0));
    const vfloat fraction = taken / vmax(vmax(air, taken), splat(TINY_VALUE));
    const vfloat bulge = fraction * (left * (1.0f / 6));
    return (Cut){.taken = taken,
                 .left = left,
                 .downwind_weight = bulge * (2.0f - fraction),
                 .upwind_weight = bulge * (1.0f + fraction)};
}

/* The amount of a field in all of the air that is taken. The limiter keeps the mean of the last
 * cell's part short of the downwind value, and the mean of what is left short of the upwind one. */
INLINE vfloat amount_taken(const Cut *cut, const Passing *field) {
    const vfloat ahead = field->downwind - field->value;
    const vfloat behind = field->value - field->upwind;
    const vfloat excess = cut->downwind_weight * ahead + cut->upwind_weight * behind;
    const vfloat bounds[2] = {cut->taken * ahead, cut->left * behind};
    const vfloat least = vmin(vmax(bounds[0], bounds[1]), splat(0));
    const vfloat most = vmax(vmin(bounds[0], bounds[1]), splat(0));
    return (field->amount + cut->taken * field->value) + vmin(vmax(excess, least), most);
}

#define FOR_WALKED(f, count) _Pragma("GCC unroll 3") for (int f = 0; f < (count); f++)

/* Stores the fluxes of `count` fields from `first` on. Where a solid or the reach stops the walk
 * short, its last cell gives all that is still wanted. It writes whole vectors, which a row's
 * padding has room for. */
INLINE void walk_upstream(const FluxArgs *a, Walk walk, bool is_near_solid, int first, int count) {
    float *const *fields = a->cargo.field + first;
    const vfloat flux = load(a->fluxes.air + walk.i);
    walk.is_forward = positive(flux);
    vfloat wanted = vabs(flux);
    vfloat air = load_upstream(&walk, a->cargo.air, 0);
    vfloat opening = is_near_solid ? opening_behind(&walk, 0) : splat(1);
    Passing passing[MOST_WALKED];
    FOR_WALKED (f, count) {
        passing[f] = (Passing){.downwind = load_upstream(&walk, fields[f], -1),
                               .value = load_upstream(&walk, fields[f], 0),
                               .upwind = load_upstream(&walk, fields[f], 1)};
    }
    vmask passes = less(air, wanted) & positive(opening);
    for (int cell = 1; lane_bits(passes) && cell <= a->along.reach; cell++) {
        const vfloat passed = choose(passes, air, splat(0));
        FOR_WALKED (f, count) {
            const Passing last = passing[f];
            const vfloat next = load_upstream(&walk, fields[f], cell + 1);
            passing[f] = (Passing){.downwind = choose(passes, last.value, last.downwind),
                                   .value = choose(passes, last.upwind, last.value),
                                   .upwind = choose(passes, next, last.upwind),
                                   .amount = last.amount + passed * last.value};
        }
        wanted -= passed;
        air = choose(passes, load_upstream(&walk, a->cargo.air, cell), air);
        if (is_near_solid) {
            opening = choose(passes, opening_behind(&walk, cell), opening);
        }
        passes = less(air, wanted) & positive(opening);
    }
    const Cut cut = cut_cell(air, wanted);
    FOR_WALKED (f, count) {
        if (is_near_solid) {
            passing[f].upwind = choose(positive(opening), passing[f].upwind, passing[f].value);
        }
        store_all(a->fluxes.field[first + f] + walk.i,
                  with_sign_of(flux, amount_taken(&cut, &passing[f])));
    }
}

/* Whether a closed face may lie within reach. The distance does not see across a periodic side. */
INLINE bool is_solid_within_reach(const SweepAxis *along, ptrdiff_t i) {
    const vfloat reach = splat((float)along->reach + 1 + CLOSED_LINK_DISTANCE);
    return along->periodic || lane_bits(less(load(along->solids.distance + i), reach));
}

/* The vectors that are near a solid or a row's end go a field at a time, to keep the code small. */
INLINE void walk_row(const FluxArgs *a, const Span *s, bool is_row, int row,
                     const Neighbours *cells, BlockMask blocks, int first, int count) {
    const SweepAxis *along = &a->along;
    const int bits = block_bits(&a->cargo);
    const int margin = along->reach + 2;
    FOR_VECTORS (row, i, n) {
        const int x = s->width - (int)n;
        if (!(blocks & block_of(bits, x))) {
            continue;
        }
        Walk walk = {
            .along = along, .cells = cells, .line = line_at(along, s, is_row, row, x), .i = i};
        if (is_row && (x - margin < along->first || x + LANES + margin - 2 > along->last)) {
            walk.is_at_row_end = true;
            for (int f = first; f < first + count; f++) {
                walk_upstream(a, walk, s->cut, f, 1);
            }
        } else if (s->cut && is_solid_within_reach(along, i)) {
            walk_upstream(a, walk, true, first, count);
        } else {
            walk_upstream(a, walk, false, first, count);
        }
    }
}

INLINE void flux_rows(const FluxArgs *a, const Span *s, bool is_row) {
    const SweepAxis *along = &a->along;
    const int bits = block_bits(&a->cargo);
    Neighbours cells;
    cells.is_plain = false;
    FOR_ROWS (row) {
        const Line line = line_at(along, s, is_row, row, 0);
        store_air_fluxes(a, s, row);
        BlockMask blocks = is_row ? blocks_reached_along_row(a, bits, s->row + row)
                                  : blocks_reached_across_rows(a, line.node, s->row + row);
        a->fluxes.crossed[s->row + row] = blocks;
        if (!blocks) {
            continue;
        }
        if (is_row) { /* a block's last cell has its high face in the next */
            blocks |= blocks << 1;
        } else {
            find_neighbours(along, &line, &cells);
        }
        for (int first = 0; first < a->cargo.count; first += MOST_WALKED) {
            if (a->cargo.count - first == 1) {
                walk_row(a, s, is_row, row, &cells, blocks, first, 1);
            } else if (a->cargo.count - first == 2) {
                walk_row(a, s, is_row, row, &cells, blocks, first, 2);
            } else {
                walk_row(a, s, is_row, row, &cells, blocks, first, MOST_WALKED);
            }
        }
    }
}

KERNEL(flux, FluxArgs) {
    if (a->along.axis == 0) {
        flux_rows(a, s, true);
    } else {
        flux_rows(a, s, false);
    }
}

/* ---- Exchange ------------------------------------------------------------------------------- */

/* A row's entries in the ledger. */
typedef struct RowLedger {
    Sum missing[MAX_BATCH], weight[MAX_BATCH];
} RowLedger;

/* The air of a vector of cells, before a sweep and after. */
typedef struct AirChange {
    vfloat outflow;     /* the net air that leaves */
    vfloat remaining;   /* which is negative if more leaves than there was */
    vfloat written_off; /* how much more that is than the air that counts from here on */
    vfloat share;       /* of the repair, after the last sweep */
} AirChange;

/* Updates the fields of a vector of cells, and returns whether any is not zero. */
INLINE bool exchange_fields(const ExchangeArgs *a, const AirChange *air, ptrdiff_t stride,
                            ptrdiff_t i, ptrdiff_t n, bool is_last, RowLedger *ledger) {
    const vfloat per_air =
        choose(less(vabs(air->remaining), splat(LEAST_AIR)), splat(0), 1.0f / air->remaining);
    const bool has_entries = is_last || lane_bits(less(air->written_off, splat(0)));
    const ptrdiff_t x = a->cargo.cells - n;
    vint any = {0};
    for (int f = 0; f < a->cargo.count; f++) {
        const float *flux = a->fluxes.field[f] + i;
        const vfloat inflow = load(flux) - load(flux + stride);
        vfloat value = load(a->cargo.field[f] + i);
        value += (inflow + air->outflow * value) * per_air;
        value = keep_first(zero_if_tiny(vclamp(value, a->least[f], VALUE_LIMIT)), n);
        store(a->cargo.field[f] + i, value, n);
        any |= (vint)value;
        if (has_entries && a->ledger.missing[f]) {
            sum_add(&ledger->missing[f], x, value * air->written_off);
            if (is_last) {
                sum_add(&ledger->weight[f], x, value * air->share);
            }
        }
    }
    return has_any_bit(any, LANES);
}

/* Between sweeps a cell's air is kept from being negative. After the last it counts as one volume,
 * and the array holds the cell's share of the repair in its place. */
INLINE AirChange exchange_air(const ExchangeArgs *a, ptrdiff_t stride, ptrdiff_t i, ptrdiff_t n,
                              bool is_last) {
    AirChange air = {.outflow = load(a->fluxes.air + i + stride) - load(a->fluxes.air + i)};
    air.remaining = load(a->cargo.air + i) - air.outflow;
    const vfloat counted = is_last ? splat(1) : vmax(air.remaining, splat(0));
    air.written_off = keep_first(air.remaining - counted, n);
    air.share = a->shares_evenly ? splat(1) : vabs(air.written_off);
    store(a->cargo.air + i, is_last ? air.share : counted, n);
    return air;
}

INLINE void exchange_rows(const ExchangeArgs *a, const Span *s, bool is_row, bool is_last) {
    const int bits = block_bits(&a->cargo);
    const ptrdiff_t stride = is_row ? 1 : s->stride[a->axis];
    FOR_ROWS (row) {
        /* Whatever can reach a cell, or leave it, is within reach of both its faces. */
        const BlockMask *crossed = a->fluxes.crossed + s->row + row;
        const BlockMask blocks = crossed[0] & crossed[a->fluxes.row_stride];
        BlockMask occupied = 0;
        RowLedger ledger;
        for (int f = 0; f < a->cargo.count && blocks; f++) {
            ledger.missing[f] = (Sum){0};
            ledger.weight[f] = (Sum){0};
        }
        FOR_VECTORS (row, i, n) {
            const AirChange air = exchange_air(a, stride, i, n, is_last);
            const BlockMask block = block_of(bits, s->width - n);
            if (blocks & block && exchange_fields(a, &air, stride, i, n, is_last, &ledger)) {
                occupied |= block;
            }
        }
        a->cargo.occupied[s->row + row] = occupied;
        for (int f = 0; f < a->cargo.count && blocks; f++) {
            if (a->ledger.missing[f]) {
                a->ledger.missing[f][s->row + row] += sum_total(&ledger.missing[f]);
                a->ledger.weight[f][s->row + row] += sum_total(&ledger.weight[f]);
            }
        }
    }
}

KERNEL(exchange, ExchangeArgs) {
    if (a->axis == 0) {
        exchange_rows(a, s, true, false);
    } else if (a->is_last) {
        exchange_rows(a, s, false, true);
    } else {
        exchange_rows(a, s, false, false);
    }
}

KERNEL(repair, RepairArgs) {
    const Cargo *cargo = &a->cargo;
    const int bits = block_bits(cargo);
    FOR_ROWS (row) {
        const BlockMask occupied = cargo->occupied[s->row + row];
        FOR_VECTORS (row, i, n) {
            if (occupied & block_of(bits, s->width - n)) {
                const vfloat share = load(cargo->air + i);
                for (int f = 0; f < cargo->count; f++) {
                    const vfloat value = load(cargo->field[f] + i) * (1.0f + a->gain[f] * share);
                    store(cargo->field[f] + i, vclamp(value, 0, VALUE_LIMIT), n);
                }
            }
        }
    }
}
