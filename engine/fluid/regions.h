/* The separate bodies of air. One with no open side cannot gain or lose volume, so whatever flows
 * or expands into it is taken as compressing all of it alike. */
#ifndef ENGINE_FLUID_REGIONS_H
#define ENGINE_FLUID_REGIONS_H

#include <flue/flue.h>

#include <stdbool.h>

/* Linked cells of one row. The first run of a region also holds the region's totals. */
typedef struct Run {
    int32_t x, length;
    int32_t parent; /* an earlier run of the same region, or itself */
    float sum;
    int32_t cells, inflow_faces;
    bool is_open;
    double total;
} Run;

typedef struct Regions {
    Run *runs;
    int32_t *first_run; /* of each row, and one past the last */
    bool any_sealed;
    bool is_current; /* the solids have not changed since they were found */
} Regions;

flue_status regions_reserve(flue_sim *sim, bool with_solids);
void regions_free(flue_sim *sim);

/* Subtracts each sealed region's mean from the split rows of b, and warns of a trapped inflow. */
void regions_remove_means(flue_sim *sim, float *b);

#endif
