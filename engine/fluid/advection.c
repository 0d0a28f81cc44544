/* Advection, put together from straight traces.
 *
 * A Runge-Kutta trace is a straight one along the mean velocity of its path. That mean is a field,
 * found by advecting the velocity itself, so every stagger and every scalar shares the work:
 *
 *   euler  u(x)
 *   rk2    u(x - u dt / 2)
 *   rk4    (k1 + 2 k2 + 2 k3 + k4) / 6
 *
 * MacCormack's second trace runs downstream, along a mean of its own. */
#include "engine/fluid/advection.h"

#include <math.h>

/* The roles of the mean velocities, upstream and downstream. */
typedef struct Paths {
    int upstream, downstream;
    float dt;
} Paths;

static int carried_count(Roles roles) {
    return __builtin_popcountll(roles & ROLES(DENSITY, MAX_BATCH));
}

/* The mean velocities come after the scratch arrays that everything else uses. */
static int first_path_scratch(int dim, Roles roles, const flue_settings *settings) {
    const int fields = MAX(dim + 2, 2 * carried_count(roles));
    return settings->backtrace == FLUE_BACKTRACE_RK4 ? MAX(fields, 2 * dim) : fields;
}

int advection_scratch(int dim, Roles roles, const flue_settings *settings) {
    return first_path_scratch(dim, roles, settings) +
           (settings->backtrace == FLUE_BACKTRACE_EULER ? 0 : 2 * dim);
}

static float top_speed(const flue_sim *sim) {
    return MAX(sim->progress.fastest, sim->boundary.fastest);
}

/* Adds one of the three advection kernels, tracing along `velocity` for `dt`, which is negative
 * to go upstream. */
static void trace(flue_sim *sim, Stage stage, AdvectArgs *args, int stagger, int velocity,
                  float dt) {
    const Grid *grid = &sim->grid;
    const float furthest = top_speed(sim) * fabsf(dt) / sim->cell_size;
    stage.grid = grid;
    stage.row_distance = sim->row_distance;
    stage.box = sim->boundary.nodes[stagger];
    stage.reach = (int)MIN(furthest, (float)grid->cells[grid->dim - 1] + 1) + 1;
    stage.cut_distance = grid->periodic[1] || grid->periodic[2]
                             ? INFINITY
                             : sqrtf((float)grid->dim) * furthest + TRACE_CLEARANCE;
    args->trace = (Trace){.dt_over_h = dt / sim->cell_size,
                          .stagger = stagger,
                          .reach = (float)stage.reach,
                          .solids = solids_of(sim)};
    for (int axis = 0; axis < grid->dim; axis++) {
        args->trace.velocity[axis] = array_of(sim, velocity + axis);
        args->trace.nodes[axis] = stage.box.high[axis];
        args->trace.low[axis] = sim->boundary.low[stagger][axis];
        args->trace.high[axis] = sim->boundary.high[stagger][axis];
        args->trace.periodic[axis] = grid->periodic[axis];
    }
    _Static_assert(sizeof *args <= MAX_ARGS, "the arguments must fit in a QueuedStage");
    chain_add(&sim->runtime.chain, &stage, args, sizeof *args);
}

/* to = u(x + along dt) */
static void look_along(flue_sim *sim, int to, int along, float dt) {
    for (int c = 0; c < sim->grid.dim; c++) {
        AdvectArgs args = {.count = 1,
                           .field = {array_of(sim, VELOCITY + c)},
                           .advected = {array_of(sim, to + c)},
                           .decay_factor = {1}};
        const Stage stage = {sim->runtime.kernels->advect, "advect",
                             .out = {{args.advected[0], &sim->boundary.velocity[c]}}};
        trace(sim, stage, &args, c, along, dt);
    }
}

static void mix_velocities(flue_sim *sim, int to, int a, float a_weight, int b, float b_weight) {
    for (int c = 0; c < sim->grid.dim; c++) {
        const BlendArgs args = {
            array_of(sim, to + c), array_of(sim, a + c), array_of(sim, b + c), a_weight, b_weight,
            -top_speed(sim),       top_speed(sim)};
        RUN(sim, blend, args, .box = box_of(sim, VELOCITY + c),
            .out = {{args.out, &sim->boundary.velocity[c]}});
    }
}

static void find_rk4_mean(flue_sim *sim, int mean, float dt) {
    const int even = SCRATCH, odd = SCRATCH + sim->grid.dim;
    look_along(sim, even, VELOCITY, dt / 2);
    mix_velocities(sim, mean, VELOCITY, 1.0f / 6, even, 1.0f / 3);
    look_along(sim, odd, even, dt / 2);
    mix_velocities(sim, mean, mean, 1, odd, 1.0f / 3);
    look_along(sim, even, odd, dt);
    mix_velocities(sim, mean, mean, 1, even, 1.0f / 6);
}

static Paths find_paths(flue_sim *sim, float dt) {
    const flue_settings *settings = &sim->settings;
    if (settings->backtrace == FLUE_BACKTRACE_EULER) {
        return (Paths){VELOCITY, VELOCITY, dt};
    }
    const int first = SCRATCH + first_path_scratch(sim->grid.dim, sim->state.reserved, settings);
    const Paths paths = {first, first + sim->grid.dim, dt};
    const int ways = settings->advection == FLUE_ADVECTION_MACCORMACK ? 2 : 1;
    for (int way = 0; way < ways; way++) {
        const int mean = way ? paths.downstream : paths.upstream;
        if (settings->backtrace == FLUE_BACKTRACE_RK4) {
            find_rk4_mean(sim, mean, way ? dt : -dt);
        } else {
            look_along(sim, mean, VELOCITY, (way ? dt : -dt) / 2);
        }
    }
    return paths;
}

/* A field to carry, with the ghosts that it has halfway and at the end. */
typedef struct Cargo {
    int role;
    float keep;
    const Halo *halfway, *at_end;
} Cargo;

static void carry(flue_sim *sim, const Paths *paths, int stagger, const Cargo *cargo, int count,
                  int scratch) {
    AdvectArgs args = {.count = count};
    Stage whole = {.kernel = sim->runtime.kernels->advect, .name = "advect"};
    Stage predict = {.kernel = sim->runtime.kernels->predict, .name = "predict"};
    Stage correct = {.kernel = sim->runtime.kernels->correct, .name = "correct"};
    for (int k = 0; k < count; k++) {
        args.field[k] = array_of(sim, cargo[k].role);
        args.advected[k] = array_of(sim, scratch + 2 * k);
        args.limits[k] = array_of(sim, scratch + 2 * k + 1);
        args.decay_factor[k] = cargo[k].keep;
        whole.out[k] = (Output){args.advected[k], cargo[k].at_end};
        predict.out[k] = (Output){args.advected[k], cargo[k].halfway};
        correct.out[k] = (Output){args.field[k], cargo[k].at_end};
    }
    if (sim->settings.advection == FLUE_ADVECTION_MACCORMACK) {
        trace(sim, predict, &args, stagger, paths->upstream, -paths->dt);
        trace(sim, correct, &args, stagger, paths->downstream, paths->dt);
        return;
    }
    trace(sim, whole, &args, stagger, paths->upstream, -paths->dt);
    for (int k = 0; k < count; k++) {
        state_swap(&sim->state, cargo[k].role, scratch + 2 * k);
    }
}

static float smoke_kept(const flue_sim *sim, float dt) {
    return (float)exp_negative((double)(sim->settings.density_decay * dt));
}

static double smoke_total(flue_sim *sim) {
    const ReduceArgs args = {array_of(sim, DENSITY), NULL, sim->rows[ROW_SUM]};
    RUN(sim, sum, args, .box = grid_box(&sim->grid));
    chain_finish(&sim->runtime.chain);
    return rows_sum(&sim->grid, grid_box(&sim->grid), args.row_sums);
}

/* Scales all smoke alike, so that none appears where there was none. */
static void restore_smoke(flue_sim *sim, double wanted) {
    const double found = smoke_total(sim);
    for (int role = DENSITY; role < FLAME && found > 0; role++) {
        const Output out = output_of(sim, role);
        if (out.values && role != TEMPERATURE && role != FUEL) {
            const float scale = (float)MIN(wanted / found, 1e6);
            const BlendArgs args = {out.values, out.values,   NULL,       scale,
                                    0,          -VALUE_LIMIT, VALUE_LIMIT};
            RUN(sim, blend, args, .box = grid_box(&sim->grid), .out = {out});
        }
    }
}

static void carry_scalars(flue_sim *sim, const Paths *paths) {
    const Boundary *boundary = &sim->boundary;
    const float heat_kept = (float)exp_negative((double)(sim->settings.cooling * paths->dt));
    Cargo cargo[MAX_BATCH];
    int count = 0;
    for (int role = DENSITY; role < DENSITY + MAX_BATCH; role++) {
        if (array_of(sim, role)) {
            const bool heat = role == TEMPERATURE;
            cargo[count++] = (Cargo){role,
                                     heat           ? heat_kept
                                     : role == FUEL ? 1
                                                    : smoke_kept(sim, paths->dt),
                                     heat           ? &boundary->leaving_heat
                                     : role == FUEL ? &boundary->continued
                                                    : &boundary->leaving_smoke,
                                     output_of(sim, role).halo};
        }
    }
    const double total = sim->settings.conserve_density ? smoke_total(sim) : 0;
    carry(sim, paths, CENTERS, cargo, count, SCRATCH);
    if (sim->settings.conserve_density) {
        restore_smoke(sim, total * (double)smoke_kept(sim, paths->dt));
    }
}

static void carry_velocity(flue_sim *sim, const Paths *paths, float kick) {
    const int dim = sim->grid.dim;
    for (int c = 0; c < dim; c++) {
        const KickArgs args = {array_of(sim, SCRATCH + c),
                               array_of(sim, VELOCITY + c),
                               array_of(sim, PRESSURE),
                               kick,
                               c,
                               NULL,
                               solids_of(sim)};
        RUN(sim, kick, args, .box = box_of(sim, VELOCITY + c), .reach = 1,
            .cut_distance = CUT_DISTANCE, .out = {{args.out, &sim->boundary.entering[c]}});
        const Halo *halo = &sim->boundary.velocity[c];
        carry(sim, paths, c, &(Cargo){SCRATCH + c, 1, halo, halo}, 1, SCRATCH + dim);
    }
    for (int c = 0; c < dim; c++) {
        state_swap(&sim->state, VELOCITY + c, SCRATCH + c);
    }
}

void advect(flue_sim *sim, float dt, float kick) {
    sim->runtime.chain.timer = FLUE_STAGE_ADVECT;
    const Paths paths = find_paths(sim, dt);
    carry_scalars(sim, &paths);
    carry_velocity(sim, &paths, kick);
}
