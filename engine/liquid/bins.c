/* A counting sort, in which each block owns a range of cells.
 *
 * The particles are nearly in order from the last step, so a block need only look at the few chunks
 * of them whose bounds meet its range. A stable sort has one result, however it is shared out. */
#include "engine/liquid/bins.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <string.h>

enum {
    CHUNK_PARTICLES = 2048,
    LINE_PARTICLES = 16, /* in a line of the cache */
    /* More ranges balance the threads better, but more chunks are then read twice. */
    RANGES_PER_THREAD = 4,
    MOST_RANGES = 256,
    BLOCKS_PER_THREAD = 8
};

typedef struct Sort {
    const Liquids *liquids;
    const Bins *bins;
    const int32_t *cell; /* of each particle, before the sort */
    int count, chunks;   /* of those particles */
    int blocks;          /* of a pass over particles */
    int ranges;
    int32_t first_cell[MOST_RANGES + 1];     /* of each range */
    int32_t first_particle[MOST_RANGES + 1]; /* of each range, after the sort */
    const float *from;                       /* the array that is being put in order */
    float *to;
} Sort;

static int32_t cell_count(const Grid *grid) {
    return (int32_t)cell_number(grid, 0, 0, grid->cells[2]);
}

static int chunks_for(int particles) {
    return (particles + CHUNK_PARTICLES - 1) / CHUNK_PARTICLES;
}

flue_status bins_reserve(Liquids *liquids) {
    Bins *bins = &liquids->bins;
    Memory *memory = &liquids->domain->runtime->memory;
    if (!bins->start) {
        const size_t cells = (size_t)cell_count(&liquids->domain->grid);
        TRY(memory_get_zeroed(memory, (cells + 1) * sizeof *bins->start, &bins->start));
    }
    const int capacity = liquids->particles.capacity;
    if (capacity > bins->capacity) {
        const size_t bounds_bytes = (size_t)chunks_for(capacity) * sizeof(NodeRange);
        NodeRange *block = NULL;
        TRY(memory_get(memory, bounds_bytes + (size_t)capacity * sizeof(int32_t), &block));
        memory_release(memory, bins->chunk_bounds);
        bins->chunk_bounds = block;
        bins->source = (int32_t *)(block + chunks_for(capacity));
        bins->capacity = capacity;
    }
    return FLUE_OK;
}

void bins_free(Liquids *liquids) {
    if (liquids->bins.start) {
        Memory *memory = &liquids->domain->runtime->memory;
        memory_release(memory, liquids->bins.start);
        memory_release(memory, liquids->bins.chunk_bounds);
    }
    liquids->bins = (Bins){0};
}

Box cells_near_liquid(const Liquids *liquids, int margin) {
    const Grid *grid = &liquids->domain->grid;
    const Box box = liquids->bins.box;
    return box_is_empty(box) ? (Box){0}
                             : box_intersection(box_grown(box, grid->dim, margin), grid_box(grid));
}

Places particle_places(const Liquids *liquids) {
    Places places = {.cells_per_metre = 1 / liquids->domain->cell_size};
    for (int axis = 0; axis < 3; axis++) {
        places.position[axis] = liquids->particles.array[PARTICLE_POSITION + axis];
        places.cells[axis] = liquids->domain->grid.cells[axis];
    }
    return places;
}

/* Where part `part` of `parts` starts, among `count` things. */
static int part_start(int count, int part, int parts) {
    return (int)((int64_t)count * part / parts);
}

static int chunk_end(const Sort *sort, int chunk) {
    return MIN((chunk + 1) * CHUNK_PARTICLES, sort->count);
}

static void find_cells(void *context, int block, int worker) {
    (void)worker;
    const Sort *sort = context;
    const Domain *domain = sort->liquids->domain;
    FindCellsArgs args = {.places = particle_places(sort->liquids),
                          .cell = sort->liquids->particles.spare};
    const int end = part_start(sort->chunks, block + 1, sort->blocks);
    for (int chunk = part_start(sort->chunks, block, sort->blocks); chunk < end; chunk++) {
        const int first = chunk * CHUNK_PARTICLES;
        const Span span = particle_span(&domain->grid, first, chunk_end(sort, chunk) - first);
        args.bounds = &sort->bins->chunk_bounds[chunk];
        domain->runtime->kernels->liquid->find_cells(&args, &span);
    }
}

static Box chunk_box(const Sort *sort, int chunk) {
    Box box;
    memcpy(box.low, sort->bins->chunk_bounds[chunk].low, sizeof box.low);
    memcpy(box.high, sort->bins->chunk_bounds[chunk].high, sizeof box.high);
    return box;
}

/* The numbers of a box's first cell, and of the one after its last. */
static int32_t first_cell_in(const Grid *grid, Box box) {
    return (int32_t)cell_number(grid, box.low[0], box.low[1], box.low[2]);
}

static int32_t end_cell_in(const Grid *grid, Box box) {
    return (int32_t)cell_number(grid, box.high[0], box.high[1] - 1, box.high[2] - 1);
}

static Box box_round_chunks(const Sort *sort) {
    Box all = {0};
    for (int chunk = 0; chunk < sort->chunks; chunk++) {
        const Box box = chunk_box(sort, chunk);
        if (!box_is_empty(box)) {
            all = box_is_empty(all) ? box : box_union(all, box);
        }
    }
    return all;
}

/* Shares out the cells that may hold particles. The outer ranges take the rest. */
static void divide_cells(Sort *sort) {
    const Grid *grid = &sort->liquids->domain->grid;
    const Box box = sort->bins->box;
    const int32_t first = first_cell_in(grid, box);
    const int32_t count = box_is_empty(box) ? 0 : end_cell_in(grid, box) - first;
    for (int range = 1; range < sort->ranges; range++) {
        sort->first_cell[range] = first + part_start(count, range, sort->ranges);
    }
    sort->first_cell[sort->ranges] = cell_count(grid);
}

static bool chunk_meets_range(const Sort *sort, int chunk, int range) {
    const Grid *grid = &sort->liquids->domain->grid;
    const Box box = chunk_box(sort, chunk);
    return !box_is_empty(box) && first_cell_in(grid, box) < sort->first_cell[range + 1] &&
           end_cell_in(grid, box) > sort->first_cell[range];
}

/* The entry of `start` after each cell's own counts its particles. */
static void count_range(void *context, int range, int worker) {
    (void)worker;
    Sort *sort = context;
    const uint32_t first = (uint32_t)sort->first_cell[range];
    const uint32_t cells = (uint32_t)sort->first_cell[range + 1] - first;
    const int32_t *cell = sort->cell;
    int32_t *counts = sort->bins->start + first + 1;
    memset(counts, 0, cells * sizeof *counts);
    int32_t total = 0;
    for (int chunk = 0; chunk < sort->chunks; chunk++) {
        const int end = chunk_meets_range(sort, chunk, range) ? chunk_end(sort, chunk) : 0;
        for (int k = chunk * CHUNK_PARTICLES; k < end; k++) {
            const uint32_t own = (uint32_t)cell[k] - first;
            if (own < cells) {
                counts[own]++;
                total++;
            }
        }
    }
    sort->first_particle[range + 1] = total;
}

/* Each count becomes its cell's next free place, and so ends as the start of the cell after. */
static void place_range(void *context, int range, int worker) {
    (void)worker;
    const Sort *sort = context;
    const uint32_t first = (uint32_t)sort->first_cell[range];
    const uint32_t cells = (uint32_t)sort->first_cell[range + 1] - first;
    const int32_t *cell = sort->cell;
    int32_t *next = sort->bins->start + first + 1;
    int32_t *source = sort->bins->source;
    int32_t place = sort->first_particle[range];
    for (uint32_t own = 0; own < cells; own++) {
        const int32_t count = next[own];
        next[own] = place;
        place += count;
    }
    for (int chunk = 0; chunk < sort->chunks; chunk++) {
        const int end = chunk_meets_range(sort, chunk, range) ? chunk_end(sort, chunk) : 0;
        for (int k = chunk * CHUNK_PARTICLES; k < end; k++) {
            const uint32_t own = (uint32_t)cell[k] - first;
            if (own < cells) {
                source[next[own]++] = k;
            }
        }
    }
}

static void reorder_block(void *context, int block, int worker) {
    (void)worker;
    const Sort *sort = context;
    const int count = sort->liquids->particles.count;
    const int32_t *source = sort->bins->source;
    const float *from = sort->from;
    float *to = sort->to;
    const int end = part_start(count, block + 1, sort->blocks);
    int k = part_start(count, block, sort->blocks);
    for (; k + LINE_PARTICLES <= end; k += LINE_PARTICLES) {
        fetch_ahead(source + k);
        fetch_ahead(from + source[k]);
        fetch_ahead(to + k);
#pragma GCC unroll 16
        for (int next = k; next < k + LINE_PARTICLES; next++) {
            to[next] = from[source[next]];
        }
    }
    for (; k < end; k++) {
        to[k] = from[source[k]];
    }
}

static void reorder_arrays(Sort *sort, Particles *particles, Team *team) {
    for (int array = 0; array < PARTICLE_ARRAY_COUNT; array++) {
        float *old = particles->array[array];
        if (old) {
            sort->from = old;
            sort->to = particles->spare;
            team_run(team, reorder_block, sort, sort->blocks);
            memset(sort->to + particles->count, 0, PARTICLE_PADDING * sizeof(float));
            particles->array[array] = sort->to;
            particles->spare = old;
        }
    }
}

void sort_particles(Liquids *liquids) {
    Particles *particles = &liquids->particles;
    Team *team = &liquids->domain->runtime->team;
    const int chunks = chunks_for(particles->count);
    const int most_blocks = team->shared ? MAX(chunks / 2, 1) : 1;
    Sort sort = {.liquids = liquids,
                 .bins = &liquids->bins,
                 .cell = (const int32_t *)particles->spare,
                 .count = particles->count,
                 .chunks = chunks,
                 .blocks = MIN(BLOCKS_PER_THREAD * team->size, most_blocks),
                 .ranges = MIN(MIN(RANGES_PER_THREAD * team->size, MOST_RANGES), most_blocks)};
    domain_finish(liquids->domain);
    team_run(team, find_cells, &sort, sort.blocks);
    liquids->bins.box = box_round_chunks(&sort);
    divide_cells(&sort);
    team_run(team, count_range, &sort, sort.ranges);
    for (int range = 0; range < sort.ranges; range++) {
        sort.first_particle[range + 1] += sort.first_particle[range];
    }
    team_run(team, place_range, &sort, sort.ranges);
    particles->count = sort.first_particle[sort.ranges];
    reorder_arrays(&sort, particles, team);
}
