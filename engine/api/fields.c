/* Fields as callers see them: views, writing, sampling, totals and the hash. */
#include "engine/api/api.h"
#include "engine/bodies/bodies.h"
#include "engine/objects/solids.h"

#include <math.h>
#include <string.h>

static const int role_of_field[] = {
    [FLUE_FIELD_U] = VELOCITY,
    [FLUE_FIELD_V] = VELOCITY + 1,
    [FLUE_FIELD_W] = VELOCITY + 2,
    [FLUE_FIELD_DENSITY] = DENSITY,
    [FLUE_FIELD_TEMPERATURE] = TEMPERATURE,
    [FLUE_FIELD_FUEL] = FUEL,
    [FLUE_FIELD_RED] = COLOR,
    [FLUE_FIELD_GREEN] = COLOR + 1,
    [FLUE_FIELD_BLUE] = COLOR + 2,
    [FLUE_FIELD_FLAME] = FLAME,
    [FLUE_FIELD_PRESSURE] = PRESSURE,
    [FLUE_FIELD_DISTANCE] = DISTANCE,
};

static flue_view view_of(const flue_sim *sim, int role) {
    flue_view view = {.size = sizeof view, .data = array_of(sim, role), .scale = 1};
    for (int axis = 0; axis < 3; axis++) {
        view.count[axis] =
            sim->grid.cells[axis] + (role == VELOCITY + axis && axis < sim->grid.dim);
        view.stride[axis] = sim->grid.stride[axis];
    }
    if (role == DISTANCE) {
        view.scale = (double)sim->cell_size;
    } else if (role == PRESSURE && sim->progress.last_dt > 0) {
        view.scale = (double)sim->cell_size / (double)sim->progress.last_dt;
    }
    return view;
}

static flue_status find_view(flue_sim *sim, int32_t field, flue_view *view) {
    NEED_SIM(sim);
    if (field < 0 || field >= COUNT_OF(role_of_field)) {
        return REFUSE(&sim->error, "there is no field %d", field);
    }
    *view = view_of(sim, role_of_field[field]);
    return FLUE_OK;
}

/* For queries. Smoke that has no colour fields is white. */
static flue_status find_values(flue_sim *sim, int32_t field, flue_view *view) {
    TRY(find_view(sim, field, view));
    if (!view->data && field >= FLUE_FIELD_RED && field <= FLUE_FIELD_BLUE) {
        *view = view_of(sim, DENSITY);
    }
    return FLUE_OK;
}

static int row_count(const flue_view *view) {
    return view->data ? view->count[1] * view->count[2] : 0;
}

static ptrdiff_t row_offset(const flue_view *view, int row) {
    return row % view->count[1] * view->stride[1] + row / view->count[1] * view->stride[2];
}

flue_status flue_view_field(flue_sim *sim, int32_t field, flue_view *view) {
    flue_view found;
    TRY(find_view(sim, field, &found));
    return deliver(FLUE_STRUCT_VIEW, &found, view, &sim->error);
}

static void absorb_field(flue_sim *sim, void *context) {
    const int role = *(const int *)context;
    refresh_ghosts(sim, box_of(sim, role), output_of(sim, role));
    for (int c = 0; c < 3 && role == DENSITY && array_of(sim, COLOR); c++) {
        refresh_ghosts(sim, box_of(sim, role), output_of(sim, COLOR + c));
    }
    if (role >= DENSITY && sim->row_distance) {
        solids_rebuild(sim, grid_box(&sim->grid)); /* empties the solid cells */
    }
    sim->progress.unsettled |= role < DENSITY;
}

/* Before a row's density changes, so that its smoke keeps its colour. New smoke is white. */
static void scale_colors(const flue_sim *sim, ptrdiff_t first, const float *density, size_t width) {
    const float *old = array_of(sim, DENSITY) + first;
    for (int c = 0; c < 3 && array_of(sim, COLOR); c++) {
        float *color = array_of(sim, COLOR + c) + first;
        for (size_t x = 0; x < width; x++) {
            color[x] = density[x] * (old[x] > 0 ? CLAMP(color[x] / old[x], 0.0f, 1.0f) : 1);
        }
    }
}

flue_status flue_set_field(flue_sim *sim, int32_t field, const float *values, size_t count) {
    flue_view view;
    TRY(find_view(sim, field, &view));
    int role = role_of_field[field];
    if (role >= FLAME || (field == FLUE_FIELD_W && sim->grid.dim == 2)) {
        return REFUSE(&sim->error, "field %d cannot be written", field);
    }
    const size_t width = (size_t)view.count[0],
                 wanted = width * (size_t)(view.count[1] * view.count[2]);
    if (count != wanted) {
        return REFUSE(&sim->error, "the field has %zu values, not %zu", wanted, count);
    }
    const double limit = (double)(role < DENSITY ? SPEED_LIMIT : VALUE_LIMIT);
    const bool is_signed = role < DENSITY || role == TEMPERATURE;
    TRY(check_numbers("each value", values, count, is_signed ? -limit : 0, limit, &sim->error));
    TRY(sim_reserve(sim, ROLE(role), &sim->settings));
    view = view_of(sim, role);
    for (int row = 0; row < row_count(&view); row++) {
        const float *given = values + (size_t)row * width;
        if (role == DENSITY) {
            scale_colors(sim, row_offset(&view, row), given, width);
        }
        memcpy(array_of(sim, role) + row_offset(&view, row), given, width * sizeof(float));
    }
    sim_run(sim, box_volume(grid_box(&sim->grid)), absorb_field, &role);
    return FLUE_OK;
}

/* `stagger` is the axis along which the view's nodes lie on faces. */
static double interpolate(const flue_sim *sim, const flue_view *view, int stagger,
                          const double point[3]) {
    double total = 0;
    for (int corner = 0; corner < 1 << sim->grid.dim && view->data; corner++) {
        double weight = view->scale;
        ptrdiff_t index = 0;
        for (int axis = 0; axis < sim->grid.dim; axis++) {
            const int last = view->count[axis] - 1, up = corner >> axis & 1;
            const double node = point[axis] / (double)sim->cell_size - (axis == stagger ? 0 : 0.5);
            const int period = sim->grid.periodic[axis] ? sim->grid.cells[axis] : 0;
            const double along = period ? fmod(node, period) + period : CLAMP(node, 0, last);
            const double part = along - floor(along);
            const int at = (int)along + up;
            weight *= up ? part : 1 - part;
            index += (period ? at % period : MIN(at, last)) * view->stride[axis];
        }
        total += weight * (double)view->data[index];
    }
    return total;
}

flue_status flue_sample(flue_sim *sim, int32_t field, const float *points, size_t count,
                        float *values) {
    flue_view view;
    TRY(find_values(sim, field, &view));
    if (count == 0) {
        return FLUE_OK;
    }
    NEED(sim, values);
    TRY(check_numbers("points", points, 3 * count, -1e30, 1e30, &sim->error));
    const float absent = field == FLUE_FIELD_DISTANCE ? SOLID_BAND * sim->cell_size : 0;
    for (size_t k = 0; k < count; k++) {
        const double point[3] = {(double)points[3 * k], (double)points[3 * k + 1],
                                 (double)points[3 * k + 2]};
        values[k] = view.data
                        ? (float)interpolate(sim, &view, role_of_field[field] - VELOCITY, point)
                        : absent;
    }
    return FLUE_OK;
}

flue_status flue_total(flue_sim *sim, int32_t field, double *total) {
    flue_view view;
    TRY(find_values(sim, field, &view));
    NEED(sim, total);
    const int stagger = role_of_field[field] - VELOCITY;
    double sum = 0;
    for (int row = 0; row < row_count(&view); row++) {
        const float *values = view.data + row_offset(&view, row);
        for (int x = 0; x < view.count[0]; x++) {
            const int at[3] = {x, row % view.count[1], row / view.count[1]};
            const bool on_side = stagger < 3 && at[stagger] % sim->grid.cells[stagger] == 0;
            sum += (double)values[x] * (on_side ? 0.5 : 1);
        }
    }
    *total = sum * view.scale * cell_volume(sim);
    return FLUE_OK;
}

flue_status flue_transmittance(flue_sim *sim, const float from[3], const float to[3],
                               float extinction, float *transmittance) {
    flue_view view;
    TRY(find_view(sim, FLUE_FIELD_DENSITY, &view));
    NEED(sim, transmittance);
    TRY(check_numbers("from", from, 3, -1e9, 1e9, &sim->error));
    TRY(check_numbers("to", to, 3, -1e9, 1e9, &sim->error));
    TRY(check_numbers("extinction", &extinction, 1, 0, 1e12, &sim->error));
    double enter = 0, leave = 1, along[3] = {0}, length = 0;
    for (int axis = 0; axis < sim->grid.dim; axis++) { /* clip the segment to the grid */
        const double start = (double)from[axis],
                     size = sim->grid.cells[axis] * (double)sim->cell_size;
        along[axis] = (double)to[axis] - start;
        length += along[axis] * along[axis];
        if (along[axis] != 0) {
            const double a = -start / along[axis], b = (size - start) / along[axis];
            enter = MAX(enter, MIN(a, b));
            leave = MIN(leave, MAX(a, b));
        } else if (start < 0 || start > size) {
            leave = 0;
        }
    }
    const double inside = sqrt(length) * MAX(leave - enter, 0);
    const int steps = (int)MIN(2 * inside / (double)sim->cell_size, 1e6) + 1;
    double density = 0;
    for (int k = 0; k < steps; k++) {
        const double t = enter + (leave - enter) * (k + 0.5) / steps;
        const double point[3] = {(double)from[0] + t * along[0], (double)from[1] + t * along[1],
                                 (double)from[2] + t * along[2]};
        density += interpolate(sim, &view, CENTERS, point) / steps;
    }
    *transmittance = (float)exp_negative(MAX(density, 0) * inside * (double)extinction);
    return FLUE_OK;
}

/* Zeros add nothing, so a field that is absent hashes like one that is empty. */
static uint64_t hash_role(const flue_sim *sim, int role) {
    const flue_view view = view_of(sim, role);
    uint64_t hash = 0;
    for (int row = 0; row < row_count(&view); row++) {
        const float *values = view.data + row_offset(&view, row);
        const uint64_t salt = mix_bits((uint64_t)role << 32 | (uint64_t)row);
        for (int x = 0; x < view.count[0]; x++) {
            uint32_t bits = 0;
            memcpy(&bits, &values[x], sizeof bits);
            hash += bits << 1 ? mix_bits(salt + ((uint64_t)x << 32 | bits)) : 0;
        }
    }
    return hash;
}

flue_status flue_state_hash(flue_sim *sim, uint64_t *hash) {
    NEED_SIM(sim);
    NEED(sim, hash);
    *hash = 1 + bodies_hash(sim);
    for (int axis = 0; axis < 3; axis++) {
        *hash = mix_bits(*hash + (uint64_t)sim->grid.cells[axis]);
    }
    for (int role = 0; role <= PRESSURE; role++) {
        *hash += hash_role(sim, role);
    }
    return FLUE_OK;
}
