/* These are the gas's own kernels, in the order of its cycles (engine/fluid/sources.h). Only the
 * blocks that an emitter passes take turns with it, in as many cycles as the coarse grid has. The
 * others need fewer, and do them all in one visit. */
#include "engine/detail/fine_sources.h"

#include "engine/detail/fine_emitters.h"
#include "engine/detail/fine_fire.h"
#include "engine/detail/fine_solids.h"
#include "engine/detail/transfers.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/reaction.h"
#include "engine/fluid/sources.h"
#include "engine/forces/sinks.h"

#include <math.h>
#include <string.h>

/* Away from emitters, the rate of burning or cooling times a cycle's length is at most this. The
 * pull towards the coarse fields makes up for the error. */
#define MOST_CHANGE_PER_CYCLE 0.3f

typedef struct Reactions {
    bool near_emitters; /* which blocks to do: those that are wanted, or the others */
    int cycles;
    unsigned decaying;
    float decay_factor[MAX_FINE_FIELDS];
    Kernel *react; /* or NULL */
    BurnArgs burning;
} Reactions;

/* ---- Burning and decay ---------------------------------------------------------------------- */

static void react_in_span(const Detail *detail, const Reactions *reactions, unsigned fields,
                          const Span *span) {
    const unsigned reacting = fine_bits(complete_fields(FIELD_BIT(FIELD_FLAME), 3));
    float row_burnt[BLOCK_SIDE] = {0};
    BurnArgs burning = reactions->burning;
    burning.fire.row_burnt = row_burnt;
    for (int cycle = 0; cycle < reactions->cycles; cycle++) {
        FOR_FINE_FIELDS (field, fields & reactions->decaying) {
            const BlendArgs args = {.out = field_array(&detail->fine, (int)field),
                                    .a = field_array(&detail->fine, (int)field),
                                    .a_weight = reactions->decay_factor[FINE_SLOT(field)],
                                    .low = -VALUE_LIMIT,
                                    .high = VALUE_LIMIT};
            detail->coarse->runtime->kernels->blend(&args, span);
        }
        if (reactions->react && fields & reacting) {
            reactions->react(&burning, span);
        }
        burning.starts_substep = false;
    }
}

/* Each run of blocks that hold the same fields is one span in each layer. */
static void react_in_block_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const Reactions *reactions = args;
    const Grid *grid = &detail->fine.grid;
    const int first_index = block_index(&detail->blocks, (int[3]){0, y, z});
    const uint8_t *wanted = detail->blocks.wanted + first_index;
    uint8_t *occupied = detail->blocks.occupied + first_index;
    for (int x = 0, end = 1; x < detail->blocks.count[0]; x = end++) {
        const unsigned fields = occupied[x];
        if (!fields || wanted[x] != reactions->near_emitters) {
            continue;
        }
        while (end < detail->blocks.count[0] && occupied[end] == fields &&
               wanted[end] == wanted[x]) {
            end++;
        }
        const Box cells = block_cells(grid, (int[3]){x, y, z});
        for (int layer = cells.low[2]; layer < cells.high[2]; layer++) {
            const Span span = {.start = grid_index(grid, cells.low[0], cells.low[1], layer),
                               .stride = {1, grid->stride[1], grid->stride[2]},
                               .width = MIN(end * BLOCK_WIDTH, grid->cells[0]) - cells.low[0],
                               .rows = cells.high[1] - cells.low[1]};
            react_in_span(detail, reactions, fields, &span);
        }
        if (reactions->react && has_field(detail->coarse, FIELD_FLAME)) {
            /* Fuel makes all of the other fields, and where there is none the flame is out. */
            const unsigned after = fields & FINE_BIT(FIELD_FUEL) ? fields_in_use(detail)
                                                                 : fields & ~FINE_BIT(FIELD_FLAME);
            memset(occupied + x, (int)after, (size_t)(end - x));
        }
    }
}

static Reactions plan_reactions(const Detail *detail, double seconds, int cycles) {
    const Domain *coarse = detail->coarse;
    const Kernels *kernels = coarse->runtime->kernels;
    const Burning burning = {
        .dt = (float)(seconds / cycles), .substep = (float)seconds, .starts_substep = true};
    Reactions reactions = {.cycles = cycles,
                           .decaying = fine_bits(decaying_fields(coarse, detail->settings)),
                           .burning = describe_burning(&detail->fine, detail->settings, &burning)};
    FOR_FINE_FIELDS (field, reactions.decaying) {
        reactions.decay_factor[FINE_SLOT(field)] =
            decay_factor(detail->settings, (int)field, burning.dt);
    }
    if (has_reactions(coarse, detail->settings)) {
        reactions.react = has_field(coarse, FIELD_FLAME) ? kernels->burn : kernels->radiate;
    }
    if (!has_field(coarse, FIELD_COLOR)) {
        memset(reactions.burning.fire.color, 0, sizeof reactions.burning.fire.color);
    }
    return reactions;
}

static void react_in_blocks(const Detail *detail, const Reactions *reactions) {
    if (reactions->decaying || reactions->react) {
        run_block_rows(detail, react_in_block_row, reactions);
    }
}

static void kindle_block_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    for (int block[3] = {0, y, z}; block[0] < detail->blocks.count[0]; block[0]++) {
        uint8_t *occupied = &detail->blocks.occupied[block_index(&detail->blocks, block)];
        if (*occupied & FINE_BIT(FIELD_FUEL)) {
            const Box cells = block_cells(&detail->fine.grid, block);
            for (int layer = cells.low[2]; layer < cells.high[2]; layer++) {
                const FineTile tile = tile_of(&detail->fine.grid, &cells, 1, layer);
                detail->kernels->kindle(args, &tile);
            }
            *occupied |= FINE_BIT(FIELD_TEMPERATURE);
        }
    }
}

/* The flame front is the coarse grid's, so that fire spreads as it did in the take without detail.
 */
static void follow_flame_front(const Detail *detail) {
    const flue_settings *settings = detail->settings;
    if (!has_field(detail->coarse, FIELD_FLAME) || settings->burn_rate == 0 ||
        settings->flame_speed == 0 || !(occupied_fields(detail) & FINE_BIT(FIELD_FUEL))) {
        return;
    }
    const KindleArgs args = {.fuel = field_array(&detail->fine, FIELD_FUEL),
                             .temperature = field_array(&detail->fine, FIELD_TEMPERATURE),
                             .from_coarse = detail->coarse_to_fine,
                             .coarse_temperature = field_to_spread(detail, FIELD_TEMPERATURE),
                             .ignition = settings->ignition,
                             .heat = settings->heat};
    run_block_rows(detail, kindle_block_row, &args);
}

static void run_cycles_with_emitters(const Detail *detail, const Objects *objects, int cycles) {
    const double seconds = objects->step_end - objects->step_start;
    const double dt = seconds / cycles;
    Reactions reacting = plan_reactions(detail, seconds, cycles);
    reacting.near_emitters = true;
    reacting.cycles = 1;
    Reactions decaying = reacting;
    decaying.react = NULL;
    reacting.decaying = 0;
    for (int cycle = 0; cycle < cycles; cycle++) {
        const double start = objects->step_start + cycle * dt;
        const double end = cycle + 1 == cycles ? objects->step_end : start + dt;
        const CycleSpans spans = spans_of_cycle(detail->coarse, detail->settings, start, end, dt);
        react_in_blocks(detail, &decaying);
        if (reacting.react) {
            emit_fine(detail, objects, &spans.before_burning);
            reacting.burning.starts_substep = cycle == 0;
            react_in_blocks(detail, &reacting);
        }
        emit_fine(detail, objects, &spans.after_burning);
    }
}

/* Both only scale what is there, so no block comes to hold more. */
static void run_fine_sinks_and_bursts(const Detail *detail, double start) {
    const Objects *objects = detail->objects;
    FOR_OBJECTS (object, objects) {
        Period on;
        if (force_is_on(object, (Period){.from = start, .to = objects->step_end}, &on) &&
            changes_volume(&object->force)) {
            const PlacedForce placed = place_force_during(detail->coarse, objects, object, on);
            Stamp stamp = placed.stamp;
            stamp.shape = refined_shape(detail, stamp.shape);
            stamp.outer *= (float)detail->factor;
            stamp.width *= (float)detail->factor;
            thin_out_fields(&detail->fine, &placed, &stamp, (float)(on.to - on.from));
        }
    }
}

static void run_simple_sources(const Detail *detail, const Objects *objects, int cycles) {
    const flue_settings *settings = detail->settings;
    const double seconds = objects->step_end - objects->step_start;
    follow_flame_front(detail);
    if (mark_trails(detail, objects)) {
        run_cycles_with_emitters(detail, objects, cycles);
    }
    const float rate = has_reactions(detail->coarse, settings)
                           ? MAX(settings->burn_rate, flame_cooling_rate(settings))
                           : 0;
    const double fewest = floor((double)rate * seconds / (double)MOST_CHANGE_PER_CYCLE) + 1;
    const Reactions elsewhere = plan_reactions(detail, seconds, (int)MIN(fewest, cycles));
    react_in_blocks(detail, &elsewhere);
}

/* One cycle, as on the coarse grid. What the gas loses to walls is left to the pull. */
static void run_physical_sources(const Detail *detail, const Objects *objects) {
    const flue_settings *settings = detail->settings;
    const float dt = (float)(objects->step_end - objects->step_start);
    Reactions decay = {.cycles = 1};
    FOR_FINE_FIELDS (field, carried_in_use(detail)) {
        decay.decay_factor[FINE_SLOT(field)] = decay_factor(settings, (int)field, dt);
        decay.decaying |= decay.decay_factor[FINE_SLOT(field)] < 1 ? FINE_BIT(field) : 0;
    }
    clear_layers(detail, detail->blocks.wanted, detail->block_grid.own);
    react_in_blocks(detail, &decay);
    if (mark_trails(detail, objects)) {
        const EmissionSpan span = span_of_supply(objects, settings);
        emit_fine(detail, objects, &span);
        empty_fine_solids(detail);
    }
    burn_fine_fuel(detail, dt);
}

void run_fine_sources(const Detail *detail, double start) {
    Objects objects = *detail->objects;
    objects.step_start = start;
    const int cycles = plan_sources(detail->coarse, &objects, detail->settings, NULL).cycles;
    objects.cell_size = detail->fine.cell_size;
    objects.refinement = detail->factor;
    if (is_physical(detail->settings)) {
        run_physical_sources(detail, &objects);
    } else {
        run_simple_sources(detail, &objects, cycles);
    }
    run_fine_sinks_and_bursts(detail, start);
}
