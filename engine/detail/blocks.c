#include "engine/detail/blocks.h"

#include <math.h>
#include <string.h>

Box refined_box(const Detail *detail, Box coarse) {
    for (int axis = 0; axis < detail->coarse->grid.dim; axis++) {
        coarse.low[axis] *= detail->factor;
        coarse.high[axis] *= detail->factor;
    }
    return coarse;
}

Box blocks_holding(const Grid *grid, Box cells) {
    Box blocks = box_intersection(cells, grid_box(grid));
    if (box_is_empty(blocks)) {
        return (Box){0};
    }
    for (int axis = 0; axis < 3; axis++) {
        blocks.low[axis] /= block_length(axis);
        blocks.high[axis] = (blocks.high[axis] - 1) / block_length(axis) + 1;
    }
    return blocks;
}

Box blocks_over(const Detail *detail, Box cells) {
    return blocks_holding(&detail->fine.grid, own_part(&detail->fine.grid, cells));
}

void clear_layers(const Detail *detail, uint8_t *marks, Slices layers) {
    const Entries blocks = blocks_in_layers(&detail->block_grid, layers);
    memset(marks + blocks.from, 0, (size_t)(blocks.to - blocks.from));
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
    const Entries own = blocks_in_layers(&detail->block_grid, detail->block_grid.own);
    unsigned fields = 0;
    for (ptrdiff_t b = own.from; b < own.to; b++) {
        fields |= detail->blocks.occupied[b];
    }
    ranks_merge(detail->block_grid.slabs.ranks, &fields, sizeof fields);
    return fields;
}

typedef struct JobPass {
    const Detail *detail;
    Job *job;
    const void *args;
    Extent first, second;
    int64_t count;
    int parts;
} JobPass;

static void run_part(void *context, int part, int worker) {
    const JobPass *pass = context;
    const int64_t end = pass->count * (part + 1) / pass->parts;
    const int first_count = pass->first.to - pass->first.from;
    for (int64_t k = pass->count * part / pass->parts; k < end; k++) {
        pass->job(pass->detail, pass->args, pass->first.from + (int)(k % first_count),
                  pass->second.from + (int)(k / first_count), worker);
    }
}

void run_jobs(const Detail *detail, Job *job, const void *args, Extent first, Extent second) {
    enum { PARTS_PER_THREAD = 64 }; /* enough to share out smoke that fills a small part evenly */
    Team *team = &detail->coarse->runtime->team;
    JobPass pass = {.detail = detail,
                    .job = job,
                    .args = args,
                    .first = first,
                    .second = second,
                    .count = (int64_t)(first.to - first.from) * (second.to - second.from)};
    pass.parts = (int)MIN(pass.count, MIN(PARTS_PER_THREAD * team->size, MAX_BLOCKS));
    domain_finish(detail->coarse);
    if (pass.parts > 0) {
        team_run(team, run_part, &pass, pass.parts);
    }
}

void run_row_jobs(const Detail *detail, Job *job, const void *args, Box box) {
    run_jobs(detail, job, args, (Extent){.from = box.low[1], .to = box.high[1]},
             (Extent){.from = box.low[2], .to = box.high[2]});
}

void run_coarse_rows(const Detail *detail, Job *job, const void *args) {
    run_row_jobs(detail, job, args, own_cells(&detail->coarse_grid));
}

void run_block_rows(const Detail *detail, Job *job, const void *args) {
    run_row_jobs(detail, job, args, own_cells(&detail->block_grid));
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

float largest_magnitude(const Detail *detail, const float *values, float *spare) {
    const float highest = largest_coarse(detail, values);
    blend_coarse(detail, spare, -1, values, 0, NULL);
    const float deepest = largest_coarse(detail, spare);
    return MAX(highest, deepest);
}

double total_of_coarse(const Detail *detail, const float *values) {
    const ReduceArgs args = {.a = values, .row_sums = detail->rows[0]};
    RUN_COARSE(detail, detail->coarse->runtime->kernels->sum, "sum", args, .reach = 0);
    return sum_of_rows(detail, detail->rows[0]);
}
