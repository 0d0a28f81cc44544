/* A field at a point is interpolated linearly on its own stagger. Cells in solids hold zeros, which
 * would drag down a reading on a surface, so they are left out. With detail a point reads the fine
 * fields, as they are drawn and written, and totals are those of the gas that is simulated. */
#include "tools/lib/playback/measuring.h"

#include "tools/lib/playback/totals.h"
#include "tools/lib/scene_file/note.h"

#include <math.h>
#include <string.h>

#define SPECIFIC_HEAT_OF_AIR 1.005 /* kJ/(kg K) */

/* Cells. A point this far inside a solid still counts as on its surface, since the distance is
 * interpolated, and rounds off corners. */
#define SURFACE_DEPTH 0.25f

/* Cells. No centre that a point is interpolated from is further from it than this. */
#define STENCIL_REACH 2.0f

static double sample(flue_sim *sim, int32_t field, const float point[3]) {
    float value = 0;
    flue_sample(sim, field, point, 1, &value);
    return value;
}

static bool is_in_solid(flue_sim *sim, const float point[3]) {
    return sample(sim, FLUE_FIELD_DISTANCE, point) < -SURFACE_DEPTH * info_of(sim).cell_size;
}

/* For a field at the centres of cells. */
static double sample_outside_solids(flue_sim *sim, int32_t field, const float point[3]) {
    const flue_info info = info_of(sim);
    if (sample(sim, FLUE_FIELD_DISTANCE, point) > STENCIL_REACH * info.cell_size) {
        return sample(sim, field, point);
    }
    const double cell_size = view_of(sim, field).cell_size;
    double sum = 0, weights = 0;
    for (int corner = 0; corner < 1 << info.dimensions; corner++) {
        float center[3] = {0};
        double weight = 1;
        for (int axis = 0; axis < info.dimensions; axis++) {
            const double node = point[axis] / cell_size - 0.5;
            const double at = floor(node) + (corner >> axis & 1);
            center[axis] = (float)((at + 0.5) * cell_size);
            weight *= 1 - fabs(node - at);
        }
        if (sample(sim, FLUE_FIELD_DISTANCE, center) > 0) {
            sum += weight * sample(sim, field, center);
            weights += weight;
        }
    }
    return weights > 0 ? sum / weights : NAN;
}

static double field_at(flue_sim *sim, int32_t field, const float point[3]) {
    if (field <= FLUE_FIELD_W) {
        return sample(sim, field, point);
    }
    return sample_outside_solids(sim, field <= FLUE_FIELD_FLAME ? FLUE_FIELD_FINE + field : field,
                                 point);
}

static double speed_at_point(flue_sim *sim, const float point[3]) {
    Vector velocity = {0};
    for (int axis = 0; axis < info_of(sim).dimensions; axis++) {
        velocity.v[axis] = sample(sim, FLUE_FIELD_U + axis, point);
    }
    return vector_length(velocity);
}

/* A window that is smaller than the grid is open where it is cut. */
static bool has_open_side(const Play *play) {
    const flue_info info = info_of(play_shown(play));
    bool is_open = false;
    for (int side = 0; side < 2 * info.dimensions; side++) {
        is_open |= play->scene->grid.boundary[side] == FLUE_BOUNDARY_OPEN;
        is_open |= info.cells[side / 2] < info.box[side / 2];
    }
    return is_open;
}

/* In Pa. With no open side only differences of the air's pressure have a meaning, so it is counted
 * from its mean. The liquids' pressure is counted from the air's. */
static double pressure_at(const Play *play, const float point[3]) {
    flue_sim *sim = play_shown(play);
    const double ambient = has_open_side(play) ? 0 : mean_in_air(sim, FLUE_FIELD_PRESSURE);
    return settings_of(sim).air_density * (field_at(sim, FLUE_FIELD_PRESSURE, point) - ambient) +
           field_at(sim, FLUE_FIELD_LIQUID_PRESSURE, point);
}

static double measure_at_point(const Play *play, const Column *column) {
    flue_sim *sim = play_shown(play);
    float point[3];
    probe_position(column->probe, play_shown_time(play), point);
    if (!is_in_grid(play->scene, point) || is_in_solid(sim, point)) {
        return NAN;
    }
    switch (column->quantity->method) {
    case SPEED_AT_POINT:
        return speed_at_point(sim, point);
    case PRESSURE_AT_POINT:
        return pressure_at(play, point);
    default:
        return field_at(sim, column->quantity->which, point);
    }
}

bool start_tally(Play *play, Problem *problem) {
    if (!play->tally.sums && play->scene->column_count > 0) {
        play->tally.sums = allocate(play->scene->column_count, sizeof(double), problem);
        CHECK(play->tally.sums);
    }
    return true;
}

void average_probed_forces(const Play *play) {
    for (size_t k = 0; k < play->scene->probe_count && play->tally.sums; k++) {
        const Item *probe = &play->scene->probes[k];
        if (probe->target) {
            flue_set_obstacle_averaging(play->sim, play->ids[probe->target_index], 1);
        }
    }
}

/* In kJ. The simple model gives a rise in temperature, which stands for this much heat in air. */
static double heat_of_step(const Play *play) {
    const flue_settings settings = settings_of(play->sim);
    if (settings.combustion_model == FLUE_COMBUSTION_PHYSICAL) {
        return play->stats.heat_released;
    }
    return play->stats.fuel_burnt * settings.heat * settings.air_density * SPECIFIC_HEAT_OF_AIR;
}

static double mean_over_step(const Play *play, const Column *column) {
    const Quantity *quantity = column->quantity;
    if (needs_target(quantity)) {
        double force[3] = {0}, torque[3] = {0};
        flue_obstacle_force(play->sim, play->ids[column->probe->target_index], force, torque);
        return (quantity->method == OBSTACLE_FORCE ? force : torque)[quantity->which];
    }
    const double amount =
        quantity->method == FUEL_BURNT ? play->stats.fuel_burnt : heat_of_step(play);
    return amount / play->scene->frame_seconds;
}

void tally_step(Play *play) {
    const Scene *scene = play->scene;
    Tally *tally = &play->tally;
    if (!tally->sums) {
        return;
    }
    /* Each step of the run-up stands alone, and the first after it starts afresh. */
    if (tally->frame != play->frame || play->steps <= scene->run_up_steps) {
        *tally = (Tally){.frame = play->frame, .sums = tally->sums};
        memset(tally->sums, 0, scene->column_count * sizeof(double));
    }
    for (size_t k = 0; k < scene->column_count; k++) {
        if (is_mean_over_steps(scene->columns[k].quantity)) {
            tally->sums[k] += mean_over_step(play, &scene->columns[k]);
        }
    }
    tally->steps++;
}

double measure(const Play *play, const Column *column) {
    flue_sim *sim = play_shown(play);
    const Quantity *quantity = column->quantity;
    if (is_mean_over_steps(quantity)) {
        return play->tally.sums[column - play->scene->columns] / (double)MAX(play->tally.steps, 1);
    }
    switch (quantity->method) {
    case FIELD_TOTAL:
        return field_total(sim, quantity->which);
    case FIELD_MEAN:
        return mean_in_air(sim, quantity->which);
    case FIELD_MAXIMUM:
        return field_maximum(sim, quantity->which);
    case FLAME_HEIGHT:
        return flame_height(play);
    case KINETIC_ENERGY:
        return kinetic_energy(sim);
    default:
        return measure_at_point(play, column);
    }
}

void note_buried_probes(const Play *play) {
    const Scene *scene = play->scene;
    for (size_t k = 0; k < scene->probe_count; k++) {
        const Item *probe = &scene->probes[k];
        if (probe->has_position && probe->tracks.count == 0 && is_in_grid(scene, probe->position) &&
            is_in_solid(play->sim, probe->position)) {
            print_note(scene, probe->section, "position",
                       "it is inside a solid, and reads nan while that is there");
        }
    }
}
