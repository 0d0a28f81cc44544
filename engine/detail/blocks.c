#include "engine/detail/blocks.h"

#include <math.h>

Box refined_box(const Detail *detail, Box coarse) {
    for (int axis = 0; axis < detail->coarse->grid.dim; axis++) {
        coarse.low[axis] *= detail->factor;
        coarse.high[axis] *= detail->factor;
    }
    return coarse;
}

Box blocks_over(const Detail *detail, Box cells) {
    Box blocks = box_intersection(cells, grid_box(&detail->fine.grid));
    if (box_is_empty(blocks)) {
        return (Box){0};
    }
    for (int axis = 0; axis < 3; axis++) {
        blocks.low[axis] /= block_length(axis);
        blocks.high[axis] = (blocks.high[axis] - 1) / block_length(axis) + 1;
    }
    return blocks;
}

Box coarse_cells_round(const Detail *detail, const Box *cells) {
    Box coarse;
    for (int axis = 0; axis < 3; axis++) {
        coarse.low[axis] = MAX(cells->low[axis] / detail->factor - 1, 0);
        coarse.high[axis] =
            MIN((cells->high[axis] - 1) / detail->factor + 2, detail->coarse_grid.cells[axis]);
    }
    return coarse;
}

unsigned occupied_fields(const Detail *detail) {
    unsigned fields = 0;
    for (size_t b = 0, total = block_total(&detail->blocks); b < total; b++) {
        fields |= detail->blocks.occupied[b];
    }
    return fields;
}

typedef struct JobPass {
    const Detail *detail;
    Job *job;
    const void *args;
    int first_count;
    int64_t count;
    int parts;
} JobPass;

static void run_part(void *context, int part, int worker) {
    const JobPass *pass = context;
    const int64_t end = pass->count * (part + 1) / pass->parts;
    for (int64_t k = pass->count * part / pass->parts; k < end; k++) {
        pass->job(pass->detail, pass->args, (int)(k % pass->first_count),
                  (int)(k / pass->first_count), worker);
    }
}

void run_jobs(const Detail *detail, Job *job, const void *args, int first_count, int second_count) {
    enum { PARTS_PER_THREAD = 64 }; /* enough to share out smoke that fills a small part evenly */
    Team *team = &detail->coarse->runtime->team;
    JobPass pass = {.detail = detail,
                    .job = job,
                    .args = args,
                    .first_count = first_count,
                    .count = (int64_t)first_count * second_count};
    pass.parts = (int)MIN(pass.count, MIN(PARTS_PER_THREAD * team->size, MAX_BLOCKS));
    domain_finish(detail->coarse);
    team_run(team, run_part, &pass, pass.parts);
}

void run_block_rows(const Detail *detail, Job *job, const void *args) {
    run_jobs(detail, job, args, detail->blocks.count[1], detail->blocks.count[2]);
}

void blend_coarse(const Detail *detail, float *out, float a_weight, const float *a, float b_weight,
                  const float *b) {
    const BlendArgs args = {.out = out,
                            .a = a,
                            .b = b,
                            .a_weight = a_weight,
                            .b_weight = b_weight,
                            .low = -INFINITY,
                            .high = INFINITY};
    RUN_COARSE(detail, detail->coarse->runtime->kernels->blend, "blend", args,
               .out = {coarse_output(detail, out)});
}

double sum_of_rows(const Detail *detail, const float *rows) {
    domain_finish(detail->coarse);
    return rows_sum(&detail->coarse_grid, grid_box(&detail->coarse_grid), rows);
}

float largest_of_rows(const Detail *detail, const float *rows) {
    domain_finish(detail->coarse);
    return rows_largest(&detail->coarse_grid, grid_box(&detail->coarse_grid), rows);
}

float largest_coarse(const Detail *detail, const float *values) {
    const ReduceArgs args = {.a = values, .row_sums = detail->rows[0]};
    RUN_COARSE(detail, detail->coarse->runtime->kernels->largest, "largest", args, .reach = 0);
    return largest_of_rows(detail, detail->rows[0]);
}

double total_of_coarse(const Detail *detail, const float *values) {
    const ReduceArgs args = {.a = values, .row_sums = detail->rows[0]};
    RUN_COARSE(detail, detail->coarse->runtime->kernels->sum, "sum", args, .reach = 0);
    return sum_of_rows(detail, detail->rows[0]);
}
