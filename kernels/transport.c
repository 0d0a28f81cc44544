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

/* The air that passes a vector of faces, in cell volumes. It is what the projection balanced, but
 * that none passes a closed face. */
INLINE vfloat air_flux(const FluxArgs *a, const Line *line, bool cut, ptrdiff_t i) {
    const Solids *solids = &a->along.solids;
    vfloat u = load(a->velocity + i);
    if (cut) {
        const ptrdiff_t face = solid_row(solids, line->at[1], line->at[2]) + line->at[0];
        const vfloat open = load(solids->open[a->along.axis] + face);
        const vfloat solid = load(solids->velocity[a->along.axis] + face);
        u = choose(positive(open), open * u + (1.0f - open) * solid, splat(0));
    }
    const float reach = (float)a->along.reach;
    return zero_if_tiny(vclamp(u * a->along.dt_over_h, -reach, reach));
}

/* The way upstream from a vector of faces to the cells in which their fluxes end. */
typedef struct Upstream {
    vmask is_forward; /* the air moves along the axis, so that upstream is below */
    int steps;        /* the most whole cells that any lane passes */
    vmask hides_next; /* a closed face lies behind the last cell */
    /* From the last cell: the air that is taken and left, and the weights of the differences to its
     * neighbours in the parabola's flux. */
    vfloat taken, left, downwind_weight, upwind_weight;
} Upstream;

/* What each step upstream passed. */
typedef struct WholeCells {
    vmask passes[MAX_SWEEP_REACH];
    vfloat air[MAX_SWEEP_REACH]; /* zero in the lanes that do not */
} WholeCells;

/* Cell 0 is the first upstream of the face, and cell -1 the first downstream. */
INLINE vfloat load_upstream(const SweepAxis *along, const Line *line, bool is_inside,
                            vmask is_forward, const float *field, int cell) {
    return choose(is_forward, load_along(along, line, is_inside, field, -1 - cell),
                  load_along(along, line, is_inside, field, cell));
}

/* The open fraction of the face behind a cell. */
INLINE vfloat opening_behind(const SweepAxis *along, const Line *line, vmask is_forward, int cell) {
    const float *open = along->solids.open[along->axis];
    return choose(is_forward, load_solid_along(along, line, open, -1 - cell, along->nodes),
                  load_solid_along(along, line, open, 1 + cell, along->nodes));
}

/* Where a solid or the reach stops it short, the last cell gives all that is still wanted. */
INLINE Upstream walk_upstream(const FluxArgs *a, const Line *line, bool cut, vfloat flux,
                              WholeCells *whole) {
    const SweepAxis *along = &a->along;
    const vmask is_forward = positive(flux);
    vfloat wanted = vabs(flux);
    vfloat air = load_upstream(along, line, false, is_forward, a->cargo.air, 0);
    vfloat opening = cut ? opening_behind(along, line, is_forward, 0) : splat(1);
    vmask passes = less(air, wanted) & positive(opening);
    int steps = 0;
    while (lane_bits(passes) && steps < along->reach) {
        whole->passes[steps] = passes;
        whole->air[steps] = choose(passes, air, splat(0));
        wanted -= whole->air[steps];
        steps++;
        air =
            choose(passes, load_upstream(along, line, false, is_forward, a->cargo.air, steps), air);
        if (cut) {
            opening = choose(passes, opening_behind(along, line, is_forward, steps), opening);
        }
        passes &= less(air, wanted) & positive(opening);
    }
    const vfloat left = vmax(air - wanted, splat(0));
    const vfloat fraction = wanted / vmax(wanted + left, splat(TINY_VALUE));
    const vfloat bulge = fraction * left * (1.0f / 6);
    return (Upstream){.is_forward = is_forward,
                      .steps = steps,
                      .hides_next = less(opening, splat(TINY_VALUE)),
                      .taken = wanted,
                      .left = left,
                      .downwind_weight = bulge * (2.0f - fraction),
                      .upwind_weight = bulge * (1.0f + fraction)};
}

/* The amount of a field in the air that is taken from a cell. The limiter keeps the mean of what
 * is taken short of the downwind value, and the mean of what is left short of the upwind value. */
INLINE vfloat amount_taken(const Upstream *from, vfloat downwind, vfloat value, vfloat upwind) {
    const vfloat ahead = downwind - value;
    const vfloat behind = value - upwind;
    const vfloat excess = from->downwind_weight * ahead + from->upwind_weight * behind;
    const vfloat bounds[2] = {from->taken * ahead, from->left * behind};
    const vfloat least = vmin(vmax(bounds[0], bounds[1]), splat(0));
    const vfloat most = vmax(vmin(bounds[0], bounds[1]), splat(0));
    return from->taken * value + vmin(vmax(excess, least), most);
}

INLINE void store_field_fluxes(const FluxArgs *a, const Line *line, bool is_inside, bool cut,
                               const Upstream *from, const WholeCells *whole, ptrdiff_t i) {
    const SweepAxis *along = &a->along;
    const vmask is_forward = from->is_forward;
    for (int f = 0; f < a->cargo.count; f++) {
        const float *field = a->cargo.field[f];
        vfloat downwind = load_upstream(along, line, is_inside, is_forward, field, -1);
        vfloat value = load_upstream(along, line, is_inside, is_forward, field, 0);
        vfloat upwind = load_upstream(along, line, is_inside, is_forward, field, 1);
        vfloat amount = splat(0);
        for (int step = 0; step < from->steps; step++) {
            const vmask passes = whole->passes[step];
            const vfloat next = load_upstream(along, line, is_inside, is_forward, field, step + 2);
            amount += whole->air[step] * value;
            downwind = choose(passes, value, downwind);
            value = choose(passes, upwind, value);
            upwind = choose(passes, next, upwind);
        }
        if (cut) {
            upwind = choose(from->hides_next, value, upwind);
        }
        amount += amount_taken(from, downwind, value, upwind);
        store_all(a->fluxes.field[f] + i, choose(is_forward, amount, -amount));
    }
}

/* It writes whole vectors, which a row's padding has room for. */
INLINE void flux_rows(const FluxArgs *a, const Span *s, bool is_row, bool cut) {
    const SweepAxis *along = &a->along;
    const int bits = block_bits(&a->cargo);
    WholeCells whole;
    FOR_ROWS (row) {
        const int node = line_at(along, s, is_row, row, 0).node;
        const BlockMask crossed = is_row ? blocks_reached_along_row(a, bits, s->row + row)
                                         : blocks_reached_across_rows(a, node, s->row + row);
        a->fluxes.crossed[s->row + row] = crossed;
        FOR_VECTORS (row, i, n) {
            const Line line = line_at(along, s, is_row, row, s->width - (int)n);
            const vfloat flux = keep_first(air_flux(a, &line, cut, i), n);
            store_all(a->fluxes.air + i, flux);
            if (!(crossed & block_of(bits, line.at[0]))) {
                continue;
            }
            const Upstream from = walk_upstream(a, &line, cut, flux, &whole);
            if (LIKELY(line_is_within(&line, from.steps + 2, along->first, along->last))) {
                store_field_fluxes(a, &line, true, cut, &from, &whole, i);
            } else {
                store_field_fluxes(a, &line, false, cut, &from, &whole, i);
            }
        }
    }
}

KERNEL(flux, FluxArgs) {
    WITH_LINE_KIND(&a->along, flux_rows(a, s, is_row, cut));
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

/* The lanes of a vector of cells whose low and high faces have the fields' fluxes set. */
typedef struct CrossedFaces {
    vmask low, high;
} CrossedFaces;

/* Updates the fields of a vector of cells, and returns whether any is not zero. */
INLINE bool exchange_fields(const ExchangeArgs *a, const AirChange *air, CrossedFaces crossed,
                            ptrdiff_t stride, ptrdiff_t i, ptrdiff_t n, bool is_last,
                            RowLedger *ledger) {
    const vfloat per_air =
        choose(less(vabs(air->remaining), splat(LEAST_AIR)), splat(0), 1.0f / air->remaining);
    const bool has_entries = is_last || lane_bits(less(air->written_off, splat(0)));
    const ptrdiff_t x = a->cargo.cells - n;
    vint any = {0};
    for (int f = 0; f < a->cargo.count; f++) {
        const float *flux = a->fluxes.field[f] + i;
        const vfloat inflow = choose(crossed.low, load(flux), splat(0)) -
                              choose(crossed.high, load(flux + stride), splat(0));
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
        const BlockMask low = a->fluxes.crossed[s->row + row];
        const BlockMask high = a->fluxes.crossed[s->row + row + a->fluxes.row_stride];
        BlockMask occupied = 0;
        RowLedger ledger;
        for (int f = 0; f < a->cargo.count && (low | high); f++) {
            ledger.missing[f] = (Sum){0};
            ledger.weight[f] = (Sum){0};
        }
        FOR_VECTORS (row, i, n) {
            const AirChange air = exchange_air(a, stride, i, n, is_last);
            const BlockMask block = block_of(bits, s->width - n);
            if (!((low | high) & block)) {
                continue;
            }
            /* Along x, the last lane's high face belongs to the next vector. */
            const bool ends_unset =
                is_row && n >= LANES && !(low & block_of(bits, s->width - n + LANES));
            const CrossedFaces crossed = {.low = first_lanes(low & block ? LANES : 0),
                                          .high =
                                              first_lanes(high & block ? LANES - ends_unset : 0)};
            occupied |=
                exchange_fields(a, &air, crossed, stride, i, n, is_last, &ledger) ? block : 0;
        }
        a->cargo.occupied[s->row + row] = occupied;
        for (int f = 0; f < a->cargo.count && (low | high); f++) {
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
