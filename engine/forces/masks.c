#include "engine/forces/masks.h"

/* A plume from an emitter of density 1 is above the first for most of its height, and a flame is
 * well above the second. Lower levels would let in the haze round them. */
#define USUAL_SMOKE_LEVEL 0.2f
#define USUAL_HEAT_LEVEL 300.0f /* K above ambient */

/* A domain always has a density, so that stands in, with no weight, for a missing temperature. */
static ForceMask mask_with_scales(const Domain *domain, float per_density, float per_kelvin) {
    const float *density = field_array(domain, FIELD_DENSITY);
    const float *temperature = field_array(domain, FIELD_TEMPERATURE);
    return (ForceMask){.field = {density, temperature ? temperature : density},
                       .scale = {per_density, temperature ? per_kelvin : 0}};
}

ForceMask force_mask(const Domain *domain, int32_t kind, float level) {
    switch (kind) {
    case FLUE_MASK_SMOKE:
        return mask_with_scales(domain, 1 / (level > 0 ? level : USUAL_SMOKE_LEVEL), 0);
    case FLUE_MASK_HEAT:
        return mask_with_scales(domain, 0, 1 / (level > 0 ? level : USUAL_HEAT_LEVEL));
    default:
        return (ForceMask){0};
    }
}

ForceMask smoke_or_heat(const Domain *domain) {
    return mask_with_scales(domain, 1 / USUAL_SMOKE_LEVEL, 1 / USUAL_HEAT_LEVEL);
}
