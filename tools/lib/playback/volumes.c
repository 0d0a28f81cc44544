#include "tools/lib/playback/volumes.h"

#include "tools/lib/support/macros.h"
#include "tools/lib/support/queries.h"

#include <math.h>

typedef struct Surfaces {
    flue_view distances[FLUE_MAX_LIQUIDS];
    int count;
    double cell_size; /* m */
} Surfaces;

/* Shares out what fills a cell. A liquid whose surface is a cell further away than the nearest
 * one's gets none, so two that meet in a plane share by where that cuts the cell. */
static void share_cell(const Surfaces *surfaces, ptrdiff_t cell, double volume,
                       LiquidAmount *amounts) {
    double distance[FLUE_MAX_LIQUIDS]; /* cells */
    double nearest = INFINITY;
    for (int liquid = 0; liquid < surfaces->count; liquid++) {
        const flue_view *view = &surfaces->distances[liquid];
        distance[liquid] = view->scale * view->data[cell] / surfaces->cell_size;
        nearest = MIN(nearest, distance[liquid]);
    }
    double weights[FLUE_MAX_LIQUIDS];
    double total = 0;
    for (int liquid = 0; liquid < surfaces->count; liquid++) {
        const double gap = MIN(distance[liquid] - nearest, 1.0);
        weights[liquid] = (1 - gap) / (1 + gap);
        total += weights[liquid];
    }
    for (int liquid = 0; liquid < surfaces->count; liquid++) {
        amounts[liquid].volume += volume * weights[liquid] / total;
    }
}

static void add_volumes(flue_sim *sim, int liquid_count, LiquidAmount *amounts) {
    const flue_info info = info_of(sim);
    const flue_view filled = view_of(sim, FLUE_FIELD_LIQUID);
    const double cell_volume = pow(info.cell_size, info.dimensions);
    Surfaces surfaces = {.count = liquid_count, .cell_size = info.cell_size};
    for (int liquid = 0; liquid < liquid_count; liquid++) {
        surfaces.distances[liquid] = own_distance_view(sim, liquid);
    }
    for (int z = 0; z < filled.count[2]; z++) {
        for (int y = 0; y < filled.count[1]; y++) {
            for (int x = 0; x < filled.count[0]; x++) {
                const ptrdiff_t cell = (ptrdiff_t)(x + y * filled.stride[1] + z * filled.stride[2]);
                share_cell(&surfaces, cell, cell_volume * filled.data[cell], amounts);
            }
        }
    }
}

void measure_liquids(flue_sim *sim, LiquidAmount amounts[FLUE_MAX_LIQUIDS]) {
    const flue_liquid_view particles = liquid_view_of(sim);
    for (int liquid = 0; liquid < FLUE_MAX_LIQUIDS; liquid++) {
        amounts[liquid] = (LiquidAmount){0};
    }
    for (int k = 0; k < particles.count; k++) {
        amounts[particles.liquid ? (int)particles.liquid[k] : 0].particles++;
    }
    if (particles.liquid_count > 0) {
        add_volumes(sim, particles.liquid_count, amounts);
    }
}
