/* Each sum is in double precision and in one order, so it is the same on any number of threads.
 * Ranks take turns to add their slabs. */
#include "tools/lib/playback/totals.h"

#include "tools/lib/support/cluster.h"

#include <math.h>
#include <string.h>

/* The fraction of the burning that lies below a flame's tip, as FDS's validation guide takes it. */
#define BELOW_TIP 0.99

#define DENSITY_OF_WAVES 1000 /* kg/m^3 */

/* Returns `absent` if the simulation has no such field. */
static double value_in(const flue_view *view, const int at[3], double absent) {
    if (!view->data) {
        return absent;
    }
    return view->data[at[0] * view->stride[0] + at[1] * view->stride[1] + at[2] * view->stride[2]];
}

/* The nodes of a field that this process holds, from `low` up to `high`. */
typedef struct Nodes {
    int low[3], high[3];
} Nodes;

static Nodes own_nodes(flue_sim *sim, int32_t field) {
    const flue_view view = view_of(sim, field);
    Nodes nodes = {.high = {view.count[0], view.count[1], view.count[2]}};
    if (cluster) {
        const Slab slab = cluster->slab_of(sim, field, cluster->rank);
        const int axis = info_of(sim).dimensions == 3 ? 2 : 1;
        nodes.low[axis] = slab.low;
        nodes.high[axis] = slab.high;
    }
    return nodes;
}

/* A loop that declares `at`, and sets it to each of them in turn. */
#define FOR_CELLS(at, nodes) \
    for (int at[3] = {0, 0, (nodes).low[2]}; (at)[2] < (nodes).high[2]; (at)[2]++) \
        for ((at)[1] = (nodes).low[1]; (at)[1] < (nodes).high[1]; (at)[1]++) \
            for ((at)[0] = 0; (at)[0] < (nodes).high[0]; (at)[0]++)

double field_total(flue_sim *sim, int32_t field) {
    double total = 0;
    flue_total(sim, field, &total);
    return total;
}

double field_maximum(flue_sim *sim, int32_t field) {
    const flue_view view = view_of(sim, field);
    const Nodes nodes = own_nodes(sim, field);
    double maximum = -INFINITY;
    begin_turn(&maximum, sizeof maximum);
    FOR_CELLS (at, nodes) {
        maximum = MAX(maximum, value_in(&view, at, 0));
    }
    end_turn(&maximum, sizeof maximum);
    return maximum;
}

double mean_in_air(flue_sim *sim, int32_t field) {
    const flue_view view = view_of(sim, field);
    const flue_view to_solid = view_of(sim, FLUE_FIELD_DISTANCE);
    const flue_view to_liquid = view_of(sim, FLUE_FIELD_LIQUID_DISTANCE);
    if (!view.data) { /* it is the same everywhere */
        float value = 0;
        flue_sample(sim, field, (float[3]){0}, 1, &value);
        return value;
    }
    const Nodes nodes = own_nodes(sim, field);
    struct {
        double sum, cells;
    } total = {0};
    begin_turn(&total, sizeof total);
    FOR_CELLS (at, nodes) {
        if (value_in(&to_solid, at, 1) > 0 && value_in(&to_liquid, at, 1) >= 0) {
            total.sum += value_in(&view, at, 0);
            total.cells++;
        }
    }
    end_turn(&total, sizeof total);
    return view.scale * total.sum / MAX(total.cells, 1);
}

enum { LAYERS_AT_ONCE = 256 };

/* The sums of a field's level layers, which are found a batch at a time. */
typedef struct Layers {
    flue_view view;
    Nodes nodes;
    double sums[LAYERS_AT_ONCE];
} Layers;

/* Ask for them in order, from 0 on. */
static double sum_of_layer(Layers *layers, int y) {
    if (y % LAYERS_AT_ONCE == 0) {
        Nodes batch = layers->nodes;
        batch.low[1] = MAX(batch.low[1], y);
        batch.high[1] = MIN(batch.high[1], y + LAYERS_AT_ONCE);
        memset(layers->sums, 0, sizeof layers->sums);
        begin_turn(layers->sums, sizeof layers->sums);
        FOR_CELLS (at, batch) {
            layers->sums[at[1] - y] += value_in(&layers->view, at, 0);
        }
        end_turn(layers->sums, sizeof layers->sums);
    }
    return layers->sums[y % LAYERS_AT_ONCE];
}

/* It is the grid's floor if that is higher, or if there is no such emitter. */
static double height_of_lowest_burner(const Play *play) {
    double lowest = INFINITY;
    for (size_t k = 0; k < play->next_item; k++) {
        flue_shape shape;
        flue_shape_init(&shape);
        if (item_emits_fuel(&play->scene->items[k]) &&
            flue_get_shape(play_shown(play), play->ids[k], &shape) == FLUE_OK) {
            lowest = MIN(lowest, shape.center[1]);
        }
    }
    return isinf(lowest) ? 0 : MAX(lowest, 0);
}

/* The burning is taken to be even within each layer of cells. */
double flame_height(const Play *play) {
    const flue_view flame = view_of(play_shown(play), FLUE_FIELD_FLAME);
    Layers layers = {.view = flame, .nodes = own_nodes(play_shown(play), FLUE_FIELD_FLAME)};
    double total = 0;
    for (int y = 0; y < flame.count[1] && flame.data; y++) {
        total += sum_of_layer(&layers, y);
    }
    double left = BELOW_TIP * total;
    for (int y = 0; y < flame.count[1] && total > 0; y++) {
        const double layer = sum_of_layer(&layers, y);
        if (layer >= left) {
            const double tip = (flame.first[1] + y + left / layer) * flame.cell_size;
            return MAX(tip - height_of_lowest_burner(play), 0);
        }
        left -= layer;
    }
    return 0;
}

static double energy_of_liquids(flue_sim *sim, int dim) {
    const flue_liquid_view particles = liquid_view_of(sim);
    double density[FLUE_MAX_LIQUIDS] = {0};
    for (int number = 0; number < particles.liquid_count; number++) {
        density[number] = material_of(sim, number).density;
    }
    double sum = 0;
    for (int k = 0; k < particles.count; k++) {
        for (int axis = 0; axis < dim; axis++) {
            const double velocity = particles.velocity[axis][k];
            sum += density[particles.liquid ? (int)particles.liquid[k] : 0] * velocity * velocity;
        }
    }
    return sum / 2 * pow(particles.spacing, dim);
}

/* What gives the mass that moves with the grid's velocity. */
typedef struct Medium {
    double air_density; /* kg/m^3 */
    double depth;       /* m of the waves at rest, or 0 */
    flue_view distance, gas_density, liquid, height, bed;
} Medium;

/* In kg/m^3, or for waves in kg/m^2. */
static double density_in(const Medium *medium, const int at[3]) {
    if (value_in(&medium->distance, at, 1) <= 0) {
        return 0;
    }
    if (medium->depth > 0) {
        const double depth =
            medium->depth + value_in(&medium->height, at, 0) - value_in(&medium->bed, at, 0);
        return DENSITY_OF_WAVES * MAX(depth, 0);
    }
    return medium->air_density * value_in(&medium->gas_density, at, 1) *
           (1 - value_in(&medium->liquid, at, 0));
}

/* A cell has the mean of the energies at its two faces across each axis. */
double kinetic_energy(flue_sim *sim) {
    const flue_info info = info_of(sim);
    const Medium medium = {.air_density = settings_of(sim).air_density,
                           .depth = waves_of(sim).depth,
                           .distance = view_of(sim, FLUE_FIELD_DISTANCE),
                           .gas_density = view_of(sim, FLUE_FIELD_GAS_DENSITY),
                           .liquid = view_of(sim, FLUE_FIELD_LIQUID),
                           .height = view_of(sim, FLUE_FIELD_HEIGHT),
                           .bed = view_of(sim, FLUE_FIELD_BED)};
    flue_view velocity[3];
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = view_of(sim, FLUE_FIELD_U + axis);
    }
    const Nodes cells = own_nodes(sim, FLUE_FIELD_DENSITY);
    if (cluster) {
        cluster->fetch_beside(sim, FLUE_FIELD_U + info.dimensions - 1);
    }
    double sum = 0;
    begin_turn(&sum, sizeof sum);
    FOR_CELLS (at, cells) {
        double squares = 0;
        for (int axis = 0; axis < info.dimensions; axis++) {
            const int above[3] = {at[0] + (axis == 0), at[1] + (axis == 1), at[2] + (axis == 2)};
            const double low = value_in(&velocity[axis], at, 0);
            const double high = value_in(&velocity[axis], above, 0);
            squares += (low * low + high * high) / 2;
        }
        sum += density_in(&medium, at) * squares;
    }
    end_turn(&sum, sizeof sum);
    return sum / 2 * pow(info.cell_size, info.dimensions) + energy_of_liquids(sim, info.dimensions);
}
