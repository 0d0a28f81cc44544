/* What passes each face in one sweep of the scalars, which transport.c describes.
 *
 * Through a face go whole cells from upstream until their air adds up to u dt / h, and part of the
 * next, under a limited parabola. The parabola is that of QUICKEST, with the ULTIMATE limiter
 * (Leonard, 1991), and long steps are as in Leonard, Lock and MacVean (1996).
 *
 * Fields and air lie at centres, and spans cover whole rows. Ghosts count only at sides that let
 * air in. It writes whole vectors, which a row's padding has room for. */
#include "kernels/blocks.h"
#include "kernels/line.h"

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
INLINE vfloat air_flux(const FluxArgs *a, bool cut, ptrdiff_t i, ptrdiff_t to_solids) {
    const SweepAxis *along = &a->along;
    vfloat u = load(a->velocity + i);
    if (cut) {
        const vfloat open = load(along->solids.open[along->axis] + i + to_solids);
        const vfloat solid = load(along->solids.velocity[along->axis] + i + to_solids);
        u = choose(positive(open), open * u + (1.0f - open) * solid, splat(0));
    }
    return vclamp(u * along->dt_over_h, (float)-along->reach, (float)along->reach);
}

INLINE void store_air_fluxes(const FluxArgs *a, const Span *s, bool cut) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = cut ? shift_to_solids(&a->along.solids, s, row) : 0;
        EACH_VECTOR_OF(row, i, n,
                       store_all(a->fluxes.air + i, keep_first(air_flux(a, cut, i, to_solids), n)));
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

/* Whether a walk along x that passes so many cells reads beyond `first` or `last`. */
INLINE bool reads_past_row(const Walk *walk, int cells) {
    const int x = walk->line.node;
    return walk->line.is_row &&
           (x - 2 - cells < walk->along->first || x + LANES + cells > walk->along->last);
}

/* The lanes that may have a closed face within so many cells. The distance to solids does not see
 * across a periodic side. */
INLINE vmask may_be_closed_within(const Walk *walk, int cells) {
    const SweepAxis *along = walk->along;
    return less(along->periodic ? splat(0) : load(along->solids.distance + walk->i),
                splat((float)cells + CLOSED_LINK_DISTANCE));
}

/* The open fraction of the face behind a cell. Each lane goes by its own distance, so that a shape
 * whose distances are wrong still gives the same bits at every vector width. */
INLINE vfloat opening_behind(const Walk *walk, int cell) {
    const SweepAxis *along = walk->along;
    const float *open = along->solids.open[along->axis];
    const int last_face = along->periodic ? along->nodes - 1 : along->nodes;
    const vfloat opening =
        choose(walk->is_forward, load_solid_along(along, &walk->line, open, -1 - cell, last_face),
               load_solid_along(along, &walk->line, open, 1 + cell, last_face));
    return choose(may_be_closed_within(walk, cell == 0 ? 1 : along->reach + 1), opening, splat(1));
}

/* A field in the cell that a walk has got to and beside it, and its amount in the cells passed. */
typedef struct Passing {
    vfloat downwind, value, upwind;
    vfloat amount;
} Passing;

/* The air that is taken from the walk's last cell and left in it, and the weights of the
 * differences to its neighbours in the parabola's flux. */
typedef struct Donor {
    vfloat taken, left;
    vfloat downwind_weight, upwind_weight;
} Donor;

INLINE Donor split_donor(vfloat air, vfloat taken) {
    const vfloat left = vmax(air - taken, splat(0));
    const vfloat fraction = taken / vmax(vmax(air, taken), splat(TINY_VALUE));
    const vfloat bulge = fraction * (left * (1.0f / 6));
    return (Donor){.taken = taken,
                   .left = left,
                   .downwind_weight = bulge * (2.0f - fraction),
                   .upwind_weight = bulge * (1.0f + fraction)};
}

/* How much more is taken than the cell's mean would give, from its differences to the cells
 * downwind and upwind. The limiter keeps the mean of what is taken short of the downwind value, and
 * the mean of what is left short of the upwind one. */
INLINE vfloat excess_taken(const Donor *donor, vfloat ahead, vfloat behind) {
    const vfloat excess = donor->downwind_weight * ahead + donor->upwind_weight * behind;
    const vfloat bounds[2] = {donor->taken * ahead, donor->left * behind};
    const vfloat least = vmin(vmax(bounds[0], bounds[1]), splat(0));
    const vfloat most = vmax(vmin(bounds[0], bounds[1]), splat(0));
    return vmin(vmax(excess, least), most);
}

#define FOR_WALKED(f, count) _Pragma("GCC unroll 3") for (int f = 0; f < (count); f++)

/* Stores the fluxes of `count` fields from `first` on. Where a solid or the reach stops the walk
 * short, its last cell gives all that is still wanted. */
INLINE void walk_upstream(const FluxArgs *a, Walk walk, bool sees_solids, int first, int count) {
    float *const *fields = a->cargo.field + first;
    const vfloat flux = load(a->fluxes.air + walk.i);
    walk.is_forward = positive(flux);
    vfloat wanted = vabs(flux);
    vfloat air = load_upstream(&walk, a->cargo.air, 0);
    vfloat opening = sees_solids ? opening_behind(&walk, 0) : splat(1);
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
        if (sees_solids) {
            opening = choose(passes, opening_behind(&walk, cell), opening);
        }
        passes = less(air, wanted) & positive(opening);
    }
    const Donor donor = split_donor(air, wanted);
    FOR_WALKED (f, count) {
        const Passing *last = &passing[f];
        const vfloat upwind = choose(positive(opening), last->upwind, last->value);
        const vfloat amount =
            (last->amount + donor.taken * last->value) +
            excess_taken(&donor, last->downwind - last->value, last->value - upwind);
        store_all(a->fluxes.field[first + f] + walk.i, with_sign_of(flux, amount));
    }
}

/* The common case of walk_upstream, with the same result, where the first cell gives all the air.
 * Returns false if it does not. `offset` leads to the two cells on each side of a face. Cells at a
 * row's end have no difference to what lies beyond `first` or `last`. */
INLINE bool take_from_first_cell(const FluxArgs *a, const Walk *walk, const ptrdiff_t offset[4],
                                 int first, int count) {
    const ptrdiff_t i = walk->i;
    const vfloat flux = load(a->fluxes.air + i);
    const vmask is_forward = positive(flux);
    const vfloat air =
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that the reach is positive
        choose(is_forward, load(a->cargo.air + i + offset[1]), load(a->cargo.air + i + offset[2]));
    if (lane_bits(less(air, vabs(flux)))) {
        return false;
    }
    const Donor donor = split_donor(air, vabs(flux));
    const vfloat face = line_positions(&walk->line);
    const vfloat upwind_cell = face + choose(is_forward, splat(-2), splat(1));
    const vmask is_beyond = less(upwind_cell, splat((float)a->along.first)) |
                            less(splat((float)a->along.last), upwind_cell);
    FOR_WALKED (f, count) {
        const float *field = a->cargo.field[first + f] + i;
        const vfloat below = load(field + offset[1]);
        const vfloat above = load(field + offset[2]);
        vfloat behind =
            choose(is_forward, below - load(field + offset[0]), load(field + offset[3]) - above);
        if (walk->is_at_row_end) {
            behind = choose(is_beyond, splat(0), behind);
        }
        store_all(a->fluxes.field[first + f] + i, flux * choose(is_forward, below, above) +
                                                      excess_taken(&donor, above - below, behind));
    }
    return true;
}

INLINE bool is_near_solid(const Walk *walk, const Span *s, int cells) {
    return s->cut && lane_bits(may_be_closed_within(walk, cells));
}

/* Each call passes constants, so that each case gets code of its own. Long walks near a row's end
 * are few, and go a field at a time to keep that code small. */
INLINE void find_fluxes(const FluxArgs *a, const Span *s, Walk inside, const ptrdiff_t offset[4],
                        int first, int count) {
    Walk at_end = inside;
    at_end.is_at_row_end = true;
    if (!is_near_solid(&inside, s, 1)) {
        const bool is_done =
            reads_past_row(&inside, 0)
                ? !a->along.periodic && take_from_first_cell(a, &at_end, offset, first, count)
                : take_from_first_cell(a, &inside, offset, first, count);
        if (is_done) {
            return;
        }
    }
    if (reads_past_row(&inside, a->along.reach)) {
        for (int f = first; f < first + count; f++) {
            walk_upstream(a, at_end, s->cut, f, 1);
        }
    } else if (is_near_solid(&inside, s, a->along.reach + 1)) {
        walk_upstream(a, inside, true, first, count);
    } else {
        walk_upstream(a, inside, false, first, count);
    }
}

INLINE void walk_row(const FluxArgs *a, const Span *s, bool is_row, int row,
                     const Neighbours *cells, Stretch faces, int first, int count) {
    const ptrdiff_t *table = cells->offset + NEIGHBOUR_ZERO;
    const ptrdiff_t offset[4] = {is_row ? -2 : table[-2], is_row ? -1 : table[-1],
                                 is_row ? 0 : table[0], is_row ? 1 : table[1]};
    for (int x = faces.from; x < faces.to; x += LANES) {
        const Walk walk = {.along = &a->along,
                           .cells = cells,
                           .line = line_at(&a->along, s, is_row, row, x),
                           .i = row_start(s, row) + x};
        find_fluxes(a, s, walk, offset, first, count);
    }
}

/* Each case of walk_row is a function of its own. Compilers take several times as long over one
 * function that holds them all. */
#define WALK_ROW_CASE(name, is_row, count) \
    __attribute__((noinline)) static void name(const FluxArgs *a, const Span *s, int row, \
                                               const Neighbours *cells, Stretch faces, \
                                               int first) { \
        walk_row(a, s, is_row, row, cells, faces, first, count); \
    }
WALK_ROW_CASE(walk_one_along, true, 1)
WALK_ROW_CASE(walk_two_along, true, 2)
WALK_ROW_CASE(walk_three_along, true, MOST_WALKED)
WALK_ROW_CASE(walk_one_across, false, 1)
WALK_ROW_CASE(walk_two_across, false, 2)
WALK_ROW_CASE(walk_three_across, false, MOST_WALKED)

INLINE void flux_rows(const FluxArgs *a, const Span *s, bool is_row) {
    const SweepAxis *along = &a->along;
    const int bits = block_bits(&a->cargo);
    Neighbours cells;
    cells.is_plain = false;
    FOR_ROWS (row) {
        const Line line = line_at(along, s, is_row, row, 0);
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
        const Stretch faces = stretch_of(blocks, bits, s->width);
        for (int first = 0; first < a->cargo.count; first += MOST_WALKED) {
            if (a->cargo.count - first == 1) {
                (is_row ? walk_one_along : walk_one_across)(a, s, row, &cells, faces, first);
            } else if (a->cargo.count - first == 2) {
                (is_row ? walk_two_along : walk_two_across)(a, s, row, &cells, faces, first);
            } else {
                (is_row ? walk_three_along : walk_three_across)(a, s, row, &cells, faces, first);
            }
        }
    }
}

KERNEL(flux, FluxArgs) {
    if (s->cut) {
        store_air_fluxes(a, s, true);
    } else {
        store_air_fluxes(a, s, false);
    }
    if (a->along.axis == 0) {
        flux_rows(a, s, true);
    } else {
        flux_rows(a, s, false);
    }
}
