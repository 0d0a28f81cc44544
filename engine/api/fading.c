#include "engine/api/fading.h"

#include "engine/detail/blocks.h"

#include <float.h>

static flue_status get_array(flue_sim *sim, const Domain *domain, int field, float **array) {
    if (!has_field(domain, field)) {
        return FLUE_OK;
    }
    const size_t cells = (size_t)box_volume(own_cells(&domain->grid));
    return memory_get_zeroed(&sim->runtime.memory, sizeof(float) * cells, array);
}

flue_status fading_create(Fading *fading, flue_sim *sim) {
    *fading = (Fading){0};
    TRY(get_array(sim, &sim->gas.domain, FIELD_FLAME, &fading->flame));
    TRY(get_array(sim, &sim->gas.domain, FIELD_LIQUID_PRESSURE, &fading->liquid_pressure));
    return sim->detail ? get_array(sim, &sim->detail->fine, FIELD_FLAME, &fading->fine_flame)
                       : FLUE_OK;
}

void fading_free(Fading *fading, flue_sim *sim) {
    memory_release(&sim->runtime.memory, fading->flame);
    memory_release(&sim->runtime.memory, fading->fine_flame);
    memory_release(&sim->runtime.memory, fading->liquid_pressure);
}

/* The cells of a box's first column, at which its rows start. */
static Box row_starts(Box cells) {
    cells.high[0] = cells.low[0] + 1;
    return cells;
}

/* Where a cell lies in an array of the Fading, which has no ghosts and only this rank's slices. */
static size_t packed_index(const Grid *grid, const int at[3]) {
    const int rows_before = grid->own.low * (grid->dim == 3 ? grid->cells[1] : 1);
    const ptrdiff_t row = at[1] + (ptrdiff_t)grid->cells[1] * at[2] - rows_before;
    return (size_t)(at[0] + grid->cells[0] * row);
}

static void note_flame(float *excess, const Domain *domain, const flue_settings *settings,
                       Box cells) {
    const Box starts = row_starts(cells);
    FOR_PLACES (at, starts) {
        const ptrdiff_t row = grid_index(&domain->grid, at[0], at[1], at[2]);
        const float *flame = field_array(domain, FIELD_FLAME) + row;
        const float *fuel = field_array(domain, FIELD_FUEL) + row;
        const float *temperature = field_array(domain, FIELD_TEMPERATURE) + row;
        float *out = excess + packed_index(&domain->grid, at);
        for (int x = 0; x < cells.high[0] - cells.low[0]; x++) {
            const float alight = temperature[x] < settings->ignition ? 0 : MAX(fuel[x], 0);
            out[x] = flame[x] - settings->burn_rate * alight;
        }
    }
}

static void note_field(float *copy, const Domain *domain, int field) {
    const Box cells = grid_box(&domain->grid);
    FOR_PLACES (at, cells) {
        copy[packed_index(&domain->grid, at)] =
            field_array(domain, field)[grid_index(&domain->grid, at[0], at[1], at[2])];
    }
}

static bool holds_flame(const Detail *detail, const int block[3]) {
    return detail->blocks.occupied[block_index(&detail->blocks, block)] & FINE_BIT(FIELD_FLAME);
}

void fading_begin(Fading *fading, flue_sim *sim, float fraction) {
    const Domain *domain = &sim->gas.domain;
    const Detail *detail = sim->detail;
    domain_finish(domain);
    fading->fraction = fraction;
    if (fading->flame) {
        note_flame(fading->flame, domain, &sim->settings, own_cells(&domain->grid));
    }
    if (fading->liquid_pressure) {
        note_field(fading->liquid_pressure, domain, FIELD_LIQUID_PRESSURE);
    }
    /* A fine step that joins several substeps has lost its correction in the first of them. */
    if (fading->fine_flame && (detail->backlog.substeps == 0 || is_physical(&sim->settings))) {
        const Box blocks = blocks_over(detail, grid_box(&detail->fine.grid));
        FOR_PLACES (block, blocks) {
            if (holds_flame(detail, block)) {
                note_flame(fading->fine_flame, &detail->fine, &sim->settings,
                           block_cells(&detail->fine.grid, block));
            }
        }
    }
}

/* field = weight field + noted_weight noted, but no less than `least`. */
typedef struct Mix {
    int field;
    const float *noted;
    float weight, noted_weight, least;
} Mix;

static void mix_cells(const Domain *domain, Mix mix, Box cells) {
    const Box starts = row_starts(cells);
    FOR_PLACES (at, starts) {
        float *out =
            field_array(domain, mix.field) + grid_index(&domain->grid, at[0], at[1], at[2]);
        const float *noted = mix.noted + packed_index(&domain->grid, at);
        for (int x = 0; x < cells.high[0] - cells.low[0]; x++) {
            out[x] = MAX(mix.weight * out[x] + mix.noted_weight * noted[x], mix.least);
        }
    }
}

static void mix_coarse(Domain *domain, Mix mix) {
    if (mix.noted) {
        mix_cells(domain, mix, own_cells(&domain->grid));
        fill_ghosts(domain, mix.field, grid_box(&domain->grid));
        domain_finish(domain);
    }
}

void fading_apply(const Fading *fading, flue_sim *sim) {
    if (fading->fraction == 0) {
        return;
    }
    Domain *domain = &sim->gas.domain;
    domain_finish(domain);
    const float rest = 1 - fading->fraction;
    /* The physical model has no burn rate, so all of its flame was noted. */
    Mix flame = {.field = FIELD_FLAME,
                 .noted = fading->flame,
                 .weight = is_physical(&sim->settings) ? fading->fraction : 1,
                 .noted_weight = rest};
    mix_coarse(domain, flame);
    mix_coarse(domain, (Mix){.field = FIELD_LIQUID_PRESSURE,
                             .noted = fading->liquid_pressure,
                             .weight = fading->fraction,
                             .noted_weight = rest,
                             .least = -FLT_MAX});
    if (fading->fine_flame) {
        const Detail *detail = sim->detail;
        const Box blocks = blocks_over(detail, grid_box(&detail->fine.grid));
        flame.noted = fading->fine_flame;
        FOR_PLACES (block, blocks) {
            if (holds_flame(detail, block)) {
                mix_cells(&detail->fine, flame, block_cells(&detail->fine.grid, block));
            }
        }
    }
}
