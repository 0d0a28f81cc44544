#include "engine/objects/forms.h"

#include "engine/core/numbers.h"
#include "engine/objects/shapes.h"

#include <math.h>

/* Samples this many spacings from the surface, or nearer, show how it moves. */
#define SURFACE_BAND 1.0f

/* Distances are moved, and not just blended, this far from the surface, in cells or in spacings.
 * That covers the cut cells, and the layer that a surface emits in. */
#define MOVED_BAND 4.0f

/* A part that goes no more spacings than this in a frame is blended, and not moved. */
#define SHORTEST_SWEEP 0.5f

enum { SAMPLES_PER_SWEEPER = 2 }; /* along each axis */

static SampleBox box_of_cells(const flue_shape *shape, const int counts[3], const float origin[3],
                              int dim) {
    SampleBox box = {.counts = {1, 1, 1}};
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        box.counts[axis] = counts[axis];
        box.center[axis] = shape->center[axis] - origin[axis];
        box.half[axis] = shape->extent[axis] / 2;
        box.cells_per_meter[axis] = (float)counts[axis] / shape->extent[axis];
    }
    return box;
}

static SampledField field_of(const flue_shape *shape, const float origin[3], int dim) {
    return (SampledField){.box = box_of_cells(shape, shape->sample_counts, origin, dim),
                          .distances = shape->samples};
}

static int32_t cell_count(const SampleBox *box) {
    return box->counts[0] * box->counts[1] * box->counts[2];
}

static float finest_spacing(const SampleBox *box, int dim) {
    const float *cells = box->cells_per_meter;
    return 1 / MAX(MAX(cells[0], cells[1]), cells[dim - 1]);
}

/* An axis with one sample does not count, since nothing changes along it. */
static float widest_spacing(const SampleBox *box, int dim) {
    float widest = finest_spacing(box, dim);
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        widest = box->counts[axis] > 1 ? MAX(widest, 1 / box->cells_per_meter[axis]) : widest;
    }
    return widest;
}

static void center_of_cell(const SampleBox *box, int dim, int32_t index, float point[3]) {
    point[2] = 0;
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        const float from_corner =
            ((float)(index % box->counts[axis]) + 0.5f) / box->cells_per_meter[axis];
        point[axis] = box->center[axis] - box->half[axis] + from_corner;
        index /= box->counts[axis];
    }
}

static float squared_speed(const float *velocities, int32_t index, int dim) {
    const float *v = velocities + 3 * (ptrdiff_t)index;
    return v[0] * v[0] + v[1] * v[1] + (dim == 3 ? v[2] * v[2] : 0);
}

/* ---- Measuring ------------------------------------------------------------------------------ */

static Shape placed_in_meters(const flue_shape *shape, int dim) {
    const Pose pose = pose_make(shape->center, (float[3]){0});
    return place_shape(shape, &pose, 0, dim, 1);
}

/* The most that another field differs from this one near its surface, or -1 if it has none. */
static float largest_difference(const SampledField *field, const SampledField *other, int dim) {
    const float band = SURFACE_BAND * widest_spacing(&field->box, dim);
    float largest = -1;
    for (int32_t k = 0; k < cell_count(&field->box); k++) {
        if (fabsf(field->distances[k]) <= band) {
            float point[3];
            center_of_cell(&field->box, dim, k, point);
            const float difference = fabsf(field_distance(other, dim, point) - field->distances[k]);
            largest = MAX(largest, difference);
        }
    }
    return largest;
}

static float top_speed_of(const SampledField *field, const float *velocities, int dim) {
    const float band = SURFACE_BAND * widest_spacing(&field->box, dim);
    float most = 0;
    for (int32_t k = 0; k < cell_count(&field->box) && velocities; k++) {
        if (fabsf(field->distances[k]) <= band) {
            most = MAX(most, squared_speed(velocities, k, dim));
        }
    }
    return sqrtf(most);
}

void measure_form(Form *form, const Form *before, int dim) {
    const Shape now = placed_in_meters(&form->shape, dim);
    const Shape then = placed_in_meters(&before->shape, dim);
    if (!now.samples) {
        form->change = distance_between(now.center, then.center) +
                       distance_between(now.half, then.half) + fabsf(now.radius - then.radius);
        return;
    }
    const SampledField to = field_of(&form->shape, form->shape.center, dim);
    const SampledField from = field_of(&before->shape, form->shape.center, dim);
    const float gained = largest_difference(&to, &from, dim);
    const float lost = largest_difference(&from, &to, dim);
    /* A shape that comes out of nothing, or vanishes into it, has no way to go. And samples far
     * from the surface may hold any large number. */
    const flue_shape both = box_round_forms(before, form, dim);
    const float diagonal = sqrtf(dot3(both.extent, both.extent));
    form->change = gained < 0 || lost < 0 ? 0 : MIN(MAX(gained, lost), diagonal);
    form->top_speed = top_speed_of(&to, form->shape.velocities, dim);
    form->volume = shape_volume(&now, dim);
}

float form_travel(const Form *form, double seconds) {
    return MAX(form->change, form->top_speed * (float)seconds);
}

flue_shape box_round_forms(const Form *a, const Form *b, int dim) {
    const Shape first = placed_in_meters(&a->shape, dim);
    const Shape second = placed_in_meters(&b->shape, dim);
    flue_shape box = {.kind = FLUE_SHAPE_BOX};
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        const float apart = second.center[axis] - first.center[axis];
        const float halves[2] = {shape_half_extent(&first, dim, axis),
                                 shape_half_extent(&second, dim, axis)};
        const float low = MIN(-halves[0], apart - halves[1]);
        const float high = MAX(halves[0], apart + halves[1]);
        box.center[axis] = first.center[axis] + (low + high) / 2;
        box.extent[axis] = high - low;
    }
    return box;
}

/* ---- The morph ------------------------------------------------------------------------------ */

static int sweepers_along(const flue_shape *shape, int dim, int axis) {
    return axis < dim ? (shape->sample_counts[axis] - 1) / SAMPLES_PER_SWEEPER + 1 : 1;
}

size_t sweeper_count(const flue_shape *shape, int dim) {
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        count *= (size_t)sweepers_along(shape, dim, axis);
    }
    return count;
}

/* Follows a sample back to where it started, and claims each cell that no faster one has. */
static void trace_sweeper(const Morph *morph, int32_t sample, int32_t *sweepers) {
    const int dim = morph->dim;
    const SampleBox *swept = &morph->swept;
    const float speed = squared_speed(morph->velocities, sample, dim);
    float end[3] = {0}, way[3] = {0};
    float cells = 0;
    center_of_cell(&morph->to.box, dim, sample, end);
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        way[axis] = morph->seconds * morph->velocities[3 * (ptrdiff_t)sample + axis];
        const float crossed = fabsf(way[axis]) * swept->cells_per_meter[axis];
        cells = MAX(cells, MIN(crossed, (float)swept->counts[axis]));
    }
    const int steps = (int)cells + 1;
    for (int step = 0; step <= steps; step++) {
        const float back = (float)step / (float)steps;
        const float point[3] = {end[0] - back * way[0], end[1] - back * way[1],
                                end[2] - back * way[2]};
        int32_t *claim = &sweepers[sample_box_cell(swept, dim, point)];
        if (*claim < 0 || squared_speed(morph->velocities, *claim, dim) < speed) {
            *claim = sample;
        }
    }
}

static void mark_cells_near(const Morph *morph, const SampledField *field, int32_t *sweepers) {
    for (int32_t k = 0; k < cell_count(&field->box); k++) {
        if (field->distances[k] <= morph->margin) {
            float point[3];
            center_of_cell(&field->box, morph->dim, k, point);
            sweepers[sample_box_cell(&morph->swept, morph->dim, point)] = NO_SWEEPER;
        }
    }
}

/* Each swept cell holds a sample within a sample's diagonal of any of its points, unless the first
 * field is the coarser. */
static float clearance_of(const Morph *morph) {
    for (int axis = 0; axis < MIN(morph->dim, 3); axis++) {
        if (morph->from.box.cells_per_meter[axis] < morph->swept.cells_per_meter[axis]) {
            return -INFINITY;
        }
    }
    const float spacing = MAX(widest_spacing(&morph->from.box, morph->dim),
                              widest_spacing(&morph->to.box, morph->dim));
    return morph->margin - sqrtf((float)morph->dim) * spacing;
}

static void find_sweepers(const Morph *morph, int32_t *sweepers) {
    const float slowest = SHORTEST_SWEEP * morph->spacing / morph->seconds;
    for (int32_t k = 0; k < cell_count(&morph->swept); k++) {
        sweepers[k] = CLEAR_CELL;
    }
    mark_cells_near(morph, &morph->from, sweepers);
    mark_cells_near(morph, &morph->to, sweepers);
    for (int32_t k = 0; k < cell_count(&morph->to.box); k++) {
        if (morph->to.distances[k] <= morph->margin &&
            squared_speed(morph->velocities, k, morph->dim) > slowest * slowest) {
            trace_sweeper(morph, k, sweepers);
        }
    }
}

Morph morph_between(const Form *from, const Form *to, int dim, float cell_size, float seconds) {
    const flue_shape both = box_round_forms(from, to, dim);
    Morph morph = {.dim = dim,
                   .from = field_of(&from->shape, both.center, dim),
                   .to = field_of(&to->shape, both.center, dim),
                   .volumes = {from->volume, to->volume},
                   .velocities = to->top_speed > 0 ? to->shape.velocities : NULL,
                   .seconds = seconds};
    morph.spacing = MIN(finest_spacing(&morph.to.box, dim), cell_size);
    morph.margin = MOVED_BAND * MAX(widest_spacing(&morph.to.box, dim), cell_size);
    if (morph.velocities) {
        const int counts[3] = {sweepers_along(&to->shape, dim, 0),
                               sweepers_along(&to->shape, dim, 1),
                               sweepers_along(&to->shape, dim, 2)};
        morph.swept = box_of_cells(&both, counts, both.center, dim);
        morph.clearance = clearance_of(&morph);
        morph.sweepers = to->sweepers;
        find_sweepers(&morph, to->sweepers);
    }
    return morph;
}

void morph_sample_counts(const Morph *morph, const float extent[3], int32_t counts[3]) {
    const SampleBox *from = &morph->from.box, *to = &morph->to.box;
    for (int axis = 0; axis < 3; axis++) {
        const float finest = MAX(from->cells_per_meter[axis], to->cells_per_meter[axis]);
        const float most = 2 * (float)MAX(from->counts[axis], to->counts[axis]);
        counts[axis] = (int32_t)CLAMP(roundf(extent[axis] * finest), 1, most);
    }
}

void sample_morph(const Morph *morph, float fraction, const flue_shape *field, float *samples) {
    const SampleBox box = box_of_cells(field, field->sample_counts, field->center, morph->dim);
    for (int32_t k = 0; k < cell_count(&box); k++) {
        float point[3];
        center_of_cell(&box, morph->dim, k, point);
        samples[k] = morph_distance(morph, fraction, point);
    }
}

void form_free(Form *form, Memory *memory) {
    memory_release(memory, (void *)form->shape.samples);
    memory_release(memory, (void *)form->shape.velocities);
    memory_release(memory, form->sweepers);
    *form = (Form){0};
}
