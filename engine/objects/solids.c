/* A rebuild finds the distance to the solids, then the rows that are near them, and then the cut
 * cells in those rows. Each of these looks only at the boxes where something has changed. */
#include "engine/objects/solids.h"

#include "engine/core/numbers.h"
#include "engine/core/system.h"
#include "engine/domain/solid_halo.h"
#include "engine/objects/cut_cells.h"
#include "engine/objects/nearby.h"
#include "engine/objects/solid_bounds.h"
#include "engine/objects/swept_cells.h"

#include <math.h>

typedef struct RowArgs {
    const Domain *domain;
} RowArgs;

/* It keeps several minima going at once, which the compiler makes vectors of. */
static float least_distance(const float *distance, int count) {
    enum { AT_ONCE = 8 };
    float least[AT_ONCE];
    for (int k = 0; k < AT_ONCE; k++) {
        least[k] = SOLID_BAND;
    }
    int x = 0;
    for (; x + AT_ONCE <= count; x += AT_ONCE) {
#pragma GCC unroll 1
        for (int k = 0; k < AT_ONCE; k++) {
            least[k] = MIN(least[k], distance[x + k]);
        }
    }
    for (; x < count; x++) {
        least[0] = MIN(least[0], distance[x]);
    }
    for (int k = 1; k < AT_ONCE; k++) {
        least[0] = MIN(least[0], least[k]);
    }
    return least[0];
}

/* The distance does not see across a periodic side, so rows there are always cut. */
static void find_row_distances(const void *context, const Span *span) {
    const Domain *domain = ((const RowArgs *)context)->domain;
    const Grid *grid = &domain->grid;
    const float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    for (int y = span->y; y < span->y + span->rows; y++) {
        const int row = grid_row(grid, y, span->z);
        const float least =
            least_distance(distance + grid_index(grid, 0, y, span->z), grid->cells[0]);
        const bool wraps = is_at_periodic_side(grid, (int[3]){0, y, span->z}, 1);
        domain->row_distance[row] = wraps ? MIN(least, 0) : least;
        domain->solid_rows.is_near[row] = least < CUT_DISTANCE;
    }
}

/* A row wants a slot if its nodes depend on the cells of a near row. */
static void find_wanted_rows(const void *context, const Span *span) {
    const Domain *domain = ((const RowArgs *)context)->domain;
    const Grid *grid = &domain->grid;
    const SolidRows *rows = &domain->solid_rows;
    unsigned recent = 0; /* a bit for each of the latest values of y at which some row is near */
    for (int y = span->y - CELLS_BELOW_NODE; y < span->y + span->rows + CELLS_ABOVE_NODE; y++) {
        const int source_y = source_node(grid, CENTERS, 1, y);
        recent <<= 1;
        for (int z = span->z - CELLS_BELOW_NODE; z <= span->z + CELLS_ABOVE_NODE; z++) {
            recent |= rows->is_near[grid_row(grid, source_y, source_node(grid, CENTERS, 2, z))];
        }
        recent &= (1u << (CELLS_BELOW_NODE + 1 + CELLS_ABOVE_NODE)) - 1;
        if (y - CELLS_ABOVE_NODE >= span->y) {
            rows->wants_slot[grid_row(grid, y - CELLS_ABOVE_NODE, span->z)] = recent != 0;
        }
    }
}

typedef struct ZeroArgs {
    float *values;
    const float *distance;
} ZeroArgs;

static void zero_solid_cells(const void *context, const Span *span) {
    const ZeroArgs *args = context;
    for (int row = 0; row < span->rows && span->cut; row++) {
        float *values = args->values + span->start + row * span->stride[1];
        const float *distance = args->distance + span->start + row * span->stride[1];
        for (int x = 0; x < span->width; x++) {
            const float value = values[x];
            values[x] = distance[x] > 0 ? value : 0;
        }
    }
}

static void zero_fields_in_solids(const Domain *domain, Box box) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].is_zero_in_solids && has_field(domain, field)) {
            const ZeroArgs args = {.values = field_array(domain, field),
                                   .distance = field_array(domain, FIELD_SOLID_DISTANCE)};
            RUN_FUNCTION(domain, zero_solid_cells, "empty solids", args, .box = box,
                         .cut_distance = CUT_DISTANCE, .out = {field_output(domain, field)});
        }
    }
}

/* Lowers the distances in a box of cells to those from an obstacle. */
static void carve_obstacle(const Domain *domain, const Object *obstacle, Box box) {
    const CarveArgs args = {.shape = obstacle->placed,
                            .distance = field_array(domain, FIELD_SOLID_DISTANCE)};
    RUN(domain, carve, args, .box = box_intersection(box, cells_in(domain, obstacle->band)));
}

static void find_distances(const Domain *domain, const Objects *objects, Box box) {
    float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    if (has_field(domain, FIELD_PAINTED_DISTANCE)) {
        const BlendArgs copy = {.out = distance,
                                .a = field_array(domain, FIELD_PAINTED_DISTANCE),
                                .a_weight = 1,
                                .low = -INFINITY,
                                .high = SOLID_BAND};
        RUN(domain, blend, copy, .box = box);
    } else {
        fill_array(domain, distance, SOLID_BAND, box);
    }
    const Box in_lattice = box_shifted(box, domain->grid.offset, 1);
    Nearby nearby =
        obstacles_in(domain, objects, box_grown(in_lattice, domain->grid.dim, (int)SOLID_BAND));
    FOR_NEARBY (obstacle, &nearby) {
        carve_obstacle(domain, obstacle, box);
    }
    fill_ghosts(domain, FIELD_SOLID_DISTANCE, box);
}

/* Finds which rows want a slot, round cells whose distances are new. Returns the nodes that may
 * depend on those cells. */
static BoxList survey_rows(const Domain *domain, const BoxList *cells) {
    const RowArgs args = {.domain = domain};
    BoxList nodes = {0};
    FOR_BOXES (box, cells) {
        box_list_add(&nodes, nodes_around(&domain->grid, *box));
    }
    domain_finish(domain);
    FOR_BOXES (box, &nodes) {
        RUN_FUNCTION(domain, find_row_distances, "solid rows", args, .box = *box);
    }
    gather_solid_entries(domain, &nodes, domain->row_distance, sizeof(float));
    gather_solid_entries(domain, &nodes, domain->solid_rows.is_near, sizeof(bool));
    FOR_BOXES (box, &nodes) {
        RUN_FUNCTION(domain, find_wanted_rows, "solid rows", args, .box = *box,
                     .reach = CELLS_BELOW_NODE);
    }
    domain_finish(domain);
    gather_solid_entries(domain, &nodes, domain->solid_rows.wants_slot, sizeof(bool));
    fetch_solid_distances(domain, &nodes);
    return nodes;
}

/* The same, but it first redoes the distances. */
static BoxList survey(const Domain *domain, const Objects *objects, const BoxList *cells) {
    ensure_same_lattice(objects, domain->cell_size);
    FOR_BOXES (box, cells) {
        find_distances(domain, objects, *box);
    }
    return survey_rows(domain, cells);
}

/* The part of a box that can change: the rows that have a slot or want one. */
static Box changing_rows(const Domain *domain, Box box) {
    const SolidRows *rows = &domain->solid_rows;
    Box changing = {.low = {box.low[0], box.high[1], box.high[2]}, .high = {box.high[0]}};
    for (int z = box.low[2]; z < box.high[2]; z++) {
        for (int y = box.low[1]; y < box.high[1]; y++) {
            if (rows->wants_slot[grid_row(&domain->grid, y, z)] || row_owns_slot(rows, y, z)) {
                changing.low[1] = MIN(changing.low[1], y);
                changing.low[2] = MIN(changing.low[2], z);
                changing.high[1] = MAX(changing.high[1], y + 1);
                changing.high[2] = z + 1;
            }
        }
    }
    return changing;
}

static void rebuild_cells(Domain *domain, const Objects *objects, const BoxList *cells) {
    domain->solids_version++;
    const BoxList nodes = survey(domain, objects, cells);
    BoxList changing = {0};
    FOR_BOXES (box, &nodes) {
        box_list_add(&changing, changing_rows(domain, *box));
    }
    solid_rows_assign(&domain->solid_rows, &domain->grid, &changing);
    find_cut_cells(domain, objects, &changing);
    FOR_BOXES (box, &changing) {
        box_list_add(&domain->solids_changed, *box);
    }
}

void solids_invalidate(Domain *domain, Box changed) {
    domain->solids_are_stale = true;
    box_list_add(&domain->stale_cells, cells_in(domain, changed));
}

typedef struct Insertion {
    Domain *domain;
    const Object *obstacle;
    Box cells;
} Insertion;

/* Obstacles that have gone may still be in the distances, but their cells are empty already. */
static void run_insertion(void *context) {
    const Insertion *insertion = context;
    Domain *domain = insertion->domain;
    carve_obstacle(domain, insertion->obstacle, insertion->cells);
    const BoxList nodes = survey_rows(domain, &(BoxList){.count = 1, .box = {insertion->cells}});
    solid_rows_assign(&domain->solid_rows, &domain->grid, &nodes);
    zero_fields_in_solids(domain, insertion->cells);
}

void solids_insert(Domain *domain, const Object *obstacle) {
    Insertion insertion = {.domain = domain,
                           .obstacle = obstacle,
                           .cells = cells_near_shape(domain, &obstacle->placed)};
    if (!box_is_empty(insertion.cells)) {
        runtime_run(domain->runtime, box_volume(insertion.cells), run_insertion, &insertion);
    }
    solids_invalidate(domain, obstacle->band);
}

void solids_catch_up(Domain *domain, const Objects *objects) {
    if (!domain->solids_are_stale) {
        return;
    }
    domain->solids_are_stale = false;
    domain_charge_to(domain, FLUE_STAGE_SOLIDS);
    index_obstacles(domain, objects);
    rebuild_cells(domain, objects, &domain->stale_cells);
    domain->stale_cells.count = 0;
}

/* For obstacles that are indexed. */
static void rebuild_box(Domain *domain, const Objects *objects, Box changed) {
    BoxList cells = {0};
    box_list_add(&cells, cells_in(domain, changed));
    rebuild_cells(domain, objects, &cells);
    zero_fields_in_solids(domain, cells_in(domain, changed));
    domain_finish(domain);
}

void solids_rebuild(Domain *domain, const Objects *objects, Box changed) {
    solids_invalidate(domain, changed);
    solids_catch_up(domain, objects);
    zero_fields_in_solids(domain, cells_in(domain, changed));
    domain_finish(domain);
}

typedef struct Rebuild {
    Domain *domain;
    const Objects *objects;
    Box changed;
} Rebuild;

static void run_rebuild(void *context) {
    const Rebuild *rebuild = context;
    solids_rebuild(rebuild->domain, rebuild->objects, rebuild->changed);
}

void solids_rebuild_now(Domain *domain, const Objects *objects, Box changed) {
    Rebuild rebuild = {.domain = domain, .objects = objects, .changed = changed};
    runtime_run(domain->runtime, box_volume(cells_in(domain, changed)), run_rebuild, &rebuild);
}

static void run_catch_up(void *context) {
    const Rebuild *rebuild = context;
    solids_catch_up(rebuild->domain, rebuild->objects);
}

void solids_catch_up_now(Domain *domain, const Objects *objects) {
    if (!domain->solids_are_stale) {
        return;
    }
    double cells = 0;
    FOR_BOXES (box, &domain->stale_cells) {
        cells += box_volume(*box);
    }
    runtime_run(domain->runtime, cells, run_catch_up,
                &(Rebuild){.domain = domain, .objects = objects});
}

/* The first reader rebuilds, and the others wait for it. They may be the threads of the host's
 * pool, so it asks that pool for no help. The stale flag falls as a rebuild begins, so it is read
 * first. */
void solids_catch_up_for_reading(Domain *domain, const Objects *objects) {
    if (!domain->solids_are_stale && !domain->is_catching_up) {
        return;
    }
    while (atomic_exchange(&domain->is_catching_up, true)) {
        system_yield();
    }
    if (domain->solids_are_stale) {
        runtime_run(domain->runtime, 0, run_catch_up,
                    &(Rebuild){.domain = domain, .objects = objects});
    }
    domain->is_catching_up = false;
}

static void run_survey(void *context) {
    const Rebuild *rebuild = context;
    survey(rebuild->domain, rebuild->objects, &(BoxList){.count = 1, .box = {rebuild->changed}});
}

int solids_count_new_rows(Domain *domain, const Objects *objects) {
    const Grid *grid = &domain->grid;
    Rebuild whole = {.domain = domain, .objects = objects, .changed = grid_box(grid)};
    index_obstacles(domain, objects);
    runtime_run(domain->runtime, box_volume(whole.changed), run_survey, &whole);
    int wanted = 0;
    for (int row = 0; row < grid->row_count; row++) {
        wanted += domain->solid_rows.wants_slot[row];
    }
    return wanted - domain->solid_rows.used;
}

bool solids_will_change(const Domain *domain, const Objects *objects) {
    FOR_OBJECTS (object, objects) {
        if (!box_is_empty(cells_in(domain, object->changed))) {
            return true;
        }
    }
    return false;
}

void move_solids(Domain *domain, const Objects *objects) {
    domain_charge_to(domain, FLUE_STAGE_SOLIDS);
    BoxList cells = {0};
    Box all_changed = {0};
    FOR_OBJECTS (object, objects) {
        box_list_add(&cells, cells_in(domain, object->changed));
        all_changed = box_union(all_changed, object->changed);
    }
    if (!box_is_empty(all_changed)) {
        index_obstacles(domain, objects);
    }
    FOR_OBJECTS (object, objects) {
        if (is_obstacle(object) && object->moved) {
            refill_swept_cells(domain, objects, object);
        }
    }
    ensure_same_lattice(objects, domain->cell_size);
    if (box_is_empty(cells_in(domain, all_changed))) {
        return;
    }
    rebuild_cells(domain, objects, &cells);
    zero_fields_in_solids(domain, cells_in(domain, all_changed));
    domain_finish(domain);
}

Shape wall_shape(const Shape *stroke, int dim) {
    /* Any thinner than a cell's diagonal, and the centres that it covers would not form a wall. */
    return shape_thickened(*stroke, dim, sqrtf((float)dim) / 2);
}

void paint_wall(Domain *domain, const Objects *objects, const Shape *shape, bool erases) {
    const int dim = domain->grid.dim;
    const CarveArgs args = {.shape = wall_shape(shape, dim),
                            .distance = field_array(domain, FIELD_PAINTED_DISTANCE),
                            .erase = erases};
    const Box band = shape_box(&args.shape, dim, SOLID_BAND);
    RUN(domain, carve, args, .box = cells_in(domain, band));
    rebuild_box(domain, objects, band);
}
