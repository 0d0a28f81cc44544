/* Each row is searched from both ends, and the span that is found moves by the extremes of its own
 * velocity. So the fast core of a jet does not push the box out beyond the jet's slow head. Boxes
 * are only ever joined, which gives one result in any order. */
#include "engine/fluid/smoke_extent.h"

#include "engine/core/numbers.h"
#include "engine/core/topology.h"
#include "engine/fluid/hot_gas.h"

#include <math.h>

/* Heat counts as smoke does in the thousands of kelvin that a flame has. */
#define KELVIN_PER_DENSITY 1000.0f

/* In the physical model a kg of fuel in a cubic metre holds as much heat as this many of those.
 * Spent air cannot be seen, and matters only once it is some percent of the gas. */
#define DENSITY_PER_FUEL 25.0f
#define PRODUCTS_PER_DENSITY 50.0f

/* Loops over this many values have a fixed length, which the compiler makes vectors of. */
enum { AT_ONCE = 16 };

enum { ROWS_PER_TASK = 256 };

/* Cells. Any painted wall has a centre this near to it. */
#define WALL_DISTANCE 1.0f

float negligible_value(const flue_settings *settings, int field) {
    const float threshold = settings->follow_threshold;
    switch (field) {
    case FIELD_TEMPERATURE:
        return threshold * KELVIN_PER_DENSITY;
    case FIELD_FUEL:
        return is_physical(settings) ? threshold / DENSITY_PER_FUEL : threshold;
    case FIELD_PRODUCTS:
        return threshold * PRODUCTS_PER_DENSITY;
    default:
        return threshold;
    }
}

/* A ball of gas must move half of its own volume of air (Batchelor, 1967). */
float acceleration_of_gas(const flue_settings *settings, float gas_density) {
    return settings->gravity * (1 - gas_density) / (gas_density + 0.5f);
}

static bool any_above(const float values[AT_ONCE], float threshold) {
    int count = 0;
    for (int k = 0; k < AT_ONCE; k++) {
        count += fabsf(values[k]) > threshold;
    }
    return count > 0;
}

/* Some cells of a row. There are none if `end` is no more than `start`. */
typedef struct RowSpan {
    int start, end;
} RowSpan;

/* From the first value whose magnitude is above the threshold to the last. */
static RowSpan span_above(const float *row, int count, float threshold) {
    RowSpan span = {.end = count};
    while (span.start + AT_ONCE <= count && !any_above(row + span.start, threshold)) {
        span.start += AT_ONCE;
    }
    while (span.start < count && fabsf(row[span.start]) <= threshold) {
        span.start++;
    }
    while (span.end - AT_ONCE >= span.start && !any_above(row + span.end - AT_ONCE, threshold)) {
        span.end -= AT_ONCE;
    }
    while (span.end > span.start && fabsf(row[span.end - 1]) <= threshold) {
        span.end--;
    }
    return span;
}

Box box_stretched(Box box, int axis, float down, float up) {
    const float low = (float)box.low[axis] + floorf(MIN(down, 0));
    const float high = (float)box.high[axis] + ceilf(MAX(up, 0));
    box.low[axis] = (int)MAX(low, -FURTHEST_CELL);
    box.high[axis] = (int)MIN(high, FURTHEST_CELL);
    return box;
}

Box grown_by(Box box, int dim, float cells) {
    for (int axis = 0; axis < dim && !box_is_empty(box); axis++) {
        box = box_stretched(box, axis, -cells, cells);
    }
    return box;
}

/* It always includes zero. */
typedef struct Range {
    float least, most;
} Range;

static Range range_of(const float *row, RowSpan span) {
    float least[AT_ONCE] = {0};
    float most[AT_ONCE] = {0};
    int x = span.start;
    for (; x + AT_ONCE <= span.end; x += AT_ONCE) {
        for (int k = 0; k < AT_ONCE; k++) {
            least[k] = MIN(least[k], row[x + k]);
            most[k] = MAX(most[k], row[x + k]);
        }
    }
    Range range = {0};
    for (int k = 0; k < AT_ONCE; k++) {
        const float rest = x + k < span.end ? row[x + k] : 0;
        range.least = MIN(range.least, MIN(least[k], rest));
        range.most = MAX(range.most, MAX(most[k], rest));
    }
    return range;
}

typedef struct Search {
    const Domain *domain;
    const flue_settings *settings;
    Box cells;
    float dt;
    Box found[MAX_THREADS]; /* by each worker, from the window's corner */
} Search;

/* `first` is the index of the row's first cell that is searched. */
static RowSpan span_of_smoke(const Search *search, ptrdiff_t first) {
    const int count = search->cells.high[0] - search->cells.low[0];
    RowSpan all = {.start = count};
    for (int field = 0; field < FIELD_COUNT; field++) {
        const FieldInfo *info = &field_table[field];
        if (info->is_carried && !info->is_premultiplied && has_field(search->domain, field)) {
            const RowSpan span = span_above(field_array(search->domain, field) + first, count,
                                            negligible_value(search->settings, field));
            if (span.start < span.end) {
                all = (RowSpan){.start = MIN(all.start, span.start), .end = MAX(all.end, span.end)};
            }
        }
    }
    return all;
}

static Range physical_rise_of(const Search *search, const float *gas_density, RowSpan span) {
    float lightest = 1;
    float heaviest = 1;
    for (int x = span.start; x < span.end; x++) {
        lightest = MIN(lightest, gas_density[x]);
        heaviest = MAX(heaviest, gas_density[x]);
    }
    const float scale = search->dt * search->dt / (2 * search->domain->cell_size);
    const float of_light = scale * acceleration_of_gas(search->settings, lightest);
    const float of_heavy = scale * acceleration_of_gas(search->settings, heaviest);
    return (Range){.least = MIN(of_light, of_heavy), .most = MAX(of_light, of_heavy)};
}

/* The cells by which buoyancy moves a span from rest. */
static Range rise_of(const Search *search, ptrdiff_t first, RowSpan span) {
    const float *gas_density = varying_density(search->domain, search->settings);
    if (gas_density) {
        return physical_rise_of(search, gas_density + first, span);
    }
    const int fields[2] = {FIELD_DENSITY, FIELD_TEMPERATURE};
    const float accelerations[2] = {search->settings->density_buoyancy,
                                    search->settings->heat_buoyancy};
    Range rise = {0};
    for (int k = 0; k < 2; k++) {
        if (accelerations[k] != 0 && has_field(search->domain, fields[k])) {
            const Range values = range_of(field_array(search->domain, fields[k]) + first, span);
            const float scale =
                accelerations[k] * search->dt * search->dt / (2 * search->domain->cell_size);
            rise.least += MIN(scale * values.least, scale * values.most);
            rise.most += MAX(scale * values.least, scale * values.most);
        }
    }
    return rise;
}

/* Along the row, each part of a span moves from its own place. */
static Box carried_along_row(const Search *search, ptrdiff_t first, RowSpan span, Box row) {
    const float *velocity = field_array(search->domain, FIELD_VELOCITY) + first;
    const float cells_per_speed = search->dt / search->domain->cell_size;
    float low = (float)span.start;
    float high = (float)span.end;
    for (int x = span.start; x <= span.end; x++) {
        const float arrival = (float)x + velocity[x] * cells_per_speed;
        low = MIN(low, arrival);
        high = MAX(high, arrival);
    }
    return box_stretched(row, 0, low - (float)span.start, high - (float)span.end);
}

static Box extent_of_row(const Search *search, int y, int z) {
    const Domain *domain = search->domain;
    const int x = search->cells.low[0];
    const ptrdiff_t first = grid_index(&domain->grid, x, y, z);
    const RowSpan span = span_of_smoke(search, first);
    Box box = {.low = {x + span.start, y, z}, .high = {x + span.end, y + 1, z + 1}};
    if (box_is_empty(box) || search->dt == 0) {
        return box;
    }
    const float cells_per_speed = search->dt / domain->cell_size;
    for (int axis = 1; axis < domain->grid.dim; axis++) {
        const Range speed = range_of(field_array(domain, FIELD_VELOCITY + axis) + first, span);
        const Range rise = axis == 1 ? rise_of(search, first, span) : (Range){0};
        box = box_stretched(box, axis, speed.least * cells_per_speed + rise.least,
                            speed.most * cells_per_speed + rise.most);
    }
    return carried_along_row(search, first, span, box);
}

static int row_count_of(Box cells) {
    return (cells.high[1] - cells.low[1]) * (cells.high[2] - cells.low[2]);
}

static void search_rows(void *context, int task, int worker) {
    Search *search = context;
    const Box *cells = &search->cells;
    const int height = cells->high[1] - cells->low[1];
    const int end = MIN((task + 1) * ROWS_PER_TASK, row_count_of(*cells));
    Box found = search->found[worker];
    for (int row = task * ROWS_PER_TASK; row < end; row++) {
        found = box_union(found, extent_of_row(search, cells->low[1] + row % height,
                                               cells->low[2] + row / height));
    }
    search->found[worker] = found;
}

static void search_all_rows(void *context) {
    Search *search = context;
    const int tasks = (row_count_of(search->cells) + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    team_run(&search->domain->runtime->team, search_rows, search, tasks);
}

Box smoke_extent(const Domain *domain, const flue_settings *settings, Box cells, float dt) {
    Search search = {.domain = domain, .settings = settings, .cells = cells, .dt = dt};
    runtime_run(domain->runtime, box_volume(cells), search_all_rows, &search);
    Box all = {0};
    for (int worker = 0; worker < domain->runtime->team.size; worker++) {
        all = box_union(all, search.found[worker]);
    }
    return box_shifted(all, domain->grid.offset, 1);
}

Box painted_extent(const Domain *domain) {
    const Grid *grid = &domain->grid;
    const float *distance = field_array(domain, FIELD_PAINTED_DISTANCE);
    Box all = {0};
    for (int z = 0; z < grid->cells[2] && distance; z++) {
        for (int y = 0; y < grid->cells[1]; y++) {
            const float *row = distance + grid_index(grid, 0, y, z);
            Box wall = {.low = {0, y, z}, .high = {grid->cells[0], y + 1, z + 1}};
            while (wall.low[0] < wall.high[0] && row[wall.low[0]] >= WALL_DISTANCE) {
                wall.low[0]++;
            }
            while (wall.low[0] < wall.high[0] && row[wall.high[0] - 1] >= WALL_DISTANCE) {
                wall.high[0]--;
            }
            all = box_union(all, wall);
        }
    }
    return box_shifted(all, grid->offset, 1);
}
