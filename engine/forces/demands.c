#include "engine/forces/demands.h"

#include "engine/core/numbers.h"
#include "engine/forces/gains.h"
#include "engine/objects/motion.h"

#include <math.h>

/* An acceleration times dt^2 is at most this many cells, or the second for each cell of max_cfl if
 * that is less. A force on the smoke alone makes waves along its edge, which grow beyond about 4.
 */
#define MOST_DISPLACEMENT 0.5f
#define DISPLACEMENT_PER_CFL 0.125f

/* A drag damps those waves, so the speed that it allows may go this many times as far. */
#define DRAGGED_STEPS 4.0f

/* A rate times dt may be at most these. A sink must not swallow a cell's air in one substep. The
 * air's drag is exact, but a liquid's comes apart from its gravity, with an error of half of this.
 */
#define MOST_SWELLING 0.4f
#define MOST_DRAG 0.5f
#define MOST_LIQUID_DRAG 0.1f
#define MOST_EDDY_CHANGES 0.4f

/* In a substep a force moves by at most this much of its inradius, and turns by these degrees. */
#define MOST_TRAVEL 0.5f
#define MOST_TURN 10.0f

/* Air swells in the substep after the one that asked for it. So substeps are kept this short, and
 * so alike, from a frame in which a sink or a burst starts or stops until this long afterwards. */
#define SUBSTEPS_FOR_SWITCHING 240.0f
#define SWITCHING_SECONDS (1.0 / 120)

static float largest_acceleration(const PlacedForce *placed) {
    return MAX(MAX(fabsf(placed->along), fabsf(placed->inward)), fabsf(placed->lift));
}

static bool is_switching(float time, Period frame) {
    return (double)time < frame.to && (double)time + SWITCHING_SECONDS > frame.from;
}

ForceDemands demands_of_force(const Domain *domain, const Objects *objects, const Object *object,
                              float max_cfl, Period frame) {
    const flue_force *force = &object->force;
    ForceDemands demands = {0};
    Period on;
    if (is_force(object) && changes_volume(force) &&
        (is_switching(force->start, frame) || is_switching(force->stop, frame))) {
        demands.for_accuracy = SUBSTEPS_FOR_SWITCHING;
    }
    if (!force_is_on(object, frame, &on)) {
        return demands;
    }
    const PlacedForce placed = place_force(domain, object, &object->placed);
    const float step = MIN(DISPLACEMENT_PER_CFL * max_cfl, MOST_DISPLACEMENT) * domain->cell_size;
    const float acceleration = largest_acceleration(&placed);
    float for_displacement = step > 0 ? sqrtf(acceleration / step) : 0;
    if (step > 0 && placed.drag > 0) { /* the speed stays below acceleration / drag */
        for_displacement =
            MIN(for_displacement, acceleration / placed.drag / (DRAGGED_STEPS * step));
    }
    demands.for_stability = MAX(for_displacement, fabsf(placed.swelling) / MOST_SWELLING);

    const Motion motion = object_motion(objects, object, frame.from, frame.to - frame.from);
    const float radius = shape_inradius(&placed.stamp.shape, objects->dim) * domain->cell_size;
    float most = placed.drag / (has_field(domain, FIELD_LIQUID) ? MOST_LIQUID_DRAG : MOST_DRAG);
    if (force->kind == FLUE_FORCE_CURVE) { /* its drag is meant as "at once" */
        most = 0;
    }
    most = MAX(most, MAX(motion.speed / (MOST_TRAVEL * radius), motion.turn_rate / MOST_TURN));
    if (force->kind == FLUE_FORCE_TURBULENCE) {
        const int finest = usable_octaves(force, domain->cell_size) - 1;
        most = MAX(most, octave_rate(force, finest) / MOST_EDDY_CHANGES);
    }
    demands.for_accuracy = MAX(demands.for_accuracy, most);
    return demands;
}

/* Whether it sets clear air flowing, which then carries smoke that lies outside its shape. */
static bool drives_clear_air(const flue_force *force) {
    const int32_t kind = force->kind;
    return force->mask == FLUE_MASK_NONE && (kind == FLUE_FORCE_PUSH || kind == FLUE_FORCE_VORTEX ||
                                             kind == FLUE_FORCE_CURVE || changes_volume(force));
}

/* A force that covers the whole lattice is left to act in the window, wherever that is. */
Box reach_with_forces(const Domain *domain, const Objects *objects, Period frame, Box smoke) {
    const int dim = domain->grid.dim;
    const Box whole = lattice_box(&domain->lattice);
    Box forces = {0};
    float travel = 0; /* m that they may move the smoke */
    FOR_OBJECTS (object, objects) {
        Period on;
        if (!force_is_on(object, frame, &on)) {
            continue;
        }
        const PlacedForce placed = place_force(domain, object, &object->placed);
        const float seconds = (float)(frame.to - on.from);
        const float acceleration = largest_acceleration(&placed);
        const float dragged = placed.drag > 0 ? 1 / placed.drag : INFINITY; /* s */
        const float speed = placed.swelling > 0 ? fabsf(object->force.strength)
                                                : acceleration * MIN(seconds / 2, dragged);
        travel = MAX(travel, seconds * speed);
        if (drives_clear_air(&object->force) && !box_contains(placed.cells, whole)) {
            const Box swept = object->force.kind == FLUE_FORCE_CURVE
                                  ? (Box){0}
                                  : object_swept_box(objects, object, on.from, on.to);
            forces = box_union(forces, box_intersection(box_union(placed.cells, swept), whole));
        }
    }
    if (!box_is_empty(smoke)) {
        smoke = box_grown(smoke, dim, (int)MIN(travel / domain->cell_size, FURTHEST_CELL));
    }
    return box_union(smoke, forces);
}

bool any_force_drives(const Objects *objects) {
    const Period substep = {.from = objects->step_start, .to = objects->step_end};
    FOR_OBJECTS (object, objects) {
        Period on;
        if (force_is_on(object, substep, &on) && object->force.kind != FLUE_FORCE_DRAG) {
            return true;
        }
    }
    return false;
}
