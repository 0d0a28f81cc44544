#include "engine/fluid/frame_pressure.h"

#define LARGEST_PRESSURE 1e30f /* m^2/s^2, which is what a checkpoint can hold */

void add_to_frame_pressure(const Gas *gas, double frame, bool starts_frame) {
    const Domain *domain = &gas->domain;
    float *mean = field_array(domain, FIELD_FRAME_PRESSURE);
    if (!mean) {
        return;
    }
    const BlendArgs args = {.out = mean,
                            .a = field_array(domain, FIELD_PRESSURE),
                            .a_weight = (float)((double)domain->cell_size / frame),
                            .b = starts_frame ? NULL : mean,
                            .b_weight = 1,
                            .low = -LARGEST_PRESSURE,
                            .high = LARGEST_PRESSURE};
    RUN(domain, blend, args, .box = grid_box(&domain->grid),
        .out = {field_output(domain, FIELD_FRAME_PRESSURE)});
    domain_finish(domain);
}

static void run_reset(void *context) {
    const Gas *gas = context;
    add_to_frame_pressure(gas, (double)gas->last_dt, true);
}

void reset_frame_pressure(Gas *gas) {
    if (gas->last_dt > 0) {
        runtime_run(gas->domain.runtime, box_volume(grid_box(&gas->domain.grid)), run_reset, gas);
    }
}
