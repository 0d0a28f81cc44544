/* The forces are summed on the grid, as they are for the air, and interpolated at each particle. */
#include "engine/liquid/pushing.h"

#include "engine/core/numbers.h"
#include "engine/forces/gains.h"
#include "engine/liquid/bins.h"

typedef struct Pushing {
    const Liquids *liquids;
    const Gains *gains;
    Box box;
} Pushing;

/* The cells round a point, and their weights in linear interpolation. */
typedef struct Corners {
    int count;
    ptrdiff_t index[8];
    float weight[8];
} Corners;

/* The values at the box's outermost centres are continued outwards. */
static Corners corners_round(const Grid *grid, const Box *box, const float point[3]) {
    Corners corners = {.count = 1, .weight = {1}};
    for (int axis = 0; axis < grid->dim; axis++) {
        const int last = box->high[axis] - 1;
        const float position = CLAMP(point[axis] - 0.5f, (float)box->low[axis], (float)last);
        const int below = (int)position;
        const float fraction = position - (float)below;
        for (int k = 0; k < corners.count; k++) {
            corners.index[corners.count + k] =
                corners.index[k] + MIN(below + 1, last) * grid->stride[axis];
            corners.weight[corners.count + k] = corners.weight[k] * fraction;
            corners.index[k] += below * grid->stride[axis];
            corners.weight[k] *= 1 - fraction;
        }
        corners.count *= 2;
    }
    return corners;
}

static float interpolate(const float *values, const Corners *corners) {
    float sum = 0;
    for (int k = 0; k < corners->count; k++) {
        sum += corners->weight[k] * values[corners->index[k]];
    }
    return sum;
}

static void push_particle(const Pushing *pushing, int particle) {
    const Liquids *liquids = pushing->liquids;
    const Gains *gains = pushing->gains;
    float point[3];
    particle_in_cells(liquids, particle, point);
    const Corners corners = corners_round(&liquids->domain->grid, &pushing->box, point);
    const float drag = gains->drag ? interpolate(gains->drag, &corners) : 0;
    const float mean = drag > 0 ? mean_decay_factor(drag, 1) : 1;
    for (int axis = 0; axis < liquids_dim(liquids); axis++) {
        float *velocity = liquids->particles.array[PARTICLE_VELOCITY + axis] + particle;
        const float change = mean * (interpolate(gains->gain[axis], &corners) - drag * *velocity);
        *velocity = CLAMP(*velocity + change, -SPEED_LIMIT, SPEED_LIMIT);
    }
}

/* The parts take the rows of the box in turn, since liquids lie unevenly in it. */
static void push_part(void *context, int part, int worker) {
    (void)worker;
    const Pushing *pushing = context;
    const Liquids *liquids = pushing->liquids;
    const Box *box = &pushing->box;
    const int height = box->high[1] - box->low[1];
    const int rows = height * (box->high[2] - box->low[2]);
    for (int row = part; row < rows; row += liquids->domain->runtime->team.size) {
        const int32_t *start =
            liquids->bins.start + cell_number(&liquids->domain->grid, 0, box->low[1] + row % height,
                                              box->low[2] + row / height);
        for (int particle = start[box->low[0]]; particle < start[box->high[0]]; particle++) {
            push_particle(pushing, particle);
        }
    }
}

void push_particles(Liquids *liquids, double time, float dt) {
    Domain *domain = liquids->domain;
    if (!has_field(domain, FIELD_DRAG) || liquids->particles.count == 0) {
        return;
    }
    const Period period = {.from = time, .to = time + (double)dt};
    const Gains gains =
        find_gains(domain, liquids->objects, FLUID_LIQUID, period, cells_near_liquid(liquids, 1));
    domain_finish(domain);
    FOR_BOXES (box, &gains.boxes) {
        Pushing pushing = {.liquids = liquids, .gains = &gains, .box = *box};
        team_run(&domain->runtime->team, push_part, &pushing, domain->runtime->team.size);
    }
    return_gains(domain, &gains);
}
