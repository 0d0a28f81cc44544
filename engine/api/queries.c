/* Questions about the fields: samples, totals, lines of sight and the state hash. */
#include "engine/api/following.h"
#include "engine/api/views.h"
#include "engine/objects/clearance.h"

#include <math.h>
#include <string.h>

enum { SAMPLES_PER_CELL = 2, MOST_SAMPLES = 1000000 }; /* along a line of sight */

/* Smoke that has no colour fields is white, so each of them reads as the density. */
static flue_view values_of(const flue_sim *sim, const Domain *domain, int field) {
    const bool is_white_smoke =
        field_table[field].is_premultiplied && !has_field(&sim->gas.domain, field);
    return field_view_in(sim, domain, is_white_smoke ? FIELD_DENSITY : field);
}

/* Linear interpolation at a point in metres, in a view of `domain`. Each corner is read by the rank
 * that owns it. */
static double interpolate(const flue_sim *sim, const Domain *domain, const flue_view *view,
                          int stagger, const double point[3]) {
    const Grid *grid = &sim->gas.domain.grid;
    const int corners = view->data ? 1 << grid->dim : 0;
    double weights[8];
    float values[8] = {0};
    for (int corner = 0; corner < corners; corner++) {
        double weight = view->scale;
        int place[3] = {0};
        for (int axis = 0; axis < MIN(grid->dim, 3); axis++) {
            const int last = view->count[axis] - 1;
            const int up = corner >> axis & 1;
            const int period = grid->periodic[axis] ? view->count[axis] - (axis == stagger) : 0;
            const double first_node = view->first[axis] + (axis == stagger ? 0 : 0.5);
            const double node = point[axis] / (double)view->cell_size - first_node;
            const double inside = period ? fmod(node, period) + period : CLAMP(node, 0, last);
            const double fraction = inside - floor(inside);
            const int at = (int)inside + up;
            weight *= up ? fraction : 1 - fraction;
            place[axis] = period ? at % period : MIN(at, last);
        }
        weights[corner] = weight;
        if (owns_row(&domain->grid, place[1], place[2])) {
            values[corner] = view->data[grid_index(&domain->grid, place[0], place[1], place[2])];
        }
    }
    ranks_merge(sim->runtime.ranks, values, sizeof values);
    double total = 0;
    for (int corner = 0; corner < corners; corner++) {
        total += weights[corner] * (double)values[corner];
    }
    return total;
}

/* The stored value that a field would have at a point beyond the window. */
static float sample_outside(const flue_sim *sim, int field, const float point[3]) {
    const Domain *domain = &sim->gas.domain;
    if (field != FIELD_SOLID_DISTANCE || !has_solids(domain)) {
        return value_outside(domain, field);
    }
    float in_cells[3] = {0};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        in_cells[axis] =
            CLAMP(point[axis] / domain->cell_size, 0.5f, (float)domain->lattice.cells[axis] - 0.5f);
    }
    return distance_to_solids(domain, &sim->objects, in_cells, SOLID_BAND);
}

flue_status flue_sample(flue_sim *sim, int32_t field, const float *points, size_t count,
                        float *values) {
    int found = 0;
    TRY(find_field(sim, field, &found));
    if (count == 0) {
        return FLUE_OK;
    }
    REQUIRE(sim, values);
    TRY(check_numbers("points", points, 3 * count, -1e30, 1e30, &sim->error));
    const FieldInfo *info = &field_table[found];
    const flue_view view = values_of(sim, domain_of(sim, field), found);
    for (size_t k = 0; k < count; k++) {
        const float *given = points + 3 * k;
        if (is_beyond_window(&sim->gas.domain, given)) {
            values[k] = (float)((double)sample_outside(sim, found, given) * view.scale);
            continue;
        }
        const double point[3] = {(double)given[0], (double)given[1], (double)given[2]};
        values[k] =
            (float)(view.data ? interpolate(sim, domain_of(sim, field), &view, info->stagger, point)
                              : (double)info->initial_value * view.scale);
    }
    return FLUE_OK;
}

flue_status flue_total(flue_sim *sim, int32_t field, double *total) {
    int found = 0;
    TRY(find_field(sim, field, &found));
    REQUIRE(sim, total);
    const Domain *domain = &sim->gas.domain;
    const flue_view view = values_of(sim, domain_of(sim, field), found);
    const int stagger = field_table[found].stagger;
    const RowRange rows = own_rows(domain_of(sim, field), &view);
    double sum = 0;
    ranks_begin_turn(sim->runtime.ranks, &sum, sizeof sum);
    for (int row = rows.first; row < rows.end; row++) {
        const float *values = view.data + view_row_start(&view, row);
        for (int x = 0; x < view.count[0]; x++) {
            /* A face on a side stands for half a cell. */
            const int at[3] = {x, row % view.count[1], row / view.count[1]};
            const bool is_on_side =
                stagger != CENTERS && at[stagger] % domain->grid.cells[stagger] == 0;
            sum += (double)values[x] * (is_on_side ? 0.5 : 1);
        }
    }
    ranks_end_turn(sim->runtime.ranks, &sum, sizeof sum);
    const double cells_outside = box_volume(lattice_box(&domain->lattice)) - sim_cell_count(sim);
    sum += view.data ? cells_outside * (double)value_outside(domain, found) : 0;
    *total = sum * view.scale * cell_volume(domain_of(sim, field));
    return FLUE_OK;
}

/* The part of from + t along, for t from 0 to 1, that lies in the grid. It is empty if leave is no
 * more than enter. */
typedef struct Clipped {
    double enter, leave;
} Clipped;

static Clipped clip_to_grid(const Domain *domain, const float from[3], const double along[3]) {
    Clipped clipped = {.enter = 0, .leave = 1};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const double h = (double)domain->cell_size;
        const double start = (double)from[axis] - domain->grid.offset[axis] * h;
        const double size = domain->grid.cells[axis] * h;
        if (along[axis] != 0) {
            const double at_low = -start / along[axis];
            const double at_high = (size - start) / along[axis];
            clipped.enter = MAX(clipped.enter, MIN(at_low, at_high));
            clipped.leave = MIN(clipped.leave, MAX(at_low, at_high));
        } else if (start < 0 || start > size) {
            clipped.leave = 0;
        }
    }
    return clipped;
}

/* The Beer-Lambert law, with the density integrated by the midpoint rule. */
flue_status flue_transmittance(flue_sim *sim, const float from[3], const float to[3],
                               float extinction, float *transmittance) {
    REQUIRE_SIM(sim);
    REQUIRE(sim, transmittance);
    TRY(check_numbers("from", from, 3, -1e9, 1e9, &sim->error));
    TRY(check_numbers("to", to, 3, -1e9, 1e9, &sim->error));
    TRY(check_numbers("extinction", &extinction, 1, 0, 1e12, &sim->error));
    const Domain *domain = &sim->gas.domain;
    const flue_view view = field_view(sim, FIELD_DENSITY);
    double along[3] = {0};
    double square = 0;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        along[axis] = (double)to[axis] - (double)from[axis];
        square += along[axis] * along[axis];
    }
    const Clipped inside = clip_to_grid(domain, from, along);
    const double length = sqrt(square) * MAX(inside.leave - inside.enter, 0);
    const int samples = (int)MIN((double)SAMPLES_PER_CELL * length / (double)domain->cell_size,
                                 (double)MOST_SAMPLES) +
                        1;
    double mean_density = 0;
    for (int k = 0; k < samples; k++) {
        const double t = inside.enter + (inside.leave - inside.enter) * (k + 0.5) / samples;
        const double point[3] = {(double)from[0] + t * along[0], (double)from[1] + t * along[1],
                                 (double)from[2] + t * along[2]};
        mean_density += interpolate(sim, domain, &view, CENTERS, point) / samples;
    }
    *transmittance = (float)exp_negative(MAX(mean_density, 0) * length * (double)extinction);
    return FLUE_OK;
}

/* Zeros of either sign add nothing, so a field that is absent hashes like one that is empty. */
static uint64_t hash_field(const flue_sim *sim, const Domain *domain, int field) {
    const flue_view view = field_view_in(sim, domain, field);
    const RowRange rows = own_rows(domain, &view);
    uint64_t hash = 0;
    for (int row = rows.first; row < rows.end; row++) {
        const float *values = view.data + view_row_start(&view, row);
        const uint64_t salt = mix_bits((uint64_t)field_table[field].file_id << 32 | (uint64_t)row);
        for (int x = 0; x < view.count[0]; x++) {
            uint32_t bits = 0;
            memcpy(&bits, &values[x], sizeof bits);
            const bool is_zero = bits << 1 == 0;
            hash += is_zero ? 0 : mix_bits(salt + ((uint64_t)x << 32 | bits));
        }
    }
    return view.data ? ranks_total(sim->runtime.ranks, hash) : 0;
}

flue_status flue_state_hash(flue_sim *sim, uint64_t *hash) {
    REQUIRE_SIM(sim);
    REQUIRE(sim, hash);
    *hash = 1 + bodies_hash(&sim->bodies) + particles_hash(&sim->liquids.particles);
    for (int axis = 0; axis < 3; axis++) {
        *hash = mix_bits(*hash + (uint64_t)sim->gas.domain.grid.cells[axis]);
        *hash += sim_follows(sim) ? mix_bits((uint64_t)sim->gas.domain.grid.offset[axis]) : 0;
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        *hash += field_table[field].is_hashed ? hash_field(sim, &sim->gas.domain, field) : 0;
        if (sim->detail && FINE_FIELDS & FIELD_BIT(field)) {
            *hash += mix_bits(hash_field(sim, &sim->detail->fine, field));
        }
    }
    return FLUE_OK;
}
