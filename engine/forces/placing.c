#include "engine/forces/placing.h"

#include "engine/core/numbers.h"
#include "engine/forces/curves.h"
#include "engine/objects/layers.h"
#include "engine/objects/motion.h"

#include <math.h>

/* A shape is made at least this many cells in inradius, and its edge is a cell wide. So it glides
 * over the grid without steps, as an emitter's rates do. */
#define LEAST_INRADIUS 1.0f
#define OUTER_EDGE 0.5f

/* Cores, as fractions of a vortex's radius and of a tube's. None is less than LEAST_CORE cells,
 * since a pull that turned round within a cell would only shake the smoke. */
#define VORTEX_CORE 0.25f
#define CURVE_CORE 0.5f
#define LEAST_CORE 1.5f

/* For each radian that a curve turns, the fluid slips outwards by this fraction of the tube's
 * radius. Smoke is drawn back at the second fraction of the curve's speed. */
#define CURVE_SLIP 0.1f
#define CURVE_PULL 0.25f

/* A curve that acts everywhere holds smoke as a tube of this fraction of the lattice would. */
#define WIDEST_GUIDE 0.1f

/* A force's times are floats. One that is on for less than this part of the time since 0, and for
 * less than the second part of a period, was meant to switch at that period's end. */
#define TIME_ROUNDING 1e-7
#define PERIOD_ROUNDING 1e-3

FieldSet force_fields(const flue_force *force) {
    return FIELD_BIT(changes_volume(force) ? FIELD_SWELLING : FIELD_DRAG);
}

bool force_is_on(const Object *object, Period period, Period *on) {
    const flue_force *force = &object->force;
    if (!is_force(object) || (force->strength == 0 && force->inward == 0 && force->lift == 0)) {
        return false;
    }
    on->from = MAX(period.from, (double)force->start);
    on->to = MIN(period.to, (double)force->stop);
    return on->to - on->from >
           MIN(TIME_ROUNDING * period.to, PERIOD_ROUNDING * (period.to - period.from));
}

/* In 2D a vortex's axis is z, or -z. */
static void find_direction(const flue_force *force, const Shape *shape, int dim, float unit[3]) {
    double own[3] = {force->direction[0], force->direction[1], dim == 3 ? force->direction[2] : 0};
    if (dim == 2 && force->kind == FLUE_FORCE_VORTEX) {
        unit[2] = force->direction[2] < 0 ? -1 : 1;
        return;
    }
    const double length = sqrt(own[0] * own[0] + own[1] * own[1] + own[2] * own[2]);
    own[1] = length > 0 ? own[1] : 1;
    for (int own_axis = 0; own_axis < 3; own_axis++) {
        const float part = (float)(own[own_axis] / (length > 0 ? length : 1));
        for (int axis = 0; axis < 3; axis++) {
            unit[axis] += part * shape->axes[own_axis][axis];
        }
    }
}

/* How far one can go at right angles to `axis`, from the middle of a slab to its side. */
static float room_across(float half_width, const float normal[3], const float axis[3]) {
    const float cosine = dot3(normal, axis);
    return cosine * cosine < 1 ? half_width / sqrtf(1 - cosine * cosine) : INFINITY;
}

/* Of a vortex's shape or of the lattice, whichever is narrower across its axis. */
static float vortex_radius(const Domain *domain, const Shape *shape, const float direction[3]) {
    float radius = INFINITY;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const float normal[3] = {axis == 0, axis == 1, axis == 2};
        const float in_shape =
            room_across(shape->half[axis] + shape->radius, shape->axes[axis], direction);
        const float in_lattice =
            room_across((float)domain->lattice.cells[axis] / 2, normal, direction);
        radius = MIN(radius, MIN(in_shape, in_lattice));
    }
    return radius;
}

static float longest_side(const Domain *domain) {
    const int32_t *cells = domain->lattice.cells;
    return (float)MAX(MAX(cells[0], cells[1]), cells[2]);
}

/* A shape's inradius in cells, unless the whole lattice is smaller. */
static float radius_in_lattice(const Domain *domain, const Shape *shape) {
    return MIN(shape_inradius(shape, domain->grid.dim), longest_side(domain) / 2);
}

/* The cells within which a curve is to hold the smoke. */
static float guiding_radius(const Domain *domain, const Shape *tube) {
    return MIN(tube->radius, WIDEST_GUIDE * longest_side(domain));
}

/* The air that passes the shape's true surface is spread through the thickened one, so a thin vent
 * draws the same on any grid. A ball of radius R swells at dim v / R, and nothing swells faster
 * than the smallest ball. One that is larger than the lattice swells as a ball that fills it. */
static float swelling_per_speed(const Domain *domain, const Shape *shape, const Shape *thick) {
    const int dim = domain->grid.dim;
    const double area = shape_area(shape, dim);
    const double volume = MAX(shape_volume(thick, dim), area * (double)LEAST_INRADIUS / dim);
    const float oversize = shape_inradius(thick, dim) / radius_in_lattice(domain, thick);
    return volume > 0 ? (float)(area / volume) * oversize / domain->cell_size : 0;
}

static Box cells_round_curve(const Domain *domain, const flue_force *force, const Shape *sphere,
                             float margin) {
    const float *polyline = polyline_of(force);
    Box box = {0};
    for (int k = 0; k < polyline_count(force->point_count); k++) {
        float local[3];
        Shape moved = *sphere;
        for (int axis = 0; axis < 3; axis++) {
            local[axis] = polyline[3 * k + axis] / domain->cell_size;
        }
        shape_from_local(sphere, local, moved.center);
        box = box_union(box, shape_box(&moved, domain->grid.dim, margin));
    }
    return box;
}

/* The largest ball inside a shape, with that shape's centre and axes. A flat shape has one too. */
static Shape inscribed_sphere(const Shape *shape, int dim) {
    Shape sphere = {.radius = MAX(shape_inradius(shape, dim), LEAST_INRADIUS)};
    for (int axis = 0; axis < 3; axis++) {
        sphere.center[axis] = shape->center[axis];
        for (int own_axis = 0; own_axis < 3; own_axis++) {
            sphere.axes[own_axis][axis] = shape->axes[own_axis][axis];
        }
    }
    return sphere;
}

/* The drag that balances an acceleration at this speed, or none if that is 0. */
static float drag_for_speed(float acceleration, float speed) {
    return speed > 0 ? fabsf(acceleration) / speed : 0;
}

/* With no drag, a vortex would spin up for ever, and smoke would swing through an attractor and
 * mix. Unless these are given a speed, they settle at the one whose centripetal acceleration at
 * `radius` cells is their strength. A vortex's `inward` is then on the same scale as that. */
static float settling_drag(const Domain *domain, const flue_force *force, float radius) {
    const float usual_speed = sqrtf(fabsf(force->strength) * radius * domain->cell_size);
    return drag_for_speed(force->strength, force->speed > 0 ? force->speed : usual_speed);
}

static void set_vortex_rates(const Domain *domain, PlacedForce *placed) {
    const flue_force *force = placed->force;
    const float radius = vortex_radius(domain, &placed->stamp.shape, placed->direction);
    placed->core = MAX(VORTEX_CORE * radius, LEAST_CORE);
    placed->along = force->strength;
    placed->inward = force->inward;
    placed->lift = domain->grid.dim == 3 ? force->lift : 0;
    placed->drag = settling_drag(domain, force, radius);
}

/* A push along the curve would make a jet, which goes straight on at the first bend. So the fluid's
 * velocity is drawn to the curve's own, by a drag that is strong enough to turn it. */
static void set_curve_rates(const Domain *domain, PlacedForce *placed) {
    const flue_force *force = placed->force;
    const float radius = guiding_radius(domain, &placed->stamp.shape);
    const float speed = MAX(fabsf(force->strength), fabsf(force->inward));
    placed->core = MAX(CURVE_CORE * radius, LEAST_CORE);
    placed->drag = speed / (CURVE_SLIP * radius * domain->cell_size);
    placed->along = placed->drag * force->strength;
    placed->inward = placed->drag * (CURVE_PULL * fabsf(force->strength) + force->inward);
}

PlacedForce place_force(const Domain *domain, const Object *object, const Shape *shape) {
    const flue_force *force = &object->force;
    const int dim = domain->grid.dim;
    const bool is_curve = force->kind == FLUE_FORCE_CURVE;
    const Shape thick =
        is_curve ? inscribed_sphere(shape, dim) : shape_thickened(*shape, dim, LEAST_INRADIUS);
    const float falloff = MIN(force->falloff / domain->cell_size, shape_inradius(&thick, dim));
    const float margin = OUTER_EDGE + 1;
    PlacedForce placed = {
        .force = force,
        .stamp = {.shape = thick, .outer = OUTER_EDGE, .width = 1 + falloff, .stagger = CENTERS},
        .cells = is_curve ? cells_round_curve(domain, force, &thick, margin)
                          : shape_box(&thick, dim, margin),
        .core = LEAST_CORE};
    find_direction(force, shape, dim, placed.direction);
    switch (force->kind) {
    case FLUE_FORCE_VORTEX:
        set_vortex_rates(domain, &placed);
        break;
    case FLUE_FORCE_CURVE:
        set_curve_rates(domain, &placed);
        break;
    case FLUE_FORCE_ATTRACT:
        placed.inward = force->strength;
        placed.drag = settling_drag(domain, force, radius_in_lattice(domain, &thick));
        break;
    case FLUE_FORCE_REPEL:
        placed.inward = -force->strength;
        placed.drag = drag_for_speed(force->strength, force->speed);
        break;
    case FLUE_FORCE_DRAG:
        placed.drag = force->strength;
        break;
    case FLUE_FORCE_SINK:
    case FLUE_FORCE_BURST:
        placed.swelling = (force->kind == FLUE_FORCE_SINK ? -force->strength : force->strength) *
                          swelling_per_speed(domain, shape, &thick);
        break;
    default:
        placed.along = force->strength;
        placed.drag = drag_for_speed(force->strength, force->speed);
        break;
    }
    return placed;
}

static RigidMotion latest_motion(const Objects *objects, const Object *object) {
    const float scale = objects->cell_size / (float)(objects->step_end - objects->step_start);
    const Shape *now = &object->placed;
    const Shape *then = &object->previous;
    RigidMotion motion = {0};
    for (int axis = 0; axis < 3 && object->moved; axis++) {
        motion.center[axis] = scale * (now->center[axis] - then->center[axis]);
        for (int own_axis = 0; own_axis < 3; own_axis++) {
            motion.axes[own_axis][axis] =
                scale * (now->axes[own_axis][axis] - then->axes[own_axis][axis]);
        }
    }
    return motion;
}

PlacedForce place_force_during(const Domain *domain, const Objects *objects, const Object *object,
                               Period on) {
    ensure_same_lattice(objects, domain->cell_size);
    const Shape shape = object_shape_at(objects, object, (on.from + on.to) / 2);
    PlacedForce placed = place_force(domain, object, &shape);
    placed.motion = latest_motion(objects, object);
    return placed;
}
