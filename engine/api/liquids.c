/* The public calls that add liquids, pour them, and view their particles. */
#include "engine/api/objects.h"
#include "engine/api/water.h"
#include "engine/liquid/pouring.h"
#include "engine/liquid/splat.h"
#include "engine/objects/solids.h"

#define MAX_POURING_SPEED 1e4 /* m/s, as for a tap */

/* A brush pours again and again, so room grows by this fraction more than a later pour needs. */
enum { SPARE_ROOM_DIVISOR = 8 };

flue_status check_liquid_number(flue_sim *sim, int32_t number) {
    REQUIRE_SIM(sim);
    if (number < 0 || number >= sim->liquids.count) {
        return REFUSE(&sim->error, "there is no liquid %d: they count from 0, and there are %d",
                      number, sim->liquids.count);
    }
    return FLUE_OK;
}

static flue_status check_grid_for_liquids(flue_sim *sim) {
    if (sim->detail) {
        return REFUSE(&sim->error, "liquids cannot have detail: set detail.factor to 1");
    }
    if (sim->gas.domain.lattice.follow) {
        return REFUSE(&sim->error, "liquids need a grid that stays put: turn grid.follow off");
    }
    if (sim->waves) {
        return REFUSE(&sim->error, "a surface of waves cannot hold liquids");
    }
    for (int side = 0; side < 2 * sim_dim(sim); side++) {
        const int32_t kind = sim->gas.domain.lattice.boundary[side];
        if (kind == FLUE_BOUNDARY_PERIODIC || kind == FLUE_BOUNDARY_INFLOW) {
            return REFUSE(&sim->error, "liquids need a grid with no periodic side and no inflow");
        }
    }
    return FLUE_OK;
}

flue_status flue_add_liquid(flue_sim *sim, const flue_liquid *liquid, int32_t *number) {
    REQUIRE_SIM(sim);
    TRY(check_one_process(sim, "liquids"));
    Liquids *liquids = &sim->liquids;
    flue_liquid checked;
    TRY(copy_in(FLUE_STRUCT_LIQUID, liquid, &checked, &sim->error));
    TRY(check_grid_for_liquids(sim));
    if (liquids->count == FLUE_MAX_LIQUIDS) {
        return report(&sim->error, FLUE_ERROR_LIMIT, "the limit is %d different liquids",
                      FLUE_MAX_LIQUIDS);
    }
    liquids->material[liquids->count++] = checked;
    const flue_status status = reserve_liquids(sim, 0);
    if (status != FLUE_OK) {
        liquids->count--;
        return status;
    }
    catch_up_with_particles(sim);
    if (number) {
        *number = liquids->count - 1;
    }
    return FLUE_OK;
}

flue_status flue_get_liquid(flue_sim *sim, int32_t number, flue_liquid *liquid) {
    TRY(check_liquid_number(sim, number));
    return copy_out(FLUE_STRUCT_LIQUID, &sim->liquids.material[number], liquid, &sim->error);
}

flue_status flue_set_liquid(flue_sim *sim, int32_t number, const flue_liquid *liquid) {
    flue_liquid checked;
    TRY(check_liquid_number(sim, number));
    TRY(copy_in(FLUE_STRUCT_LIQUID, liquid, &checked, &sim->error));
    flue_liquid *material = &sim->liquids.material[number];
    const flue_liquid before = *material;
    *material = checked;
    const flue_status status = reserve_liquids(sim, 0);
    if (status != FLUE_OK) {
        *material = before;
    }
    return status;
}

typedef struct Pour {
    Liquids *liquids;
    const Shape *shape;
} Pour;

/* Cells round a pour whose faces may take its velocity. */
#define POUR_MARGIN 1

/* The next step moves the new particles with the grid's velocity, so that must be theirs. */
static void catch_up_with_pour(void *context) {
    const Pour *pour = context;
    const Box cells = shape_box(pour->shape, liquids_dim(pour->liquids), POUR_MARGIN);
    liquids_catch_up(pour->liquids);
    transfer_velocity_to_grid(pour->liquids, cells_in(pour->liquids->domain, cells));
}

flue_status pour_in_shape(flue_sim *sim, const Shape *shape, int32_t number,
                          const float velocity[3]) {
    Liquids *liquids = &sim->liquids;
    TRY(check_liquid_number(sim, number));
    solids_catch_up_now(&sim->gas.domain, &sim->objects);
    const int limit = sim->settings.max_particles;
    const int64_t count = count_after_pouring(liquids, shape, limit);
    if (count > limit) {
        return report(&sim->error, FLUE_ERROR_LIMIT,
                      "the liquids would have more particles than max_particles, which is %d",
                      limit);
    }
    if (count > liquids->particles.capacity) {
        const int spare = liquids->particles.count / SPARE_ROOM_DIVISOR;
        TRY(reserve_liquids(sim, (int)MIN(count + spare, limit)));
    }
    pour_liquid(liquids, shape, number, velocity);
    Pour pour = {.liquids = liquids, .shape = shape};
    runtime_run(&sim->runtime, sim_cell_count(sim), catch_up_with_pour, &pour);
    return FLUE_OK;
}

flue_status flue_pour(flue_sim *sim, const flue_shape *shape, int32_t liquid,
                      const float velocity[3]) {
    REQUIRE_SIM(sim);
    static const float at_rest[3] = {0};
    velocity = velocity ? velocity : at_rest;
    TRY(check_numbers("velocity", velocity, 3, -MAX_POURING_SPEED, MAX_POURING_SPEED, &sim->error));
    flue_shape own;
    TRY(copy_shape_in(sim, shape, &own));
    const Pose pose = pose_make(own.center, own.rotation);
    const Shape placed =
        place_shape(&own, &pose, sim->gas.time, sim_dim(sim), sim->gas.domain.cell_size);
    const flue_status status = pour_in_shape(sim, &placed, liquid, velocity);
    memory_release(&sim->runtime.memory, (void *)own.samples);
    return status;
}

flue_status flue_view_liquids(flue_sim *sim, flue_liquid_view *particles) {
    REQUIRE_SIM(sim);
    const Liquids *liquids = &sim->liquids;
    float *const *array = liquids->particles.array;
    flue_liquid_view view = {.liquid_count = liquids->count,
                             .count = liquids->particles.count,
                             .spacing = particle_spacing(liquids),
                             .liquid = liquids->count > 1 ? array[PARTICLE_LIQUID] : NULL,
                             .foam = array[PARTICLE_FOAM]};
    for (int axis = 0; axis < 3; axis++) {
        view.position[axis] = array[PARTICLE_POSITION + axis];
        view.velocity[axis] = array[PARTICLE_VELOCITY + axis];
    }
    return copy_out(FLUE_STRUCT_LIQUID_VIEW, &view, particles, &sim->error);
}
