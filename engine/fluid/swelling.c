#include "engine/fluid/swelling.h"

#include "engine/fluid/combustion.h"

Swelling swelling_of(const Domain *domain, const flue_settings *settings) {
    if (has_field(domain, FIELD_SWELLING)) {
        return (Swelling){.values = field_array(domain, FIELD_SWELLING), .scale = 1};
    }
    return (Swelling){.values = expanding_flame(domain, settings), .scale = settings->expansion};
}

void start_swelling(const Domain *domain, const flue_settings *settings) {
    if (!has_field(domain, FIELD_SWELLING)) {
        return;
    }
    const BlendArgs args = {.out = field_array(domain, FIELD_SWELLING),
                            .a = expanding_flame(domain, settings),
                            .a_weight = settings->expansion,
                            .low = -VALUE_LIMIT,
                            .high = VALUE_LIMIT};
    if (args.a) {
        RUN(domain, blend, args, .box = grid_box(&domain->grid));
    } else {
        fill_array(domain, args.out, 0, grid_box(&domain->grid));
    }
}
