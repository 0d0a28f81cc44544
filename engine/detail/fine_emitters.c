/* An emitter is placed again in the fine lattice, and stamped by the gas's own kernels. */
#include "engine/detail/fine_emitters.h"

#include "engine/detail/fine_solids.h"
#include "engine/objects/layers.h"
#include "engine/objects/motion.h"

/* Fine cells between the places at which an emitter's trail is bounded, and the most of those. */
#define TRAIL_SPACING 8.0f
#define MOST_TRAIL_PLACES 1024.0f

/* Fine cells by which a stamp can reach past its shape, when that is thin. */
#define STAMP_MARGIN 3.0f

static void mark_blocks(const Detail *detail, uint8_t *marks, Box cells, unsigned bits) {
    const Box blocks = blocks_over(detail, cells_in(&detail->fine, cells));
    FOR_PLACES (block, blocks) {
        marks[block_index(&detail->blocks, block)] |= (uint8_t)bits;
    }
}

void occupy_cells(const Detail *detail, Box cells, FieldSet fields) {
    fields |= fields & FIELD_BIT(FIELD_DENSITY) ? FIELD_BITS(FIELD_COLOR, 3) : 0;
    mark_blocks(detail, detail->blocks.occupied, cells, fine_bits(fields) & fields_in_use(detail));
}

static bool emits_during(const Object *object, const Objects *objects) {
    return object->kind == FLUE_KIND_EMITTER && emitter_fields(&object->emitter) &&
           (double)object->emitter.start < objects->step_end &&
           (double)object->emitter.stop > objects->step_start;
}

/* `objects` has the fine lattice's cell size, but its list is still placed in the coarse one. */
static Object refined_emitter(const Detail *detail, const Objects *objects, const Object *object) {
    Object fine = *object;
    fine.placed = refined_shape(detail, object->placed);
    fine.previous = refined_shape(detail, object->previous);
    fine.stamp_weight = 0;
    if (object->exposed > 0) { /* the fine grid's share in solids is emptied afterwards */
        fine.emitter.power /= object->exposed;
    }
    for (int axis = 0; axis < objects->dim; axis++) {
        fine.volume *= detail->factor;
    }
    return fine;
}

bool mark_trails(const Detail *detail, const Objects *objects) {
    const double seconds = objects->step_end - objects->step_start;
    bool any_emits = false;
    clear_layers(detail, detail->blocks.wanted, detail->block_grid.own);
    FOR_OBJECTS (object, objects) {
        if (!emits_during(object, objects)) {
            continue;
        }
        const Object fine = refined_emitter(detail, objects, object);
        const float travel = object_travel(objects, &fine);
        const int places = (int)MIN(travel / TRAIL_SPACING, MOST_TRAIL_PLACES) + 1;
        const float margin =
            STAMP_MARGIN + layer_thickness(objects, &fine) + travel / (float)places;
        for (int k = 0; k < places; k++) {
            const Shape shape =
                object_shape_at(objects, &fine, objects->step_start + seconds * (k + 0.5) / places);
            const Box cells = shape_box(&shape, objects->dim, margin);
            mark_blocks(detail, detail->blocks.wanted, cells, 1);
            occupy_cells(detail, cells, emitter_fields(&object->emitter));
        }
        any_emits = true;
    }
    return any_emits;
}

void emit_fine(const Detail *detail, const Objects *objects, const EmissionSpan *span) {
    FOR_OBJECTS (object, objects) {
        if (emits_during(object, objects)) {
            Object fine = refined_emitter(detail, objects, object);
            emit_from(&detail->fine, objects, &fine, span);
        }
    }
}
