/* A domain is a grid with its place, its fields, its boundary and its solids. Stages work on one.
 *
 * Its grid is a window on a lattice: the whole box of cells that a flue_grid describes. Arrays and
 * stages count cells from the window's corner. Shapes, noise and the red-black colouring count them
 * from the lattice's, so that what a cell gets from those does not depend on the window.
 *
 * If the runtime has ranks, the window is the whole lattice, and its grid is cut into slabs. */
#ifndef ENGINE_DOMAIN_DOMAIN_H
#define ENGINE_DOMAIN_DOMAIN_H

#include "engine/core/box_tree.h"
#include "engine/core/runtime.h"
#include "engine/domain/boundary.h"
#include "engine/domain/solid_rows.h"

typedef struct Domain {
    Runtime *runtime;
    flue_grid lattice;
    Grid grid;       /* the window, with its offset */
    float cell_size; /* m */
    Boundary boundary;
    State state;     /* the fields, by FIELD_, and the scratch arrays */
    float max_speed; /* m/s, of the largest velocity component */

    /* The same for each component. A projection finds them, and a checkpoint does not hold them. */
    float component_speed[3];
    bool knows_component_speeds;

    float outside_velocity[3]; /* m/s, of the air in the rest of the lattice */

    float *row_distance; /* cells from each row to the nearest solid; NULL without solids */
    SolidRows solid_rows;
    int solid_halo;          /* slices beyond a rank's slab in which it has the solids */
    BoxList solids_changed;  /* since the projection last caught up with them */
    uint64_t solids_version; /* counts their changes */
    BoxTree obstacle_tree; /* their bounding boxes in the lattice, with their places in the list */

    /* Obstacles have come or gone since the solids were built, and these cells must be redone. */
    atomic_bool solids_are_stale;
    atomic_bool is_catching_up; /* a call that only reads is redoing them, and others must wait */
    BoxList stale_cells;

    float *row_sums; /* for any stage that reads them before the next is added */
} Domain;

/* All cells of a lattice. */
Box lattice_box(const flue_grid *lattice);

/* Makes a zeroed domain own the cells of the lattice that are in `window`, with no fields yet.
 * Those of its sides that are not the lattice's are open. It must be freed even if this fails. */
flue_status domain_create(Domain *domain, Runtime *runtime, const flue_grid *lattice, Box window);
void domain_free(Domain *domain);

/* The velocity of the air that enters through open sides, in m/s. It starts at zero. */
void domain_set_wind(Domain *domain, const float wind[3]);

/* Adds the fields that it lacks, with all that they imply, at their initial values. Makes room for
 * `scratch_count` scratch arrays. It is called between runs. */
flue_status domain_reserve(Domain *domain, FieldSet fields, int scratch_count);

/* Adds the kernel of this name to the chain. The Stage's other members follow, by name. */
#define RUN(domain, kernel, args, ...) \
    RUN_KERNEL((domain)->runtime, kernel, args, ON_DOMAIN(domain), __VA_ARGS__)

/* The same for a kernel in plain C, which is not in the table. */
#define RUN_FUNCTION(domain, function, label, args, ...) \
    CHAIN_ADD(&(domain)->runtime->chain, function, label, args, ON_DOMAIN(domain), __VA_ARGS__)

#define ON_DOMAIN(domain) \
    .grid = &(domain)->grid, .state = &(domain)->state, .row_distance = (domain)->row_distance

/* Runs all stages that are waiting. */
static inline void domain_finish(const Domain *domain) {
    chain_finish(&domain->runtime->chain);
}

/* Charges the stages added from now on to a FLUE_STAGE_. */
static inline void domain_charge_to(const Domain *domain, int stage) {
    domain->runtime->chain.timer = stage;
}

/* ---- Geometry ------------------------------------------------------------------------------- */

/* In m^3, or in m^2 in 2D. */
static inline double cell_volume(const Domain *domain) {
    const double h = (double)domain->cell_size;
    return domain->grid.dim == 3 ? h * h * h : h * h;
}

/* The window's cells that lie in a box of the lattice, counted from the window's corner. */
static inline Box cells_in(const Domain *domain, Box in_lattice) {
    return box_intersection(grid_from_lattice(&domain->grid, in_lattice), grid_box(&domain->grid));
}

/* Whether the lattice goes on beyond this side of the window. */
static inline bool is_cut_side(const Domain *domain, int side) {
    const Grid *grid = &domain->grid;
    const int axis = side / 2;
    return side % 2 ? grid->offset[axis] + grid->cells[axis] < domain->lattice.cells[axis]
                    : grid->offset[axis] > 0;
}

/* Whether a point, in metres, lies beyond such a side. */
static inline bool is_beyond_window(const Domain *domain, const float point[3]) {
    const Grid *grid = &domain->grid;
    bool is_beyond = false;
    for (int axis = 0; axis < grid->dim && domain->lattice.follow; axis++) {
        const float cell = point[axis] / domain->cell_size - (float)grid->offset[axis];
        is_beyond |= cell < 0 && is_cut_side(domain, 2 * axis);
        is_beyond |= cell > (float)grid->cells[axis] && is_cut_side(domain, 2 * axis + 1);
    }
    return is_beyond;
}

/* The largest velocity component inside the domain or at its sides, in m/s. */
static inline float top_speed(const Domain *domain) {
    const float at_sides = domain->boundary.max_speed;
    return domain->max_speed > at_sides ? domain->max_speed : at_sides;
}

/* The cells that the top speed crosses in dt. */
static inline float courant_number(const Domain *domain, float dt) {
    return top_speed(domain) * dt / domain->cell_size;
}

/* Noise with features of `size` metres that change `rate` times a second, as it is at `time`. */
Noise noise_at_time(const Domain *domain, float size, float rate, int32_t seed, double time);

/* ---- Fields --------------------------------------------------------------------------------- */

static inline FieldSet present_fields(const Domain *domain) {
    return domain->state.reserved;
}

static inline bool has_field(const Domain *domain, int field) {
    return present_fields(domain) & FIELD_BIT(field);
}

static inline bool has_solids(const Domain *domain) {
    return has_field(domain, FIELD_SOLID_DISTANCE);
}

/* Cell (0, 0, 0) of a field, or NULL if the domain does not have it. */
static inline float *field_array(const Domain *domain, int field) {
    return state_array(&domain->state, field);
}

/* What a field is in the air beyond the window. */
static inline float value_outside(const Domain *domain, int field) {
    const bool is_velocity = field >= FIELD_VELOCITY && field <= FIELD_VELOCITY_Z;
    return is_velocity ? domain->outside_velocity[field - FIELD_VELOCITY]
                       : field_table[field].initial_value;
}

/* The nodes of a field that the step computes. */
static inline Box field_nodes(const Domain *domain, int field) {
    return domain->boundary.nodes[field_table[field].stagger];
}

/* A field as a stage's output, with the ghosts that its boundary conditions give it. */
static inline Output field_output(const Domain *domain, int field) {
    return (Output){.values = field_array(domain, field), .halo = &domain->boundary.ghosts[field]};
}

/* All NULL while there are none. Reserving rows for the solids may move them. */
Solids domain_solids(const Domain *domain);

/* ---- Common stages -------------------------------------------------------------------------- */

/* Fills the ghosts that come from a box of a field. */
void fill_ghosts(const Domain *domain, int field, Box box);

/* These two fill no ghosts. */
void fill_array(const Domain *domain, float *array, float value, Box box);
void copy_array(const Domain *domain, float *to, const float *from, Box box);

/* The sum of a field over the cells. It finishes the chain, and leaves each row's in row_sums. */
double sum_field(const Domain *domain, int field);

/* The same for its largest value, or 0. */
float largest_in_field(const Domain *domain, int field);

#endif
