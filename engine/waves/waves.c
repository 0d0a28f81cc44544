#include "engine/waves/waves.h"

#include "engine/core/numbers.h"

#include <math.h>

void add_water(const Waves *waves, ptrdiff_t cell, float rise) {
    float *height = field_array(waves->domain, FIELD_HEIGHT) + cell;
    float *remainder = field_array(waves->domain, FIELD_HEIGHT_REMAINDER) + cell;
    const float before = *height;
    const float owed = rise + *remainder;
    *height = MAX(before + owed, ground_level(waves, cell));
    *remainder = owed - (*height - before);
}

bool waves_are_possible(const Waves *waves) {
    const Domain *domain = waves->domain;
    const FieldSet fields = WAVE_FIELDS | FIELD_BITS(FIELD_VELOCITY, 2);
    bool is_possible = true;
    for (int field = 0; field < FIELD_COUNT; field++) {
        const Box nodes = fields & FIELD_BIT(field) ? field_nodes(domain, field) : (Box){0};
        for (int y = 0; y < nodes.high[1]; y++) {
            for (int x = 0; x < nodes.high[0]; x++) {
                const ptrdiff_t i = grid_index(&domain->grid, x, y, 0);
                is_possible &= fabsf(field_array(domain, field)[i]) <= VALUE_LIMIT;
                is_possible &= field != FIELD_HEIGHT || water_depth(waves, i) >= 0;
            }
        }
    }
    return is_possible;
}

static void lower_land(const void *context, const Span *span) {
    const Waves *waves = context;
    float *height = field_array(waves->domain, FIELD_HEIGHT);
    FOR_CELLS (span, at, i) {
        height[i] = water_depth(waves, i) > 0 ? height[i] : MIN(height[i], 0);
    }
}

void lower_land_to_rest(const Waves *waves) {
    const Domain *domain = waves->domain;
    RUN_FUNCTION(domain, lower_land, "lower land", *waves, .box = grid_box(&domain->grid));
    domain_finish(domain);
}

static void raise_surface(const void *context, const Span *span) {
    const Waves *waves = context;
    float *height = field_array(waves->domain, FIELD_HEIGHT);
    FOR_CELLS (span, at, i) {
        height[i] = MAX(height[i], ground_level(waves, i));
    }
}

void raise_surface_to_ground(const Waves *waves) {
    const Domain *domain = waves->domain;
    const Box cells = grid_box(&domain->grid);
    fill_array(domain, field_array(domain, FIELD_HEIGHT_REMAINDER), 0, cells);
    RUN_FUNCTION(domain, raise_surface, "raise surface", *waves, .box = cells,
                 .out = {field_output(domain, FIELD_HEIGHT)});
    domain_finish(domain);
}
