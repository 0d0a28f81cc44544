/* The step of the fine fields, and what is done to them between steps.
 *
 * The gas may take many short substeps, for the sake of a jet or of its pressure. Each resampling
 * costs time and sharpness, so the fine fields follow several at once where they can. */
#include "engine/detail/billows.h"
#include "engine/detail/fine_emitters.h"
#include "engine/detail/fine_flow.h"
#include "engine/detail/fine_solids.h"
#include "engine/detail/fine_sources.h"
#include "engine/detail/pull.h"
#include "engine/fluid/combustion.h"
#include "engine/objects/layers.h"

#include <math.h>

/* In a fine step that covers several substeps, the fastest air goes no more than this many coarse
 * cells, nor more than this many inradii of an emitter, whose trail would show ribs. */
#define LONGEST_JOINED_TRAVEL 3.0f
#define LONGEST_TRAVEL_PAST_EMITTER 0.5f

/* The pull removes the error at these rates: for each unit of the flow's strain, and in a second.
 * With more it makes sharp edges follow the coarse grid's blurred ones. */
#define PULL_PER_STRAIN 1.0f
#define PULL_PER_SECOND 2.0f

/* Fine cells by which a stroke can reach past its shape, when that is thin. */
#define STROKE_MARGIN 2.0f

static void step_fine_fields(Detail *detail) {
    const double start = detail->backlog.start;
    const float dt = (float)(detail->objects->step_end - start);
    measure_coarse_fields(detail);
    if (detail->backlog.swells) {
        dilute_fine_fields(detail);
    }
    const float strain = advect_fine_fields(detail, dt);
    sharpen_billows(detail);
    refill_beside_moving_solids(detail);
    run_fine_sources(detail, start);
    empty_fine_solids(detail);
    const float pull =
        (float)(1 - exp_negative((double)(PULL_PER_STRAIN * strain + PULL_PER_SECOND * dt)));
    FOR_FINE_FIELDS (field, carried_in_use(detail)) {
        if (!field_table[field].is_premultiplied) {
            pull_fine_field(detail, (int)field, pull, dt);
        }
    }
    empty_fine_solids(detail);
}

void detail_before_substep(Detail *detail, float dt) {
    if (!detail) {
        return;
    }
    const Domain *coarse = detail->coarse;
    const flue_settings *settings = detail->settings;
    Backlog *backlog = &detail->backlog;
    domain_charge_to(coarse, FLUE_STAGE_DETAIL);
    forget_stale_masks(detail);
    record_travel(detail, dt);
    /* The other kinds of advection leave it to the burning to dilute the smoke. */
    const float *flame =
        settings->advection == FLUE_ADVECTION_SPLIT ? expanding_flame(coarse, settings) : NULL;
    if (flame) {
        blend_coarse(detail, detail->swelling, settings->expansion * dt, flame, 1,
                     backlog->swells ? detail->swelling : NULL);
        backlog->swells = true;
    }
    domain_finish(coarse);
    backlog->start = backlog->substeps == 0 ? detail->objects->step_start : backlog->start;
    backlog->courant += courant_number(coarse, dt);
    backlog->substeps++;
}

/* Whether the backlog can take one more substep like the latest. An object that is heading for a
 * target or a new form has only that substep's poses. */
static bool can_wait(const Detail *detail) {
    const Objects *objects = detail->objects;
    float longest = LONGEST_JOINED_TRAVEL;
    FOR_OBJECTS (object, objects) {
        if ((object_may_move(object) && is_obstacle(object)) || object->has_target ||
            object->deformation.is_due) {
            return false;
        }
        if (object->kind == FLUE_KIND_EMITTER && emitter_fields(&object->emitter) &&
            (double)object->emitter.stop > detail->backlog.start) {
            longest = MIN(longest, LONGEST_TRAVEL_PAST_EMITTER * emitter_inradius(objects, object));
        }
    }
    const float dt = (float)(objects->step_end - objects->step_start);
    return detail->backlog.courant + courant_number(detail->coarse, dt) <= longest;
}

void detail_after_substep(Detail *detail, bool ends_frame) {
    if (!detail) {
        return;
    }
    domain_charge_to(detail->coarse, FLUE_STAGE_DETAIL);
    forget_masks_of_moved(detail);
    if (ends_frame || !can_wait(detail)) {
        step_fine_fields(detail);
        domain_finish(detail->coarse);
        detail->backlog = (Backlog){0};
    }
}

/* ---- Between steps -------------------------------------------------------------------------- */

typedef struct Edit {
    Detail *detail;
    Shape shape;
    float softness;
    Emission emission;
    FieldSet fields;
} Edit;

static void paint_fine_fields(void *context) {
    const Edit *edit = context;
    Detail *detail = edit->detail;
    emit_in_shape(&detail->fine, detail->objects, &edit->shape, edit->softness, &edit->emission);
    if (edit->fields) {
        occupy_cells(detail, shape_box(&edit->shape, detail->fine.grid.dim, STROKE_MARGIN),
                     edit->fields);
        forget_stale_masks(detail);
        empty_fine_solids(detail);
    }
}

void detail_paint(Detail *detail, const Shape *shape, float softness, const Emission *emission) {
    if (!detail) {
        return;
    }
    Edit edit = {.detail = detail,
                 .shape = refined_shape(detail, *shape),
                 .softness = softness * (float)detail->factor,
                 .emission = *emission,
                 .fields = emission_fields(emission)};
    for (int axis = 0; axis < 3; axis++) {
        edit.emission.hold[FIELD_VELOCITY + axis] = 0;
    }
    const Box covered = cells_in(&detail->fine, shape_box(&edit.shape, detail->fine.grid.dim, 0));
    runtime_run(detail->coarse->runtime, box_volume(covered), paint_fine_fields, &edit);
}

void detail_clear_shape(Detail *detail, const Shape *shape) {
    if (detail && occupied_fields(detail)) {
        detail_paint(detail, shape, 0, &(Emission){.erases = true});
    }
}

void detail_empty_solids(Detail *detail) {
    if (detail) {
        forget_stale_masks(detail);
        empty_fine_solids(detail);
    }
}

static void resample_fields(void *context) {
    const Edit *edit = context;
    Detail *detail = edit->detail;
    measure_coarse_fields(detail);
    FOR_FINE_FIELDS (field, fine_bits(edit->fields) & fields_in_use(detail)) {
        resample_fine_field(detail, (int)field);
    }
    forget_stale_masks(detail);
    empty_fine_solids(detail);
}

void detail_resample(Detail *detail, FieldSet fields) {
    if (detail && fine_bits(fields)) {
        Edit edit = {.detail = detail, .fields = fields};
        runtime_run(detail->coarse->runtime, box_volume(grid_box(&detail->fine.grid)),
                    resample_fields, &edit);
    }
}
