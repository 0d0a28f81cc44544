#include "engine/domain/solid_halo.h"

#include "engine/core/slabs.h"

static bool has_halo(const Domain *domain) {
    return is_cut_into_slabs(&domain->grid) && has_solids(domain);
}

static Box box_round(const BoxList *boxes) {
    Box all = {0};
    FOR_BOXES (box, boxes) {
        all = box_union(all, *box);
    }
    return all;
}

static Demand demand_of_halo(const Domain *domain, const BoxList *changed) {
    Demand demand = demand_round_slabs(&domain->grid, domain->solid_halo);
    demand.sources = slices_of_box(&domain->grid, box_round(changed));
    return demand;
}

void fetch_solid_distances(const Domain *domain, const BoxList *changed) {
    if (has_halo(domain)) {
        const Demand demand = demand_of_halo(domain, changed);
        domain_finish(domain);
        fetch_array(&domain->grid, demand, field_array(domain, FIELD_SOLID_DISTANCE));
        fetch_array(&domain->grid, demand, field_array(domain, FIELD_PAINTED_DISTANCE));
    }
}

/* Slots lie in the order of their rows, so each run of rows that own one is a message. */
static void pack_slots(const Transfer *transfer, const void *context) {
    const SolidRows *rows = context;
    const Grid *grid = transfer->grid;
    const Box nodes = box_in_slices(grid, grid_face_box(grid), transfer->slices);
    for (int z = nodes.low[2]; z < nodes.high[2]; z++) {
        for (int y = nodes.low[1]; y < nodes.high[1]; y++) {
            const int first = y;
            while (y < nodes.high[1] && row_owns_slot(rows, y, z)) {
                y++;
            }
            if (y > first) {
                start_message(transfer, rows->links + solid_row_start(rows, first, z) - 1,
                              sizeof(float) * (size_t)((y - first) * rows->slot_length));
            }
        }
    }
}

void fetch_solid_rows(const Domain *domain, const BoxList *changed) {
    if (has_halo(domain)) {
        domain_finish(domain);
        start_fetch(&domain->grid, demand_of_halo(domain, changed), pack_slots,
                    &domain->solid_rows);
        finish_fetches(&domain->grid);
    }
}

void gather_solid_entries(const Domain *domain, const BoxList *changed, void *rows,
                          size_t entry_size) {
    if (has_halo(domain)) {
        domain_finish(domain);
        fetch_rows(&domain->grid, demand_of_box(&domain->grid, box_round(changed)), rows,
                   entry_size);
    }
}

void deepen_solid_halo(Domain *domain, int reach) {
    if (has_halo(domain) && reach > domain->solid_halo) {
        const BoxList everything = {.count = 1, .box = {grid_box(&domain->grid)}};
        domain->solid_halo = reach;
        fetch_solid_distances(domain, &everything);
        fetch_solid_rows(domain, &everything);
    }
}
