#include "engine/domain/domain.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/domain/solid_halo.h"

#include <math.h>

Box lattice_box(const flue_grid *lattice) {
    return (Box){.high = {lattice->cells[0], lattice->cells[1], MAX(lattice->cells[2], 1)}};
}

/* The lattice's sides, but open wherever the window stops short of one. A periodic axis stays so
 * only if the window spans it. */
static flue_grid window_sides(const flue_grid *lattice, Box window) {
    const Box whole = lattice_box(lattice);
    flue_grid sides = *lattice;
    for (int axis = 0; axis < 3; axis++) {
        const bool is_short[2] = {window.low[axis] > 0, window.high[axis] < whole.high[axis]};
        for (int up = 0; up < 2; up++) {
            const int side = 2 * axis + up;
            const bool is_periodic = lattice->boundary[side] == FLUE_BOUNDARY_PERIODIC;
            if (is_short[up] || (is_periodic && is_short[!up])) {
                sides.boundary[side] = FLUE_BOUNDARY_OPEN;
                sides.side_heated[side] = false;
            }
        }
    }
    return sides;
}

flue_status domain_create(Domain *domain, Runtime *runtime, const flue_grid *lattice, Box window) {
    const flue_grid sides = window_sides(lattice, window);
    bool periodic[3];
    for (int axis = 0; axis < 3; axis++) {
        const int low_side = 2 * axis;
        periodic[axis] = sides.boundary[low_side] == FLUE_BOUNDARY_PERIODIC;
    }
    domain->runtime = runtime;
    domain->lattice = *lattice;
    domain->state.is_in_pieces = lattice->follow;
    domain->grid = grid_make(lattice->cells[2] > 0 ? 3 : 2, window, periodic);
    domain->grid = grid_in_slabs(domain->grid, even_slabs(&domain->grid, runtime->ranks));
    domain->solid_halo = LEAST_SOLID_HALO;
    domain->cell_size = lattice->height / (float)lattice->cells[1];
    domain_set_wind(domain, (float[3]){0});
    return runtime_get_rows(runtime, &domain->grid, &domain->row_sums);
}

void domain_free(Domain *domain) {
    if (domain->runtime) {
        Memory *memory = &domain->runtime->memory;
        state_free(&domain->state, memory);
        solid_rows_free(&domain->solid_rows, memory);
        box_tree_free(&domain->obstacle_tree, memory);
        memory_release(memory, domain->row_distance);
        memory_release(memory, domain->row_sums);
    }
}

void domain_set_wind(Domain *domain, const float wind[3]) {
    const flue_grid sides = window_sides(&domain->lattice, grid_window(&domain->grid));
    boundary_init(&domain->boundary, &sides, &domain->grid, wind);
}

typedef struct NewFields {
    const Domain *domain;
    FieldSet fields;
} NewFields;

static void initialize_fields(void *context) {
    const NewFields *fresh = context;
    const Domain *domain = fresh->domain;
    for (int field = 0; field < FIELD_COUNT; field++) {
        const FieldInfo *info = &field_table[field];
        if (!(fresh->fields & FIELD_BIT(field)) || info->storage != STORAGE_VALUES) {
            continue;
        }
        float *values = field_array(domain, field);
        const Box nodes = field_nodes(domain, field);
        if (info->is_premultiplied) { /* the smoke so far is white */
            const BlendArgs args = {.out = values,
                                    .a = field_array(domain, FIELD_DENSITY),
                                    .a_weight = 1,
                                    .low = 0,
                                    .high = VALUE_LIMIT};
            RUN(domain, blend, args, .box = nodes);
        } else if (info->initial_value != 0) {
            fill_array(domain, values, info->initial_value, nodes);
        }
        fill_ghosts(domain, field, nodes);
    }
    if (fresh->fields & FIELD_BIT(FIELD_PAINTED_DISTANCE)) {
        fetch_solid_distances(domain, &(BoxList){.count = 1, .box = {grid_box(&domain->grid)}});
    }
}

flue_status domain_reserve(Domain *domain, FieldSet fields, int scratch_count) {
    Runtime *runtime = domain->runtime;
    NewFields fresh = {.domain = domain,
                       .fields =
                           complete_fields(fields, domain->grid.dim) & ~present_fields(domain)};
    float *row_distance = NULL;
    if (fresh.fields & FIELD_BIT(FIELD_SOLID_DISTANCE)) {
        TRY(runtime_get_rows(runtime, &domain->grid, &row_distance));
    }
    const flue_status status = state_reserve(&domain->state, fresh.fields, scratch_count,
                                             &domain->grid, &runtime->memory, &runtime->team);
    if (status != FLUE_OK) {
        memory_release(&runtime->memory, row_distance);
        return status;
    }
    if (row_distance) {
        domain->row_distance = row_distance;
        box_list_add(&domain->solids_changed, grid_face_box(&domain->grid));
    }
    if (fresh.fields) {
        runtime_run(runtime, box_volume(grid_box(&domain->grid)), initialize_fields, &fresh);
    }
    return FLUE_OK;
}

Noise noise_at_time(const Domain *domain, float size, float rate, int32_t seed, double time) {
    const double changes = time * (double)rate;
    const double epoch = floor(changes);
    /* The phase must stay below 1 when it is rounded to a float. The epoch wraps round at 2^32. */
    return (Noise){.frequency = MIN(domain->cell_size / size, 1.0f),
                   .phase = MIN((float)(changes - epoch), 0.999999f),
                   .epoch = (uint32_t)fmod(epoch, 0x1p32),
                   .seed = (uint32_t)mix_bits((uint64_t)seed + 1)};
}

Solids domain_solids(const Domain *domain) {
    if (!has_solids(domain)) {
        return (Solids){0};
    }
    ENSURE(!domain->solids_are_stale, "the solids are read before they have caught up");
    const SolidRows *rows = &domain->solid_rows;
    Solids solids = {.distance = field_array(domain, FIELD_SOLID_DISTANCE),
                     .links = rows->links,
                     .rows = {.start = rows->start, .plane = rows->plane}};
    for (int axis = 0; axis < 3; axis++) {
        solids.open[axis] = rows->open[axis];
        solids.velocity[axis] = rows->velocity[axis];
    }
    return solids;
}

void fill_ghosts(const Domain *domain, int field, Box box) {
    const Stage stage = {
        .name = "halo", ON_DOMAIN(domain), .box = box, .out = {field_output(domain, field)}};
    chain_add(&domain->runtime->chain, &stage, NULL, 0);
}

void fill_array(const Domain *domain, float *array, float value, Box box) {
    const FillArgs args = {.out = array, .value = value};
    RUN(domain, fill, args, .box = box);
}

void copy_array(const Domain *domain, float *to, const float *from, Box box) {
    const BlendArgs args = {
        .out = to, .a = from, .a_weight = 1, .low = -INFINITY, .high = INFINITY};
    RUN(domain, blend, args, .box = box);
}

double sum_field(const Domain *domain, int field) {
    const Box cells = grid_box(&domain->grid);
    const ReduceArgs args = {.a = field_array(domain, field), .row_sums = domain->row_sums};
    RUN(domain, sum, args, .box = cells);
    domain_finish(domain);
    return rows_sum(&domain->grid, cells, domain->row_sums);
}

float largest_in_field(const Domain *domain, int field) {
    const Box cells = grid_box(&domain->grid);
    const ReduceArgs args = {.a = field_array(domain, field), .row_sums = domain->row_sums};
    RUN(domain, largest, args, .box = cells,
        .side_output = row_results(&domain->grid, domain->row_sums));
    domain_finish(domain);
    return rows_largest(&domain->grid, cells, domain->row_sums);
}
