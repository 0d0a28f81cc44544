#include "engine/fluid/totals.h"

#include "engine/core/numbers.h"

/* A field is scaled by no more than this, in case nearly all of it was lost. */
#define LARGEST_RESCALE 1e6

static void scale_field(const Domain *domain, int field, float factor) {
    const BlendArgs args = {.out = field_array(domain, field),
                            .a = field_array(domain, field),
                            .a_weight = factor,
                            .low = -VALUE_LIMIT,
                            .high = VALUE_LIMIT};
    RUN(domain, blend, args, .box = grid_box(&domain->grid), .out = {field_output(domain, field)});
}

void restore_totals(const Domain *domain, const Totals *totals) {
    domain_charge_to(domain, FLUE_STAGE_ADVECT);
    float density_factor = 1; /* the density comes before the fields that are stored times it */
    for (int field = 0; field < FIELD_COUNT; field++) {
        float factor = field_table[field].is_premultiplied ? density_factor : 1;
        if (totals->fields & FIELD_BIT(field)) {
            const double found = sum_field(domain, field);
            factor =
                found > 0 ? (float)CLAMP(totals->wanted[field] / found, 0, LARGEST_RESCALE) : 1;
        }
        if (field == FIELD_DENSITY) {
            density_factor = factor;
        }
        if (factor != 1 && has_field(domain, field)) {
            scale_field(domain, field, factor);
        }
    }
}
