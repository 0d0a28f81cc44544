/* A particle adds to nodes in the slices next to its own. So the slices are grouped in slabs, and
 * the even slabs are done at once, and then the odd ones. The slabs do not depend on the threads,
 * and so neither does the order of any sum. */
#include "engine/liquid/splat.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"

/* Two slices keep the slabs of one colour apart. Rows are short work, so 2D takes more. */
enum { SLAB_PLANES = 2, SLAB_ROWS = 8 };

typedef struct Splatting {
    const Liquids *liquids;
    const Splat *splats;
    int count;
    Box cells; /* whose particles are added */
    int thickness;
    int first_slab, slabs; /* of one colour */
    int blocks;
} Splatting;

static void splat_slab(const Splatting *job, int slab) {
    const Domain *domain = job->liquids->domain;
    const int across = domain->grid.dim - 1;
    Stage stage = {.kernel = domain->runtime->kernels->liquid->splat_cells,
                   .grid = &domain->grid,
                   .box = job->cells};
    stage.box.low[across] = MAX(slab * job->thickness, job->cells.low[across]);
    stage.box.high[across] = MIN((slab + 1) * job->thickness, job->cells.high[across]);
    for (const Splat *splat = job->splats; splat < job->splats + job->count; splat++) {
        const SplatArgs args = {.places = particle_places(job->liquids),
                                .start = job->liquids->bins.start,
                                .value = splat->value,
                                .counts_matches = splat->counts_matches,
                                .match = splat->match,
                                .stagger = splat->stagger,
                                .sum = splat->sum,
                                .weight = splat->weight};
        stage_run_now(&stage, &args);
    }
}

static void splat_block(void *context, int block, int worker) {
    (void)worker;
    const Splatting *job = context;
    for (int k = block; k < job->slabs; k += job->blocks) {
        splat_slab(job, job->first_slab + 2 * k);
    }
}

void splat_particles(const Liquids *liquids, const Splat *splats, int count, Box cells) {
    const Domain *domain = liquids->domain;
    const int dim = domain->grid.dim;
    for (int k = 0; k < count; k++) {
        fill_array(domain, splats[k].sum, 0, nodes_of_cells(cells, splats[k].stagger));
        fill_array(domain, splats[k].weight, 0, nodes_of_cells(cells, splats[k].stagger));
    }
    domain_finish(domain);
    Splatting job = {.liquids = liquids,
                     .splats = splats,
                     .count = count,
                     .cells = box_intersection(box_grown(cells, dim, 1), liquids->bins.box),
                     .thickness = dim == 3 ? SLAB_PLANES : SLAB_ROWS};
    const int first = job.cells.low[dim - 1] / job.thickness;
    const int last = (job.cells.high[dim - 1] - 1) / job.thickness;
    for (int color = 0; color < 2 && !box_is_empty(job.cells); color++) {
        job.first_slab = first + (first + color) % 2;
        job.slabs = (last + 2 - job.first_slab) / 2;
        job.blocks = CLAMP(job.slabs, 1, MAX_BLOCKS);
        team_run(&domain->runtime->team, splat_block, &job, job.blocks);
    }
}

void take_weighted_mean(const Domain *domain, const Splat *splat, Box cells, float if_empty,
                        float *out) {
    const MeanArgs args = {
        .out = out, .sum = splat->sum, .weight = splat->weight, .if_empty = if_empty};
    RUN(domain, liquid->weighted_mean, args, .box = nodes_of_cells(cells, splat->stagger));
}

void transfer_velocity_to_grid(const Liquids *liquids, Box cells) {
    Domain *domain = liquids->domain;
    Splat splat = {.sum = scratch_borrow(&domain->state, "momentum"),
                   .weight = scratch_borrow(&domain->state, "mass")};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const int field = liquid_velocity_field(liquids) + axis;
        splat.value = liquids->particles.array[PARTICLE_VELOCITY + axis];
        splat.stagger = axis;
        splat_particles(liquids, &splat, 1, cells);
        take_weighted_mean(domain, &splat, cells, 0, field_array(domain, field));
        fill_ghosts(domain, field, field_nodes(domain, field));
    }
    scratch_return(&domain->state, splat.weight);
    scratch_return(&domain->state, splat.sum);
}
