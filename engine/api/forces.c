/* The public calls on forces. */
#include "engine/api/objects.h"
#include "engine/forces/curves.h"
#include "engine/forces/placing.h"
#include "kernels/forces/kernels.h"

/* Gives a curve points of its own in place of the caller's, with its polyline after them. */
static flue_status copy_points_in(flue_sim *sim, flue_force *force) {
    const int count = force->point_count;
    if (count < 2 || count > MAX_CURVE_POINTS) {
        return REFUSE(&sim->error, "points: a curve needs from 2 to %d, and has %d",
                      MAX_CURVE_POINTS, count);
    }
    TRY(check_numbers("points", force->points, 3 * (size_t)count, -2 * MAX_DISTANCE,
                      2 * MAX_DISTANCE, &sim->error));
    float *copy = NULL;
    const size_t total = (size_t)count + (size_t)polyline_count(count);
    TRY(memory_get(&sim->runtime.memory, 3 * total * sizeof(float), &copy));
    for (int k = 0; k < 3 * count; k++) {
        copy[k] = k % 3 < sim_dim(sim) ? force->points[k] : 0;
    }
    append_polyline(copy, count);
    force->points = copy;
    return FLUE_OK;
}

/* If this succeeds, the copy owns its points. */
static flue_status copy_force_in(flue_sim *sim, const flue_force *given, flue_force *force) {
    TRY(copy_in(FLUE_STRUCT_FORCE, given, force, &sim->error));
    TRY(check_period(sim, force->start, force->stop));
    if (force->kind == FLUE_FORCE_DRAG && force->strength < 0) {
        return REFUSE(&sim->error, "strength: a drag's cannot be negative");
    }
    if (force->kind == FLUE_FORCE_CURVE) {
        return copy_points_in(sim, force);
    }
    force->point_count = 0;
    force->points = NULL;
    return FLUE_OK;
}

static flue_shape shape_for_everywhere(const flue_sim *sim, const flue_force *force) {
    const Domain *domain = &sim->gas.domain;
    flue_shape shape;
    flue_shape_init(&shape);
    shape.radius = (float)MAX_DISTANCE;
    for (int axis = 0; axis < sim_dim(sim) && force->kind != FLUE_FORCE_CURVE; axis++) {
        const float middle = (float)domain->lattice.cells[axis] * domain->cell_size / 2;
        shape.center[axis] = MIN(middle, (float)MAX_DISTANCE);
    }
    return shape;
}

flue_status flue_add_force(flue_sim *sim, const flue_shape *shape, const flue_force *force,
                           flue_id *id) {
    REQUIRE_SIM(sim);
    flue_force checked;
    TRY(copy_force_in(sim, force, &checked));
    const flue_shape everywhere = shape_for_everywhere(sim, &checked);
    Object object = {.kind = FLUE_KIND_FORCE};
    const flue_status status =
        add_object(sim, shape ? shape : &everywhere, &object, force_fields(&checked), id);
    if (status != FLUE_OK) {
        memory_release(&sim->runtime.memory, (void *)checked.points);
        return status;
    }
    sim->objects.list[sim->objects.count - 1].force = checked;
    return FLUE_OK;
}

flue_status flue_get_force(flue_sim *sim, flue_id id, flue_force *force) {
    Object *object = NULL;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_FORCE, &object));
    return copy_out(FLUE_STRUCT_FORCE, &object->force, force, &sim->error);
}

flue_status flue_set_force(flue_sim *sim, flue_id id, const flue_force *force) {
    Object *object = NULL;
    flue_force checked;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_FORCE, &object));
    TRY(copy_force_in(sim, force, &checked));
    const flue_status status = sim_reserve(sim, force_fields(&checked));
    if (status != FLUE_OK) {
        memory_release(&sim->runtime.memory, (void *)checked.points);
        return status;
    }
    memory_release(&sim->runtime.memory, (void *)object->force.points);
    object->force = checked;
    return FLUE_OK;
}
