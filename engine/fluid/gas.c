#include "engine/fluid/gas.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/fluid/advection.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/diffusion.h"
#include "engine/fluid/forces.h"
#include "engine/objects/solids.h"
#include "engine/objects/swept_cells.h"

/* Each stage returns its scratch arrays, so the step needs as many as the stage that needs most. */
static int scratch_count(int dim, FieldSet fields, const flue_settings *settings) {
    const bool with_solids = fields & FIELD_BIT(FIELD_SOLID_DISTANCE);
    const int counts[] = {advection_scratch_count(dim, fields, settings),
                          with_solids ? refill_scratch_count(fields) : 0, DIFFUSION_SCRATCH_COUNT,
                          forces_scratch_count(dim),
                          projection_scratch_count(settings, with_solids)};
    int most = 0;
    for (int k = 0; k < COUNT_OF(counts); k++) {
        most = MAX(most, counts[k]);
    }
    return most;
}

static flue_status reserve_fields(Gas *gas, FieldSet fields, const flue_settings *settings) {
    const int dim = gas->domain.grid.dim;
    fields |= present_fields(&gas->domain);
    fields = complete_fields(fields | combustion_fields(fields, settings), dim);
    if (fields & FIELD_BIT(FIELD_SOLID_DISTANCE) && !has_solids(&gas->domain)) {
        TRY(projection_reserve_solids(&gas->projection));
    }
    return domain_reserve(&gas->domain, fields, scratch_count(dim, fields, settings));
}

flue_status gas_create(Gas *gas, Runtime *runtime, const flue_grid *lattice, Box window,
                       const flue_settings *settings) {
    Domain *domain = &gas->domain;
    TRY(domain_create(domain, runtime, lattice, window));
    domain_set_wind(domain, settings->wind);
    gas->needs_projection = domain->boundary.has_inflow;

    FieldSet fields =
        FIELD_BITS(FIELD_VELOCITY, 3) | FIELD_BIT(FIELD_DENSITY) | FIELD_BIT(FIELD_PRESSURE);
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        fields |= lattice->side_heated[side] ? FIELD_BIT(FIELD_TEMPERATURE) : 0;
    }
    TRY(reserve_fields(gas, fields, settings));
    TRY(runtime_get_rows(runtime, &domain->grid, &gas->row_burnt));
    TRY(transport_rows_create(&gas->transport, domain));
    return projection_create(&gas->projection, domain);
}

void gas_free(Gas *gas) {
    if (gas->domain.runtime) {
        projection_free(&gas->projection);
        transport_rows_free(&gas->transport, &gas->domain.runtime->memory);
        memory_release(&gas->domain.runtime->memory, gas->row_burnt);
        domain_free(&gas->domain);
    }
}

flue_status gas_reserve(Gas *gas, FieldSet fields, const flue_settings *settings,
                        const Objects *objects) {
    const bool had_solids = has_solids(&gas->domain);
    TRY(reserve_fields(gas, fields, settings));
    if (has_solids(&gas->domain) && !had_solids) {
        solids_rebuild_now(&gas->domain, objects, grid_window(&gas->domain.grid));
    }
    return FLUE_OK;
}
