/* Gathers what a 3D picture reads on the first rank: the rows of cells near gas that shows, the
 * velocity if there is motion to draw, and the distance to solids if there are painted walls.
 *
 * If that could exceed a budget, the fields are averaged down by a whole factor. The factor allows
 * for gas that fills the grid, so that a film does not lose its sharpness as the smoke spreads. */
#include "tools/lib/render/reduction.h"
#include "tools/lib/render/remote.h"
#include "tools/lib/render/solids_3d.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/system/memory.h"

#include <stdio.h>

/* The budgets are these parts of the first rank's share of the simulation. The larger is about what
 * its scratch arrays give up meanwhile. */
enum { SHARE_PER_GATHERED = 2, SHARE_PER_VOXELS = 8 };
enum { MIN_VOXEL_BUDGET = 24 << 20 }; /* bytes; with less, most voxels would be lit several times */

/* Bytes that may be gathered however small that share is. It is enough for a fire of 256^3 cells.
 */
enum { MIN_GATHER_BUDGET = 384 << 20 };

enum { LIGHT_BYTES_PER_CELL = 4 }; /* of the sun, the sky and the light grid together */

/* The furthest apart that two cells can be, along an axis, and be read in the same brick. */
enum { BRICK_REACH = BRICK_SIZE + 2 };

enum { PLANES_PER_BATCH = 4 };

/* What is gathered of one grid. */
typedef struct GridPlan {
    GridFields fields;
    int factor;
    Window window; /* all cells of the result */
} GridPlan;

typedef struct Plan {
    GridPlan fine, coarse;
} Plan;

static void set_factor(GridPlan *grid, const int cells[3], int factor) {
    grid->factor = factor;
    for (int axis = 0; axis < 3; axis++) {
        grid->window.cells[axis] = (cells[axis] + factor - 1) / factor;
    }
}

static double cell_count(const Window *window) {
    return (double)window->cells[0] * window->cells[1] * window->cells[2];
}

/* With the arrays that the renderer makes from them. */
static double most_bytes(const Frame *frame, const Plan *plan) {
    const size_t floats = window_floats(frame, plan->fine.fields, &plan->fine.window) +
                          window_floats(frame, plan->coarse.fields, &plan->coarse.window);
    const double per_coarse_cell = plan->coarse.fields.flags & VELOCITY_FLAGS ? sizeof(Vec3) : 0;
    return (double)(floats * sizeof(float)) +
           LIGHT_BYTES_PER_CELL * cell_count(&plan->fine.window) +
           per_coarse_cell * cell_count(&plan->coarse.window);
}

/* A coarse cell must stay a whole number of fine ones. A velocity of half the resolution hardly
 * shows, so that is tried before the gas is made any coarser. */
static void choose_factors(const Frame *frame, double budget, Plan *plan) {
    for (int fine = 1;; fine++) {
        int coarse = 1;
        while (coarse * frame->gas.factor % fine != 0) {
            coarse++;
        }
        set_factor(&plan->fine, frame->gas.cells, fine);
        set_factor(&plan->coarse, frame->info.cells, coarse);
        if (most_bytes(frame, plan) > budget && plan->coarse.fields.flags) {
            set_factor(&plan->coarse, frame->info.cells, 2 * coarse);
        }
        if (most_bytes(frame, plan) <= budget || cell_count(&plan->fine.window) == 1) {
            return;
        }
    }
}

static Span own_planes(const Frame *frame, int32_t field, int rank) {
    const Slab slab = cluster->slab_of(frame->sim, field, rank);
    return (Span){.first = slab.low, .end = slab.high};
}

/* All ranks get the same plan. */
static bool make_plan(Frame *frame, Plan *plan) {
    GridFields fine = {.is_fine = true, .flags = GAS_FLAGS}, coarse = {0};
    if (frame->look.fuel_opacity == 0) {
        fine.flags &= ~FIELD_FLAG(FLUE_FIELD_FUEL);
    }
    if (needs_gas_motion(frame)) {
        coarse.flags |= VELOCITY_FLAGS;
    }
    bool has_walls = false;
    CHECK(find_painted_walls(frame, own_planes(frame, FLUE_FIELD_DENSITY, cluster->rank),
                             &has_walls));
    if (cluster->any(has_walls)) {
        coarse.flags |= FIELD_FLAG(FLUE_FIELD_DISTANCE);
    }
    *plan = (Plan){.fine.fields = existing_fields(frame, fine),
                   .coarse.fields = existing_fields(frame, coarse)};
    uint64_t budget = frame->renderer->gather_budget;
    if (budget == 0) {
        budget = MAX(frame->info.bytes / SHARE_PER_GATHERED, MIN_GATHER_BUDGET);
    }
    cluster->broadcast(&budget, sizeof budget);
    choose_factors(frame, (double)budget, plan);
    return true;
}

static void note_reduction(Renderer *renderer, const Plan *plan) {
    const bool is_gas_reduced = plan->fine.factor > 1;
    const GridPlan *grid = is_gas_reduced ? &plan->fine : &plan->coarse;
    if (grid->factor > 1 && !renderer->has_noted_reduction) {
        const int *cells = grid->window.cells;
        fprintf(stderr,
                "note: so that one rank can hold it, pictures draw the %s averaged down by %d, to "
                "%d x %d x %d cells\n",
                is_gas_reduced                        ? "gas"
                : grid->fields.flags & VELOCITY_FLAGS ? "gas's motion"
                                                      : "painted walls",
                grid->factor, cells[0], cells[1], cells[2]);
        renderer->has_noted_reduction = true;
    }
}

/* ---- The rows that are read ---- */

typedef struct Marking {
    Volume volume;
    int first_plane;
    uint8_t *is_occupied; /* for each row of the fine grid */
} Marking;

static void mark_rows(const Frame *frame, const void *context, int first, int end, rgba *scratch) {
    const Marking *marking = context;
    const size_t width = (size_t)frame->gas.cells[0], height = (size_t)frame->gas.cells[1];
    uint8_t *cells = (uint8_t *)scratch;
    for (int z = marking->first_plane + first; z < marking->first_plane + end; z++) {
        mark_occupied_cells(frame, &marking->volume, z, cells);
        for (size_t y = 0; y < height; y++) {
            marking->is_occupied[y + (size_t)z * height] = memchr(cells + y * width, 1, width) != 0;
        }
    }
}

/* Only the first rank gets the marks of all rows. */
static bool find_occupied_rows(Frame *frame, uint8_t *is_occupied) {
    const int32_t field = FLUE_FIELD_FINE + FLUE_FIELD_DENSITY;
    const size_t height = (size_t)frame->gas.cells[1];
    const Span own = own_planes(frame, field, cluster->rank);
    const Marking marking = {
        .volume = empty_volume(frame), .first_plane = own.first, .is_occupied = is_occupied};
    const size_t scratch = (size_t)frame->gas.cells[0] * height / sizeof(rgba) + 1;
    CHECK(
        parallel_rows(frame, own.end - own.first, PLANES_PER_BATCH, scratch, mark_rows, &marking));
    for (int owner = 1; owner < cluster->count; owner++) {
        const Span planes = own_planes(frame, field, owner);
        uint8_t *marks = is_occupied + (size_t)planes.first * height;
        const size_t count = (size_t)(planes.end - planes.first) * height;
        if (count > 0 && is_first_rank()) {
            cluster->receive(owner, marks, count);
        } else if (count > 0 && owner == cluster->rank) {
            cluster->send(0, marks, count);
        }
    }
    return true;
}

static void want_rows_round(const int cells[3], int y, int z, uint8_t *is_wanted) {
    const int low = MAX(y - BRICK_REACH, 0), high = MIN(y + BRICK_REACH + 1, cells[1]);
    for (int near = MAX(z - BRICK_REACH, 0); near < MIN(z + BRICK_REACH + 1, cells[2]); near++) {
        memset(is_wanted + low + (ptrdiff_t)near * cells[1], 1, (size_t)(high - low));
    }
}

/* Gives all ranks a mark for each row of the result that an occupied brick can read. */
static bool find_wanted_rows(Frame *frame, const GridPlan *grid, const uint8_t **result) {
    const int *cells = frame->gas.cells, *reduced = grid->window.cells;
    const size_t rows = (size_t)cells[1] * (size_t)cells[2];
    const size_t reduced_rows = (size_t)reduced[1] * (size_t)reduced[2];
    Buffer *buffer = &frame->renderer->buffers[BUFFER_REMOTE_CELLS];
    CHECK(buffer_reserve(buffer, rows + reduced_rows, frame->problem));
    uint8_t *is_occupied = buffer->data, *is_wanted = is_occupied + rows;
    CHECK(find_occupied_rows(frame, is_occupied));
    memset(is_wanted, 0, reduced_rows);
    for (int z = 0; z < cells[2] && is_first_rank(); z++) {
        for (int y = 0; y < cells[1]; y++) {
            if (is_occupied[y + (ptrdiff_t)z * cells[1]]) {
                want_rows_round(reduced, y / grid->factor, z / grid->factor, is_wanted);
            }
        }
    }
    cluster->broadcast(is_wanted, reduced_rows);
    *result = is_wanted;
    return true;
}

/* ---- The copies ---- */

static bool map_copy(SparseCopy *copy, size_t bytes, Problem *problem) {
    if (bytes == 0) {
        return true;
    }
    void *values = map_zeros(bytes);
    CHECK(values || FAIL(problem, "out of memory for the picture"));
    *copy = (SparseCopy){.values = values, .bytes = bytes};
    return true;
}

static void unmap_copy(SparseCopy *copy) {
    if (copy->values) {
        unmap_zeros(copy->values, copy->bytes);
    }
}

void free_gathered_volume(GatheredVolume *volume) {
    unmap_copy(&volume->fine);
    unmap_copy(&volume->coarse);
}

static bool gather_grid(Frame *frame, const GridPlan *grid, const uint8_t *is_wanted,
                        SparseCopy *copy) {
    const GridFields fields = grid->fields;
    Reduction reduction = {.factor = grid->factor, .is_wanted = is_wanted};
    memcpy(reduction.cells, grid->window.cells, sizeof reduction.cells);
    if (is_first_rank()) {
        const size_t bytes = window_floats(frame, fields, &grid->window) * sizeof(float);
        CHECK(map_copy(copy, bytes, frame->problem));
        show_window(frame, fields, &grid->window, copy->values);
        const flue_view *view = fields.is_fine ? frame->gas.fields : frame->fields;
        memcpy(reduction.stride, view->stride, sizeof reduction.stride);
    }
    FOR_FIELDS (field, fields) {
        reduction.field = library_field(fields, field);
        if (is_first_rank()) {
            reduction.result = window_values(frame, fields, field, copy->values);
        }
        CHECK(gather_reduced(frame, &reduction));
    }
    return true;
}

/* The camera stays as it was, so the picture is framed for the true grid. */
static void describe_reduced_grids(Frame *frame, const Plan *plan) {
    FineGas *gas = &frame->gas;
    memcpy(gas->box, gas->cells, sizeof gas->box);
    memcpy(frame->info.box, frame->info.cells, sizeof frame->info.box);
    gas->cell_size *= (float)plan->fine.factor;
    frame->info.cell_size *= (float)plan->coarse.factor;
    gas->factor = gas->factor * plan->coarse.factor / plan->fine.factor;
}

bool gather_volume(Frame *frame, GatheredVolume *volume) {
    Plan plan;
    const uint8_t *is_wanted = NULL;
    CHECK(make_plan(frame, &plan));
    CHECK(find_wanted_rows(frame, &plan.fine, &is_wanted));
    CHECK(gather_grid(frame, &plan.fine, is_wanted, &volume->fine));
    CHECK(gather_grid(frame, &plan.coarse, NULL, &volume->coarse));
    if (is_first_rank()) {
        describe_reduced_grids(frame, &plan);
        note_reduction(frame->renderer, &plan);
        frame->renderer->voxel_budget =
            (size_t)CLAMP(frame->info.bytes / SHARE_PER_VOXELS, MIN_VOXEL_BUDGET, VOXEL_BUDGET);
    }
    return true;
}
