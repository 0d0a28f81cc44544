#include "engine/forces/gains.h"

#include "engine/core/numbers.h"
#include "engine/forces/curves.h"
#include "engine/forces/masks.h"
#include "kernels/forces/kernels.h"

#include <string.h>

/* An eddy of half the size turns over 2^(2/3) times as often (Kolmogorov, 1941). */
#define OCTAVE_RATE_RATIO 1.587401f

/* Cells. A central difference sees little of smaller eddies. */
#define SMALLEST_EDDY 1.5f

/* What the forces of one call share. */
typedef struct Summing {
    Domain *domain;
    Fluid fluid;
    Box cells;
    Gains gains;
} Summing;

int gains_scratch_count(int dim) {
    return dim + 2; /* the gain, a potential, and one octave of it */
}

/* ---- Boxes ---------------------------------------------------------------------------------- */

/* The two ends of a periodic axis share their faces, so a box that has one end takes both. */
static Box spanning_seams(const Grid *grid, Box box) {
    for (int axis = 0; axis < grid->dim && !box_is_empty(box); axis++) {
        if (grid->periodic[axis] && (box.low[axis] == 0 || box.high[axis] == grid->cells[axis])) {
            box.low[axis] = 0;
            box.high[axis] = grid->cells[axis];
        }
    }
    return box;
}

/* Joins a box with all that it overlaps, and with others too while the list is full. */
static void add_disjoint_box(BoxList *list, Box box) {
    for (int k = 0; k < list->count;) {
        if (list->count == MAX_LISTED_BOXES || boxes_overlap(&box, &list->box[k])) {
            box = box_union(box, list->box[k]);
            list->box[k] = list->box[--list->count];
            k = 0;
        } else {
            k++;
        }
    }
    list->box[list->count++] = box;
}

static Box cells_of(const Summing *sum, const PlacedForce *placed) {
    const Box cells = box_intersection(cells_in(sum->domain, placed->cells), sum->cells);
    return spanning_seams(&sum->domain->grid, cells);
}

/* ---- One force ------------------------------------------------------------------------------ */

static Output gain_output(const Summing *sum, int axis) {
    return (Output){.values = sum->gains.gain[axis],
                    .halo = &sum->domain->boundary.zero_gradient,
                    .skipped_axes = ALL_AXES_BUT(axis)};
}

static Stage gain_stage(const Summing *sum, Kernel *kernel, Box box) {
    return (Stage){
        .kernel = kernel,
        .name = "force",
        ON_DOMAIN(sum->domain),
        .box = box,
        .out = {gain_output(sum, 0),
                gain_output(sum, 1),
                gain_output(sum, 2),
                {.values = sum->gains.drag, .halo = &sum->domain->boundary.zero_gradient}}};
}

static ForceRegion region_of(const Summing *sum, const PlacedForce *placed) {
    return (ForceRegion){
        .stamp = placed->stamp,
        .mask = force_mask(sum->domain, placed->force->mask, placed->force->mask_level)};
}

static Kernel *kernel_for(const ForceKernels *kernels, int32_t kind) {
    switch (kind) {
    case FLUE_FORCE_VORTEX:
        return kernels->vortex_gain;
    case FLUE_FORCE_ATTRACT:
    case FLUE_FORCE_REPEL:
        return kernels->radial_gain;
    case FLUE_FORCE_CURVE:
        return kernels->curve_gain;
    default:
        return kernels->push_gain;
    }
}

/* A pull towards a point or a line is a gradient, which the pressure would cancel if it acted on
 * all of the air. So it acts on smoke and heat, as buoyancy does, unless it has a mask already.
 * A vortex's acts on the clear air too, which it drives out along the axis. */
static void add_gain(const Summing *sum, const PlacedForce *placed, float seconds) {
    const Domain *domain = sum->domain;
    const flue_force *force = placed->force;
    GainArgs args = {.region = region_of(sum, placed),
                     .drag = sum->gains.drag,
                     .drag_amount = placed->drag * seconds,
                     .along = placed->along * seconds,
                     .inward = placed->inward * seconds,
                     .lift = placed->lift * seconds,
                     .core = placed->core,
                     .cells_per_metre = 1 / domain->cell_size};
    memcpy(args.gain, sum->gains.gain, sizeof args.gain);
    memcpy(args.direction, placed->direction, sizeof args.direction);
    if (sum->fluid == FLUID_AIR && force->mask == FLUE_MASK_NONE && placed->inward != 0) {
        args.gathered = smoke_or_heat(domain);
    }
    if (force->kind == FLUE_FORCE_CURVE) {
        args.motion = placed->motion;
        args.points = polyline_of(force);
        args.point_count = polyline_count(force->point_count);
    }
    Kernel *kernel = kernel_for(domain->runtime->kernels->forces, force->kind);
    const Stage stage = gain_stage(sum, kernel, cells_of(sum, placed));
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
}

/* ---- Turbulence ----------------------------------------------------------------------------- */

static float octave_size(const flue_force *force, int octave) {
    return force->eddy_size / (float)(1 << octave);
}

int usable_octaves(const flue_force *force, float cell_size) {
    int count = 1;
    while (count < force->octaves && octave_size(force, count) >= SMALLEST_EDDY * cell_size) {
        count++;
    }
    return count;
}

float octave_rate(const flue_force *force, int octave) {
    float rate = force->rate;
    for (int k = 0; k < octave; k++) {
        rate *= OCTAVE_RATE_RATIO;
    }
    return rate;
}

/* One component of a random vector potential, in which each octave has half of the size and half of
 * the height of the last. All then have the same curl. Returns the frequency of the first. */
static float find_potential(Domain *domain, const flue_force *force, double time, int axis, Box box,
                            float *potential) {
    /* The noise is not periodic, so wrapping its ghosts would make a jump at the side. */
    const Output output = {.values = potential,
                           .halo = &domain->boundary.zero_gradient_unwrapped,
                           .skipped_axes = AXIS_BIT(axis)};
    float *finer = scratch_borrow(&domain->state, "an octave of a potential");
    float frequency = 0;
    for (int octave = 0; octave < usable_octaves(force, domain->cell_size); octave++) {
        NoiseArgs args = {.out = octave == 0 ? potential : finer,
                          .noise = noise_at_time(domain, octave_size(force, octave),
                                                 octave_rate(force, octave), force->seed, time)};
        args.noise.seed += (uint32_t)(3 * octave + axis);
        if (octave == 0) {
            frequency = args.noise.frequency;
            RUN(domain, noise, args, .box = box, .out = {output});
            continue;
        }
        const BlendArgs blend = {.out = potential,
                                 .a = potential,
                                 .b = finer,
                                 .a_weight = 1,
                                 .b_weight = frequency / args.noise.frequency,
                                 .low = -VALUE_LIMIT,
                                 .high = VALUE_LIMIT};
        RUN(domain, noise, args, .box = box);
        RUN(domain, blend, blend, .box = box, .out = {output});
    }
    scratch_return(&domain->state, finer);
    return frequency;
}

static void add_eddies(const Summing *sum, const PlacedForce *placed, Period on) {
    Domain *domain = sum->domain;
    const int dim = domain->grid.dim;
    const Box cells = cells_of(sum, placed);
    const Box round = box_intersection(box_grown(cells, dim, 1), grid_box(&domain->grid));
    const float seconds = (float)(on.to - on.from);
    Stage stage = gain_stage(sum, domain->runtime->kernels->forces->eddy_gain, cells);
    stage.reach = 1;
    float *potential = scratch_borrow(&domain->state, "potential of eddies");
    EddyArgs args = {.region = region_of(sum, placed), .potential = potential};
    stage.in.near[0] = potential;
    memcpy(args.gain, sum->gains.gain, sizeof args.gain);
    for (args.axis = dim == 2 ? 2 : 0; args.axis < 3; args.axis++) {
        const float frequency = find_potential(domain, placed->force, (on.from + on.to) / 2,
                                               args.axis, round, potential);
        /* A central difference spans two cells, and the noise changes by about 1 in 1 / frequency.
         */
        args.strength = placed->along * seconds / (2 * frequency);
        stage.in.skipped_axes = AXIS_BIT(args.axis);
        CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
    }
    scratch_return(&domain->state, potential);
    if (placed->drag > 0) {
        PlacedForce drag_alone = *placed;
        drag_alone.along = 0;
        add_gain(sum, &drag_alone, seconds);
    }
}

/* ---- All of them ---------------------------------------------------------------------------- */

/* Returns false if the object adds nothing to the sum. */
static bool place_in_sum(const Summing *sum, const Objects *objects, const Object *object,
                         Period *period, PlacedForce *placed) {
    if (!force_is_on(object, *period, period) || changes_volume(&object->force) ||
        (sum->fluid == FLUID_LIQUID && object->force.mask != FLUE_MASK_NONE)) {
        return false;
    }
    *placed = place_force_during(sum->domain, objects, object, *period);
    return !box_is_empty(cells_of(sum, placed));
}

static void clear_output(const Domain *domain, Output output, Box box) {
    if (output.values) {
        RUN(domain, fill, (FillArgs){.out = output.values}, .box = box, .out = {output});
    }
}

Gains find_gains(Domain *domain, const Objects *objects, Fluid fluid, Period period, Box cells) {
    Summing sum = {.domain = domain, .fluid = fluid, .cells = cells};
    Gains *gains = &sum.gains;
    PlacedForce placed;
    FOR_OBJECTS (object, objects) {
        Period on = period;
        if (place_in_sum(&sum, objects, object, &on, &placed)) {
            add_disjoint_box(&gains->boxes, cells_of(&sum, &placed));
            gains->drag = placed.drag > 0 ? field_array(domain, FIELD_DRAG) : gains->drag;
        }
    }
    for (int axis = 0; axis < domain->grid.dim && gains->boxes.count > 0; axis++) {
        gains->gain[axis] = scratch_borrow(&domain->state, "gain from forces");
    }
    FOR_BOXES (box, &gains->boxes) {
        const Stage outputs = gain_stage(&sum, NULL, *box);
        for (int k = 0; k < MAX_BATCH; k++) {
            clear_output(domain, outputs.out[k], *box);
        }
    }
    FOR_OBJECTS (object, objects) {
        Period on = period;
        if (!place_in_sum(&sum, objects, object, &on, &placed)) {
            continue;
        }
        if (object->force.kind == FLUE_FORCE_TURBULENCE) {
            add_eddies(&sum, &placed, on);
        } else {
            add_gain(&sum, &placed, (float)(on.to - on.from));
        }
    }
    return *gains;
}

void return_gains(Domain *domain, const Gains *gains) {
    for (int axis = 0; axis < 3; axis++) {
        scratch_return(&domain->state, gains->gain[axis]);
    }
}
