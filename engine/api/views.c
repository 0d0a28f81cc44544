/* Viewing and writing whole fields. */
#include "engine/api/views.h"

#include "engine/api/following.h"
#include "engine/api/on_ranks.h"
#include "engine/api/still_air.h"
#include "engine/api/waves.h"
#include "engine/core/slabs.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/smoke_extent.h"
#include "engine/objects/solids.h"

#include <math.h>
#include <string.h>

static bool is_fine_id(int32_t public_id) {
    return public_id >= FLUE_FIELD_FINE + FLUE_FIELD_DENSITY &&
           public_id <= FLUE_FIELD_FINE + FLUE_FIELD_FLAME;
}

const Domain *domain_of(const flue_sim *sim, int32_t public_id) {
    return sim->detail && is_fine_id(public_id) ? &sim->detail->fine : &sim->gas.domain;
}

flue_status find_field(flue_sim *sim, int32_t public_id, int *field) {
    REQUIRE_SIM(sim);
    solids_catch_up_for_reading(&sim->gas.domain, &sim->objects);
    *field = field_with_public_id(is_fine_id(public_id) ? public_id - FLUE_FIELD_FINE : public_id);
    if (*field == FIELD_PRESSURE && has_field(&sim->gas.domain, FIELD_FRAME_PRESSURE)) {
        *field = FIELD_FRAME_PRESSURE;
    }
    return *field >= 0 ? FLUE_OK : REFUSE(&sim->error, "there is no field %d", public_id);
}

/* From the stored values to the API's units. */
static double view_scale(const Gas *gas, int field) {
    const double cell_size = (double)gas->domain.cell_size;
    const bool is_level_set = field >= FIELD_LEVEL_SET && field <= FIELD_LAST_LEVEL_SET;
    if (field == FIELD_SOLID_DISTANCE || field == FIELD_LIQUID_DISTANCE || is_level_set) {
        return cell_size;
    }
    return field == FIELD_PRESSURE && gas->last_dt > 0 ? cell_size / (double)gas->last_dt : 1;
}

flue_view field_view(const flue_sim *sim, int field) {
    return field_view_in(sim, &sim->gas.domain, field);
}

flue_view field_view_in(const flue_sim *sim, const Domain *domain, int field) {
    const Grid *grid = &domain->grid;
    flue_view view = {.size = sizeof view,
                      .data =
                          has_field(&sim->gas.domain, field) ? field_array(domain, field) : NULL,
                      .scale = view_scale(&sim->gas, field),
                      .cell_size = domain->cell_size};
    for (int axis = 0; axis < 3; axis++) {
        const bool has_last_face = axis == field_table[field].stagger && axis < grid->dim;
        view.count[axis] = grid->cells[axis] + has_last_face;
        view.stride[axis] = grid->stride[axis];
        view.first[axis] = grid->offset[axis];
    }
    return view;
}

static OwnedSlices slices_of_view(const Grid *grid, const flue_view *view, Slices slab) {
    const Box all = {.high = {view->count[0], view->count[1], view->count[2]}};
    const Box part = box_in_slices(grid, all, slab);
    return (OwnedSlices){.low = part.low[slab_axis(grid)], .high = part.high[slab_axis(grid)]};
}

OwnedSlices slices_owned_by(flue_sim *sim, int32_t field, int rank) {
    flue_view view = {.size = sizeof view};
    if (flue_view_field(sim, field, &view) != FLUE_OK) {
        return (OwnedSlices){0};
    }
    const Grid *grid = &domain_of(sim, field)->grid;
    return slices_of_view(grid, &view, slab_of_rank(grid, rank));
}

void fetch_slices_beside(flue_sim *sim, int32_t field) {
    flue_view view = {.size = sizeof view};
    if (flue_view_field(sim, field, &view) == FLUE_OK) {
        const Grid *grid = &domain_of(sim, field)->grid;
        fetch_array(grid, demand_round_slabs(grid, 1), view.data);
    }
}

void discard_scratch(flue_sim *sim) {
    const Domain *domain = &sim->gas.domain;
    state_discard_scratch(&domain->state, &domain->grid);
    detail_discard_scratch(sim->detail);
}

static RowRange rows_of_slab(const Grid *grid, const flue_view *view) {
    const OwnedSlices own = slices_of_view(grid, view, grid->own);
    const int rows = grid->dim == 3 ? view->count[1] : 1;
    return (RowRange){.first = own.low * rows, .end = own.high * rows};
}

RowRange own_rows(const Domain *domain, const flue_view *view) {
    return view->data ? rows_of_slab(&domain->grid, view) : (RowRange){0};
}

flue_status flue_view_field(flue_sim *sim, int32_t field, flue_view *view) {
    int found = 0;
    TRY(find_field(sim, field, &found));
    const flue_view result = field_view_in(sim, domain_of(sim, field), found);
    return copy_out(FLUE_STRUCT_VIEW, &result, view, &sim->error);
}

/* Whether writing `written` changes `field` too. */
static bool follows(const Domain *domain, int field, int written) {
    return written == FIELD_DENSITY && field_table[field].is_premultiplied &&
           has_field(domain, field);
}

/* Before a row's density changes, so that its smoke keeps its colour. New smoke is white. */
static void rescale_row(float *premultiplied, const float *old_density, const float *new_density,
                        size_t width) {
    for (size_t x = 0; x < width; x++) {
        const float ratio =
            old_density[x] > 0 ? CLAMP(premultiplied[x] / old_density[x], 0.0f, 1.0f) : 1;
        premultiplied[x] = new_density[x] * ratio;
    }
}

/* A field's nodes in some cells of the lattice. */
static Box nodes_of_cells(int field, Box cells) {
    if (field_table[field].stagger != CENTERS) {
        cells.high[field_table[field].stagger]++;
    }
    return cells;
}

/* A caller's values of a field, packed with x fastest. */
typedef struct Packed {
    const float *values;
    Box nodes; /* of the lattice */
} Packed;

/* The value of this node of the lattice, which the rest of its row follows. */
static const float *packed_at(const Packed *packed, int x, int y, int z) {
    const Box *nodes = &packed->nodes;
    const ptrdiff_t row =
        y - nodes->low[1] + (ptrdiff_t)(z - nodes->low[2]) * (nodes->high[1] - nodes->low[1]);
    return packed->values + row * (nodes->high[0] - nodes->low[0]) + (x - nodes->low[0]);
}

/* The nodes whose values differ from those of the air beyond a window. */
static Box nodes_to_hold(const flue_sim *sim, int field, const Packed *packed) {
    const float outside = value_outside(&sim->gas.domain, field);
    const float threshold = negligible_value(&sim->settings, field);
    const Box *nodes = &packed->nodes;
    Box all = {0};
    for (int z = nodes->low[2]; z < nodes->high[2]; z++) {
        for (int y = nodes->low[1]; y < nodes->high[1]; y++) {
            Box row = {.low = {nodes->high[0], y, z}, .high = {0, y + 1, z + 1}};
            for (int x = nodes->low[0]; x < nodes->high[0]; x++) {
                if (fabsf(*packed_at(packed, x, y, z) - outside) > threshold) {
                    row.low[0] = MIN(row.low[0], x);
                    row.high[0] = x + 1;
                }
            }
            all = box_union(all, row);
        }
    }
    return all;
}

static void write_rows(const flue_sim *sim, int field, const Packed *packed) {
    const Domain *domain = &sim->gas.domain;
    const flue_view view = field_view(sim, field);
    const size_t width = (size_t)view.count[0];
    const RowRange rows = own_rows(domain, &view);
    for (int row = rows.first; row < rows.end; row++) {
        const ptrdiff_t start = view_row_start(&view, row);
        const float *given = packed_at(packed, view.first[0], view.first[1] + row % view.count[1],
                                       view.first[2] + row / view.count[1]);
        for (int other = 0; other < FIELD_COUNT; other++) {
            if (follows(domain, other, field)) {
                rescale_row(field_array(domain, other) + start, view.data + start, given, width);
            }
        }
        memcpy(field_array(domain, field) + start, given, width * sizeof(float));
    }
}

typedef struct Written {
    flue_sim *sim;
    int field;
} Written;

static void apply_boundaries(void *context) {
    const Written *written = context;
    Domain *domain = &written->sim->gas.domain;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field == written->field || follows(domain, field, written->field)) {
            fill_ghosts(domain, field, field_nodes(domain, field));
        }
    }
    if (field_table[written->field].is_zero_in_solids && has_solids(domain)) {
        solids_rebuild(domain, &written->sim->objects, grid_window(&domain->grid));
    }
    if (field_table[written->field].is_carried) {
        survey_gas(domain, &written->sim->settings, grid_box(&domain->grid));
    }
}

/* Each rank checks its slab, and all report the first wrong value of the whole. */
static flue_status check_own_values(flue_sim *sim, int field, const float *values, size_t count) {
    const Grid *grid = &sim->gas.domain.grid;
    if (is_cut_into_slabs(grid) && values) {
        const flue_view view = field_view(sim, field);
        const RowRange rows = rows_of_slab(grid, &view);
        values += (size_t)rows.first * (size_t)view.count[0];
        count = (size_t)(rows.end - rows.first) * (size_t)view.count[0];
    }
    const double high = (double)field_table[field].limit;
    const double low = field_table[field].is_signed ? -high : 0;
    struct {
        flue_status status;
        flue_error error;
    } own = {0}, first = {0};
    own.status = check_numbers("each value", values, count, low, high, &own.error);
    ranks_begin_turn(grid->slabs.ranks, &first, sizeof first);
    if (first.status == FLUE_OK) {
        first = own;
    }
    ranks_end_turn(grid->slabs.ranks, &first, sizeof first);
    if (first.status != FLUE_OK) {
        sim->error = first.error;
    }
    return first.status;
}

static flue_status make_room_for(flue_sim *sim, int field, const Packed *packed) {
    TRY(sim_follows(sim) ? hold_in_window(sim, nodes_to_hold(sim, field, packed)) : FLUE_OK);
    TRY(sim_reserve(sim, FIELD_BIT(field)));
    return wake_air(sim);
}

flue_status flue_set_field(flue_sim *sim, int32_t field, const float *values, size_t count) {
    Written written = {.sim = sim};
    TRY(find_field(sim, field, &written.field));
    const FieldInfo *info = &field_table[written.field];
    if (info->access != ACCESS_WRITE || !field_exists(written.field, sim_dim(sim))) {
        return REFUSE(&sim->error, "field %d cannot be written", field);
    }
    if (domain_of(sim, field) != &sim->gas.domain) {
        return REFUSE(&sim->error,
                      "a fine field cannot be written: write the coarse one, which sets both");
    }
    TRY(check_field_suits_waves(sim, written.field));
    const Domain *domain = &sim->gas.domain;
    const Packed packed = {.values = values,
                           .nodes = nodes_of_cells(written.field, lattice_box(&domain->lattice))};
    const size_t wanted = (size_t)box_volume(packed.nodes);
    if (count != wanted) {
        return REFUSE(&sim->error, "the field has %zu values, not %zu", wanted, count);
    }
    TRY(check_own_values(sim, written.field, values, count));
    const Box touched = sim->touched;
    const flue_status status = make_room_for(sim, written.field, &packed);
    if (status != FLUE_OK) {
        sim->touched = touched; /* or the next window would hold values that were never written */
        return status;
    }

    if (written.field == FIELD_BED) {
        prepare_for_new_bed(sim);
    }
    write_rows(sim, written.field, &packed);
    if (written.field == FIELD_BED || written.field == FIELD_HEIGHT) {
        settle_waves_on_bed(sim);
    }
    runtime_run(&sim->runtime, sim_cell_count(sim), apply_boundaries, &written);
    const FieldSet colors = written.field == FIELD_DENSITY ? FIELD_BITS(FIELD_COLOR, 3) : 0;
    detail_resample(sim->detail, FIELD_BIT(written.field) | colors);
    sim->gas.needs_projection |= info->sides == SIDES_VELOCITY;
    return FLUE_OK;
}
