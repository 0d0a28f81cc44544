/* Particles at rest are jammed, so the buoyancy of one in another liquid cannot squeeze it between
 * its neighbours. It exchanges liquids with a particle in the next cell up or down instead. That
 * moves no particle, so it changes neither the packing nor any liquid's volume.
 *
 * The chance of an exchange makes a stray's mean speed the terminal speed of a ball of its size. */
#include "engine/sph/strays.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"

#include <math.h>
#include <string.h>

/* A particle is a stray if its liquid has less than this share of the cells round it. Beside a flat
 * border between two liquids, the share is at least a third. */
#define STRAY_SHARE 0.3f

/* A ball of diameter d, with a reduced gravity g', rises at about this times sqrt(g' d) without
 * viscosity, and at g' d^2 / (18 viscosity) with much of it. */
#define NEWTON_FACTOR 1.7f
#define STOKES_DIVISOR 18.0f

/* Cells. A solid that is further than this from a cell's centre does not enter the cell. */
#define HALF_DIAGONAL 0.87f

typedef struct Exchanges {
    const Liquids *liquids;
    Box cells;
    float *is_stray; /* 1 or 0 for each particle */
    float dt;
    uint64_t seed;
    int parity; /* of the rows that exchange with those above them */
} Exchanges;

typedef void CellVisit(const Exchanges *exchanges, const int at[3]);

typedef struct Visits {
    const Exchanges *exchanges;
    CellVisit *visit;
    int blocks;
} Visits;

static void visit_block(void *context, int block, int worker) {
    (void)worker;
    const Visits *visits = context;
    const Box *cells = &visits->exchanges->cells;
    const int height = cells->high[1] - cells->low[1];
    for (int row = block; row < height * (cells->high[2] - cells->low[2]); row += visits->blocks) {
        int at[3] = {0, cells->low[1] + row % height, cells->low[2] + row / height};
        for (at[0] = cells->low[0]; at[0] < cells->high[0]; at[0]++) {
            visits->visit(visits->exchanges, at);
        }
    }
}

static void visit_cells(const Exchanges *exchanges, CellVisit *visit) {
    Team *team = &exchanges->liquids->domain->runtime->team;
    Visits visits = {.exchanges = exchanges, .visit = visit, .blocks = 4 * team->size};
    team_run(team, visit_block, &visits, visits.blocks);
}

/* Where a cell's particles start. They end where those of the next cell start. */
static const int32_t *start_of(const Liquids *liquids, int x, int y, int z) {
    return liquids->bins.start + cell_number(&liquids->domain->grid, x, y, z);
}

static void mark_strays(const Exchanges *exchanges, const int at[3]) {
    const Liquids *liquids = exchanges->liquids;
    const float *liquid = liquids->particles.array[PARTICLE_LIQUID];
    const Box cell = {.low = {at[0], at[1], at[2]}, .high = {at[0] + 1, at[1] + 1, at[2] + 1}};
    const Box near = box_intersection(box_grown(cell, liquids_dim(liquids), 1), exchanges->cells);
    int counts[FLUE_MAX_LIQUIDS] = {0};
    int total = 0;
    for (int z = near.low[2]; z < near.high[2]; z++) {
        for (int y = near.low[1]; y < near.high[1]; y++) {
            const int32_t *start = start_of(liquids, near.low[0], y, z);
            for (int k = start[0]; k < start[near.high[0] - near.low[0]]; k++) {
                counts[(int)liquid[k]]++;
                total++;
            }
        }
    }
    const int32_t *start = start_of(liquids, at[0], at[1], at[2]);
    for (int k = start[0]; k < start[1]; k++) {
        exchanges->is_stray[k] = (float)counts[(int)liquid[k]] < STRAY_SHARE * (float)total;
    }
}

/* The upward speed, in m/s, of a particle of one liquid in another. */
static float rising_speed(const Liquids *liquids, const flue_liquid *own, const flue_liquid *host) {
    const float size = particle_spacing(liquids);
    const float gravity = liquids->settings->liquid_gravity * (host->density - own->density) /
                          MAX(host->density, own->density);
    const float inertial = NEWTON_FACTOR * sqrtf(fabsf(gravity) * size);
    const float viscous = host->viscosity > 0
                              ? fabsf(gravity) * size * size / (STOKES_DIVISOR * host->viscosity)
                              : inertial;
    return copysignf(MIN(inertial, viscous), gravity);
}

/* Gives each stray in one cell its chance of an exchange with the other. `direction` is 1 if that
 * is above it, and -1 if it is below. */
static void offer_strays(const Exchanges *exchanges, const int32_t *own, const int32_t *other,
                         float direction) {
    const Liquids *liquids = exchanges->liquids;
    float *liquid = liquids->particles.array[PARTICLE_LIQUID];
    for (int k = own[0]; k < own[1] && other[1] > other[0]; k++) {
        if (exchanges->is_stray[k] == 0) {
            continue;
        }
        const uint64_t random = mix_bits(exchanges->seed + (uint64_t)k);
        const int partner = other[0] + (int)((uint32_t)random % (uint32_t)(other[1] - other[0]));
        const float speed = direction * rising_speed(liquids, &liquids->material[(int)liquid[k]],
                                                     &liquids->material[(int)liquid[partner]]);
        const float chance = speed * exchanges->dt / liquids->domain->cell_size;
        if ((float)(random >> 40) < chance * 0x1p24f) {
            const float own_liquid = liquid[k];
            liquid[k] = liquid[partner];
            liquid[partner] = own_liquid;
            exchanges->is_stray[k] = exchanges->is_stray[partner] = 0;
        }
    }
}

static void exchange_upwards(const Exchanges *exchanges, const int at[3]) {
    const Liquids *liquids = exchanges->liquids;
    if (at[1] % 2 != exchanges->parity || at[1] + 1 == exchanges->cells.high[1]) {
        return;
    }
    const Solids solids = domain_solids(liquids->domain);
    /* A wall may pass between a cell's particles, even where it leaves the cells linked. */
    const ptrdiff_t i = grid_index(&liquids->domain->grid, at[0], at[1], at[2]);
    const ptrdiff_t above = i + liquids->domain->grid.stride[1];
    if (solids.distance && MIN(solids.distance[i], solids.distance[above]) < HALF_DIAGONAL) {
        return;
    }
    const int32_t *lower = start_of(liquids, at[0], at[1], at[2]);
    const int32_t *upper = start_of(liquids, at[0], at[1] + 1, at[2]);
    offer_strays(exchanges, lower, upper, 1);
    offer_strays(exchanges, upper, lower, -1);
}

void return_strays(Liquids *liquids, LiquidStep step) {
    if (liquids->count < 2 || liquids->particles.count == 0) {
        return;
    }
    Exchanges exchanges = {.liquids = liquids,
                           .cells = cells_near_liquid(liquids, 0),
                           .is_stray = liquids->particles.spare,
                           .dt = step.dt};
    memcpy(&exchanges.seed, &step.time, sizeof exchanges.seed);
    visit_cells(&exchanges, mark_strays);
    for (exchanges.parity = 0; exchanges.parity < 2; exchanges.parity++) {
        exchanges.seed = mix_bits(exchanges.seed + 1);
        visit_cells(&exchanges, exchange_upwards);
    }
}
