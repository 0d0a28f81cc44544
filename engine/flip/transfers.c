/* FLIP gives a particle the change in the grid's velocity, which loses no detail but lets noise
 * build up. PIC gives it the grid's velocity itself, which is smooth but viscous. So each step
 * blends in a little PIC (Zhu and Bridson, 2005):
 *
 *   v = (1 - blended) v + interpolated (u - before + blended before). */
#include "engine/flip/transfers.h"

#include "engine/core/numbers.h"
#include "engine/flip/materials.h"
#include "engine/flip/strays.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/extension.h"
#include "engine/liquid/foam.h"
#include "engine/liquid/walls.h"

#include <math.h>
#include <string.h>

/* PIC's rate, in units of sqrt(g / h): the frequency of the shortest waves, whose noise it is there
 * to calm. With half as much a tank simmers for long after a splash, and twice as much looks thick.
 */
#define SMOOTHING_RATE 0.2f

enum {
    /* Faces beyond the liquid. The change must reach the particles, and the motion their midpoints.
     */
    CHANGE_LAYERS = 2,
    MOTION_LAYERS = 4,
    BATCH_PARTICLES = 1024, /* whose positions stay in the first cache between two kernels */
    BLOCKS_PER_THREAD = 16
};

typedef struct ParticlePass {
    const Substep *step;
    void (*batch)(const struct ParticlePass *pass, int first, int count);
    Kernel *kernel; /* for a batch that is one kernel */
    const void *args;
    const StrayArgs *strays; /* for the move; NULL with one liquid */
    int blocks;
} ParticlePass;

static int batch_count(const Liquids *liquids) {
    return (liquids->particles.count + BATCH_PARTICLES - 1) / BATCH_PARTICLES;
}

static void run_batches(void *context, int block, int worker) {
    (void)worker;
    const ParticlePass *pass = context;
    const Liquids *liquids = pass->step->liquids;
    const int64_t batches = batch_count(liquids);
    const int end = (int)(batches * (block + 1) / pass->blocks);
    for (int batch = (int)(batches * block / pass->blocks); batch < end; batch++) {
        const int first = batch * BATCH_PARTICLES;
        pass->batch(pass, first, MIN(BATCH_PARTICLES, liquids->particles.count - first));
    }
}

static void run_over_particles(ParticlePass pass) {
    Team *team = &pass.step->domain->runtime->team;
    const int most = MIN(BLOCKS_PER_THREAD * team->size, MAX_BLOCKS);
    pass.blocks = CLAMP(batch_count(pass.step->liquids), 1, most);
    domain_finish(pass.step->domain);
    team_run(team, run_batches, &pass, pass.blocks);
}

Sampling sampling_of(const Substep *step, float *const on_faces[3]) {
    const Domain *domain = step->domain;
    Sampling sampling = {.thickness = thickness_of(step->liquids),
                         .cells_per_metre = 1 / domain->cell_size,
                         .level_set = field_array(domain, FIELD_LIQUID_DISTANCE)};
    for (int axis = 0; axis < 3; axis++) {
        sampling.position[axis] = step->liquids->particles.array[PARTICLE_POSITION + axis];
        sampling.velocity[axis] = step->liquids->particles.array[PARTICLE_VELOCITY + axis];
        sampling.cells[axis] = domain->grid.cells[axis];
        sampling.on_faces[axis] = on_faces[axis];
    }
    return sampling;
}

static void move_batch(const ParticlePass *pass, int first, int count) {
    const Substep *step = pass->step;
    MoveArgs args = *(const MoveArgs *)pass->args;
    _Alignas(64) float start[3][BATCH_PARTICLES + PARTICLE_PADDING];
    for (int axis = 0; axis < step->domain->grid.dim; axis++) {
        memcpy(start[axis], args.sampling.position[axis] + first, sizeof(float) * (size_t)count);
        memset(start[axis] + count, 0, sizeof(float) * PARTICLE_PADDING);
        args.start[axis] = start[axis];
    }
    const Span span = particle_span(&step->domain->grid, first, count);
    if (pass->strays) {
        step->domain->runtime->kernels->flip->move_strays(pass->strays, &span);
    }
    step->domain->runtime->kernels->flip->move_particles(&args, &span);
    keep_within_walls(step->liquids, first, count, args.start, step->dt);
}

/* There are far fewer faces than particles, so the midpoint rule is applied to the faces. */
static void look_ahead(const Substep *step, int axis, float *out) {
    const Domain *domain = step->domain;
    MidpointArgs args = {.out = out,
                         .level_set = field_array(domain, FIELD_LIQUID_DISTANCE),
                         .dt_over_h = step->dt / domain->cell_size,
                         .axis = axis,
                         .solids = domain_solids(domain)};
    for (int along = 0; along < 3; along++) {
        args.velocity[along] = grid_velocity(step, along).values;
        args.cells[along] = domain->grid.cells[along];
    }
    const Box sampled = nodes_of_cells(cells_near_liquid(step->liquids, 1), axis);
    RUN(domain, flip->look_ahead, args,
        .box = box_intersection(sampled, domain->boundary.nodes[axis]), .reach = MOTION_LAYERS,
        .is_independent = axis > 0, .cut_distance = CUT_DISTANCE,
        .out = {{.values = out, .halo = grid_velocity(step, axis).halo}});
}

void advect_particles(const Substep *step) {
    State *state = &step->domain->state;
    float *velocity[3] = {NULL};
    for (int axis = 0; axis < step->domain->grid.dim; axis++) {
        velocity[axis] = scratch_borrow(state, "velocity at midpoints");
        look_ahead(step, axis, velocity[axis]);
    }
    /* Sidesteps would blur the border between two liquids, and wear away a goo's shape. */
    const bool is_plain = step->liquids->count == 1 && step->liquids->material[0].elasticity == 0;
    const MoveArgs args = {
        .sampling = sampling_of(step, velocity), .dt = step->dt, .takes_sidesteps = is_plain};
    const StrayArgs strays = stray_motion(step, &args.sampling);
    run_over_particles((ParticlePass){.step = step,
                                      .batch = move_batch,
                                      .args = &args,
                                      .strays = strays.number ? &strays : NULL});
    for (int axis = 0; axis < 3; axis++) {
        scratch_return(state, velocity[axis]);
    }
}

static bool any_is_viscous(const Liquids *liquids) {
    bool is_viscous = false;
    for (int number = 0; number < liquids->count; number++) {
        is_viscous |= liquids->material[number].viscosity > 0;
    }
    return is_viscous;
}

/* A face of the liquid may have no particle near it, so the mean is extended by one. */
static void take_mean_and_fall(const Substep *step, const Splat *splat) {
    const Domain *domain = step->domain;
    const int axis = splat->stagger;
    const Output velocity = grid_velocity(step, axis);
    take_weighted_mean(domain, splat, step->cells, UNKNOWN_VALUE, velocity.values);
    Extension mean = {.domain = domain,
                      .box = faces_of(step, axis),
                      .values = velocity.values,
                      .spare = step->before[axis]};
    extend_values(&mean, 1);
    const FreeFallArgs args = {.before = step->before[axis],
                               .velocity = velocity.values,
                               .fall = axis == 1 ? fall_in(step) : 0,
                               .axis = axis,
                               .enforces_no_slip = !any_is_viscous(step->liquids),
                               .solids = domain_solids(domain)};
    RUN(domain, flip->free_fall, args, .box = faces_of(step, axis), .cut_distance = CUT_DISTANCE);
    fill_ghosts(domain, liquid_velocity_field(step->liquids) + axis, domain->boundary.nodes[axis]);
}

void transfer_to_grid_and_fall(Substep *step) {
    Domain *domain = step->domain;
    const int dim = domain->grid.dim;
    Splat splats[3] = {0};
    for (int axis = 0; axis < dim; axis++) {
        step->before[axis] = scratch_borrow(&domain->state, "velocity from the particles");
        splats[axis] = (Splat){.value = step->liquids->particles.array[PARTICLE_VELOCITY + axis],
                               .stagger = axis,
                               .sum = step->before[axis],
                               .weight = grid_velocity(step, axis).values};
        fill_array(domain, splats[axis].weight, 0, domain->boundary.nodes[axis]);
    }
    splat_particles(step->liquids, splats, dim, step->cells);
    for (int axis = 0; axis < dim; axis++) {
        take_mean_and_fall(step, &splats[axis]);
    }
}

static float blended_fraction(const Substep *step) {
    const float rate =
        SMOOTHING_RATE * step->liquids->settings->liquid_smoothing / cell_fall_time(step->liquids);
    return (float)(1 - exp_negative((double)(rate * step->dt)));
}

/* The velocity's own rules, for an array in which a moving side counts by the blended fraction. */
static Halo scaled_ghosts(const Halo *ghosts, float blended) {
    Halo scaled = *ghosts;
    for (int side = 0; side < 6; side++) {
        scaled.rule[side / 2][side % 2].offset *= blended;
    }
    return scaled;
}

/* Leaves in `before` what the particles are to pick up. */
static void hand_over(const Substep *step, int axis, float blended, const Halo *ghosts) {
    Domain *domain = step->domain;
    const Output velocity = grid_velocity(step, axis);
    HandOverArgs args = {.drift = {.potential = step->drift,
                                   .coefficient = step->coefficient[axis],
                                   .axis = axis,
                                   .solids = domain_solids(domain)},
                         .velocity = velocity.values,
                         .before = step->before[axis],
                         .motion = scratch_borrow(&domain->state, "motion"),
                         .change = scratch_borrow(&domain->state, "change"),
                         .blended = blended,
                         .speed_limit = SPEED_LIMIT};
    const Box faces = free_faces_of(step, axis);
    RUN(domain, flip->start_hand_over, args, .box = faces, .reach = 1,
        .cut_distance = CUT_DISTANCE);

    Extension extension = {.domain = domain,
                           .box = faces,
                           .values = args.motion,
                           .spare = scratch_borrow(&domain->state, "next layer")};
    extend_values(&extension, MOTION_LAYERS);
    args.motion = extension.values;
    extension.values = args.change;
    extend_values(&extension, CHANGE_LAYERS);
    args.change = extension.values;

    RUN(domain, flip->end_hand_over, args, .box = faces, .reach = 1, .cut_distance = CUT_DISTANCE,
        .out = {velocity, {.values = args.before, .halo = ghosts}});
    scratch_return(&domain->state, extension.spare);
    scratch_return(&domain->state, args.change);
    scratch_return(&domain->state, args.motion);
}

static void kernel_batch(const ParticlePass *pass, int first, int count) {
    const Span span = particle_span(&pass->step->domain->grid, first, count);
    pass->kernel(pass->args, &span);
}

void run_on_particles(const Substep *step, Kernel *kernel, const void *args) {
    run_over_particles(
        (ParticlePass){.step = step, .batch = kernel_batch, .kernel = kernel, .args = args});
}

void transfer_to_particles(Substep *step) {
    State *state = &step->domain->state;
    const float blended = blended_fraction(step);
    Halo ghosts[3];
    for (int axis = 0; axis < step->domain->grid.dim; axis++) {
        ghosts[axis] = scaled_ghosts(grid_velocity(step, axis).halo, blended);
        hand_over(step, axis, blended, &ghosts[axis]);
    }
    const PickUpArgs args = {.sampling = sampling_of(step, step->before),
                             .kept = 1 - blended,
                             .fall = fall_in(step),
                             .speed_limit = SPEED_LIMIT,
                             .foam = step->liquids->particles.array[PARTICLE_FOAM],
                             .foam_rule = foam_rule(step->liquids, step->dt)};
    run_on_particles(step, step->domain->runtime->kernels->flip->pick_up, &args);
    scratch_return(state, step->drift);
    for (int axis = 0; axis < 3; axis++) {
        scratch_return(state, step->coefficient[axis]);
        scratch_return(state, step->before[axis]);
    }
}
