/* The coarse fire says how much burns, and the fine fields say where. The fine flame starts as the
 * fuel that each cell could burn, and is then scaled until its means over several coarse cells are
 * the coarse flame's. So it lies in sheets along the edges of the fine fuel, and the fine grid
 * needs no oxygen and no model of mixing. */
#include "engine/detail/fine_fire.h"

#include "engine/detail/pull.h"
#include "engine/detail/transfers.h"
#include "engine/fluid/reaction.h"

/* Burning heats no fine cell past this multiple of the coarse peak, or the fire would change its
 * colour with the detail. */
#define HOTTEST_OVER_PEAK 1.1f

typedef struct FirePass {
    FineFireArgs args;
    void (*kernel)(const FineFireArgs *args, const FineTile *tile);
    unsigned reads, writes; /* it visits the blocks that hold any of the first of these fields */
} FirePass;

static void run_in_block_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const FirePass *pass = args;
    for (int block[3] = {0, y, z}; block[0] < detail->blocks.count[0]; block[0]++) {
        uint8_t *occupied = &detail->blocks.occupied[block_index(&detail->blocks, block)];
        if (*occupied & pass->reads) {
            const Box cells = block_cells(&detail->fine.grid, block);
            for (int layer = cells.low[2]; layer < cells.high[2]; layer++) {
                const FineTile tile = tile_of(&detail->fine.grid, &cells, 1, layer);
                pass->kernel(&pass->args, &tile);
            }
            *occupied |= (uint8_t)pass->writes;
        }
    }
}

static FineFireArgs describe_fine_fire(const Detail *detail, float dt) {
    const Domain *fine = &detail->fine;
    const Reaction reaction = describe_reaction(fuel_of(detail->settings));
    FineFireArgs args = {.fuel = field_array(fine, FIELD_FUEL),
                         .temperature = field_array(fine, FIELD_TEMPERATURE),
                         .density = field_array(fine, FIELD_DENSITY),
                         .flame = field_array(fine, FIELD_FLAME),
                         .heat = reaction.heat,
                         .soot = reaction.soot,
                         .ambient = AMBIENT_KELVIN,
                         .hottest = HOTTEST_OVER_PEAK * detail->peak[FINE_SLOT(FIELD_TEMPERATURE)],
                         .dt = dt};
    for (int channel = 0; channel < 3 && has_field(detail->coarse, FIELD_COLOR); channel++) {
        args.color[channel] = field_array(fine, FIELD_COLOR + channel);
        args.soot_color[channel] = detail->settings->soot_color[channel];
    }
    return args;
}

/* The pull's gains are bounded, so one factor for the whole fire comes first. */
static void match_coarse_flame(const Detail *detail, float dt) {
    average_down(detail, FIELD_FLAME);
    const double burnable = total_of_coarse(detail, detail->spare[MEAN]);
    const double burning = total_of_coarse(detail, field_array(detail->coarse, FIELD_FLAME));
    const float rate = burnable > 0 ? (float)MIN(burning / burnable, (double)VALUE_LIMIT) : 0;
    correct_fine_field(detail, (Correction){.field = FIELD_FLAME, .args = {.keep = rate}});
    pull_fine_field(detail, FIELD_FLAME, 1, dt);
}

void burn_fine_fuel(const Detail *detail, float dt) {
    if (!(fields_in_use(detail) & FINE_BIT(FIELD_FLAME))) {
        return;
    }
    const FineFireArgs args = describe_fine_fire(detail, dt);
    run_block_rows(detail, run_in_block_row,
                   &(FirePass){.args = args,
                               .kernel = detail->kernels->find_burnable,
                               .reads = FINE_BIT(FIELD_FUEL) | FINE_BIT(FIELD_FLAME),
                               .writes = FINE_BIT(FIELD_FLAME)});
    match_coarse_flame(detail, dt);
    run_block_rows(detail, run_in_block_row,
                   &(FirePass){.args = args,
                               .kernel = detail->kernels->burn_flame,
                               .reads = FINE_BIT(FIELD_FLAME),
                               .writes = fields_in_use(detail) & ~FINE_BIT(FIELD_FUEL)});
}
