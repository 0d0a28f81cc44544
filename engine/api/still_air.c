#include "engine/api/still_air.h"

#include "engine/api/views.h"
#include "engine/trails/trails.h"

bool settings_move_air(const flue_settings *settings) {
    return dot3(settings->wind, settings->wind) > 0 || settings->turbulence > 0;
}

static bool is_all_zero(const flue_sim *sim, int field) {
    const flue_view view = field_view(sim, field);
    for (int row = 0; row < view_row_count(&view); row++) {
        const float *values = view.data + view_row_start(&view, row);
        for (int x = 0; x < view.count[0]; x++) {
            if (values[x] != 0) {
                return false;
            }
        }
    }
    return true;
}

bool air_is_in_use(const flue_sim *sim) {
    bool is_in_use = settings_move_air(&sim->settings) || flue_next_id(sim, FLUE_KIND_EMITTER, 0);
    is_in_use |= any_trails(&sim->bodies);
    for (int side = 0; side < 2 * sim_dim(sim); side++) {
        is_in_use |= sim->gas.domain.lattice.side_heated[side] != 0;
    }
    const FieldSet of_air = carried_fields() | FIELD_BITS(FIELD_VELOCITY, 3);
    for (int field = 0; field < FIELD_COUNT && !is_in_use; field++) {
        is_in_use = of_air & FIELD_BIT(field) && !is_all_zero(sim, field);
    }
    return is_in_use;
}

static void give_liquids_their_own_velocity(void *context) {
    const Domain *domain = context;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const int own = FIELD_LIQUID_VELOCITY + axis;
        const Box nodes = field_nodes(domain, own);
        copy_array(domain, field_array(domain, own), field_array(domain, FIELD_VELOCITY + axis),
                   nodes);
        fill_ghosts(domain, own, nodes);
    }
}

flue_status wake_air(flue_sim *sim) {
    if (air_is_simulated(&sim->liquids)) {
        return FLUE_OK;
    }
    TRY(sim_reserve(sim, FIELD_BIT(FIELD_LIQUID_VELOCITY)));
    runtime_run(&sim->runtime, sim_cell_count(sim), give_liquids_their_own_velocity,
                &sim->gas.domain);
    sim->gas.needs_projection = true;
    return FLUE_OK;
}
