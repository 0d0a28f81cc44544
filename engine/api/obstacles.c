/* The public calls that add and change obstacles, and their starting and stopping. */
#include "engine/api/obstacles.h"

#include "engine/api/objects.h"
#include "engine/objects/presence.h"
#include "engine/objects/solids.h"

static flue_status copy_obstacle_in(flue_sim *sim, const flue_obstacle *given, Object *object) {
    TRY(copy_in(FLUE_STRUCT_OBSTACLE, given, &object->obstacle, &sim->error));
    object->presence = presence_at(object, sim->gas.time);
    return check_period(sim, object->obstacle.start, object->obstacle.stop);
}

flue_status flue_add_obstacle(flue_sim *sim, const flue_shape *shape, const flue_obstacle *obstacle,
                              flue_id *id) {
    REQUIRE_SIM(sim);
    Object object = {.kind = FLUE_KIND_OBSTACLE};
    TRY(copy_obstacle_in(sim, obstacle, &object));
    return add_object(sim, shape, &object, FIELD_BIT(FIELD_SOLID_DISTANCE), id);
}

flue_status flue_get_obstacle(flue_sim *sim, flue_id id, flue_obstacle *obstacle) {
    Object *object = NULL;
    TRY(find_object(sim, id, &object));
    if (!can_be_obstacle(object)) { /* an emitter that collides has the defaults */
        TRY(find_object_of_kind(sim, id, FLUE_KIND_OBSTACLE, &object));
    }
    return copy_out(FLUE_STRUCT_OBSTACLE, &object->obstacle, obstacle, &sim->error);
}

flue_status flue_set_obstacle(flue_sim *sim, flue_id id, const flue_obstacle *obstacle) {
    Object *object = NULL;
    TRY(find_object_of_kind(sim, id, FLUE_KIND_OBSTACLE, &object));
    const Object old = *object;
    Object changed = old;
    TRY(copy_obstacle_in(sim, obstacle, &changed));
    if (changed.presence != old.presence) {
        changed.band = shape_box(&changed.placed, sim_dim(sim), SOLID_BAND);
        TRY(reserve_solids_for(sim, &changed));
    }
    *object = changed;

    const bool comes_or_goes = is_obstacle(object) != is_obstacle(&old);
    if (is_obstacle(&old) && (comes_or_goes || old.obstacle.no_slip != object->obstacle.no_slip)) {
        solids_invalidate(&sim->gas.domain, object->band);
    }
    if (comes_or_goes) {
        place_solids_for(sim, object, (Box){0});
        sim->gas.needs_projection = true;
        sim->gas.pressure_is_impulse = true;
    }
    return FLUE_OK;
}

bool start_and_stop_obstacles(flue_sim *sim) {
    Domain *domain = &sim->gas.domain;
    Box changed = {0};
    FOR_OBJECTS (object, &sim->objects) {
        const bool was_solid = is_obstacle(object);
        object->presence = presence_at(object, sim->gas.time);
        if (is_obstacle(object) != was_solid) {
            object->band = shape_box(&object->placed, sim_dim(sim), SOLID_BAND);
            changed = box_union(changed, object->band);
        }
    }
    if (box_is_empty(changed)) {
        return false;
    }
    domain_finish(domain);
    solids_rebuild(domain, &sim->objects, changed);
    detail_empty_solids(sim->detail);
    sim->gas.needs_projection = true;
    sim->gas.pressure_is_impulse = true; /* the old pressure may jump across a wall that has gone */
    return true;
}
