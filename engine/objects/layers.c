/* A layer is the band of a shape's signed distance from 0 to its thickness. It lies outside the
 * shape so that the shape can be solid, and it is at least a cell thick so that it has no holes. */
#include "engine/objects/layers.h"

#include "engine/core/numbers.h"
#include "kernels/morph.h"

#include <math.h>

/* Cells of the gas. A thinner layer shows the grid's steps, and a thicker one hides the shape. */
#define AUTO_THICKNESS 1.5f

/* The width of an edge that is not soft. */
#define HARD_EDGE 1e-5f

/* An area is the volume gained as the shape grows by this fraction of its size, over that. */
#define GROWTH_FOR_AREA 1e-4f

float layer_thickness(const Objects *objects, const Object *object) {
    const flue_emitter *emitter = &object->emitter;
    if (!emits_from_surface(emitter)) {
        return 0;
    }
    if (emitter->thickness > 0) {
        return MAX(emitter->thickness / objects->cell_size, 1);
    }
    return MAX(AUTO_THICKNESS * (float)MAX(objects->refinement, 1),
               emitter->softness / objects->cell_size);
}

float emitter_inradius(const Objects *objects, const Object *object) {
    return emits_from_surface(&object->emitter) ? layer_thickness(objects, object) / 2
                                                : object_least_inradius(objects, object);
}

/* The integral of a hat function of the distance, which is one sample wide on either side. A box's
 * `half` and the samples have the same unit, of which `scale` gives the cells. */
static double area_of_samples(const float *samples, const int counts[3], const float half[3],
                              float scale, int dim) {
    ptrdiff_t count = 1;
    double sample_volume = 1;
    float width = 0;
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        const float spacing = 2 * half[axis] / (float)counts[axis];
        count *= counts[axis];
        sample_volume *= (double)(spacing * scale);
        width = MAX(width, spacing);
    }
    double sum = 0;
    for (ptrdiff_t k = 0; k < count; k++) {
        sum += (double)MAX(width - fabsf(samples[k]), 0);
    }
    return sum / (double)width * sample_volume / (double)(width * scale);
}

static double area_of_field(const SampledField *field, float scale, int dim) {
    return area_of_samples(field->distances, field->box.counts, field->box.half, scale, dim);
}

double shape_area(const Shape *shape, int dim) {
    const float scale = shape->sample_scale;
    if (shape->morph) {
        const double before = area_of_field(&shape->morph->from, scale, dim);
        const double after = area_of_field(&shape->morph->to, scale, dim);
        return before + (double)shape->morph_fraction * (after - before);
    }
    if (shape->samples) {
        const float half[3] = {shape->half[0] / scale, shape->half[1] / scale,
                               shape->half[2] / scale};
        return area_of_samples(shape->samples, shape->sample_counts, half, scale, dim);
    }
    if (shape->profile == PROFILE_CONE) { /* its volume does not grow evenly all round */
        const double base = (double)shape->half[0];
        const double height = 2 * (double)shape->half[1];
        return (dim == 3 ? PI * base : 2) * (base + sqrt(base * base + height * height));
    }
    Shape grown = *shape;
    grown.radius += GROWTH_FOR_AREA * shape_circumradius(shape);
    const double growth = (double)grown.radius - (double)shape->radius;
    return growth > 0 ? (shape_volume(&grown, dim) - shape_volume(shape, dim)) / growth : 0;
}

/* With no thickness it is the volume of a ball that has the shape's area. So a sphere gives the
 * same from its surface as from its volume, and a sheet, which has no volume, still gives. */
double layer_volume(const Objects *objects, const Object *object, const Shape *shape) {
    const double area = shape_area(shape, objects->dim);
    if (object->emitter.thickness > 0) {
        return area * (double)(object->emitter.thickness / objects->cell_size);
    }
    const double radius = objects->dim == 3 ? sqrt(area / (4 * PI)) : area / (2 * PI);
    return area * radius / objects->dim;
}

Stamp layer_for_holding(const Shape *shape, float thickness, float softness) {
    return (Stamp){.shape = *shape,
                   .outer = thickness + 2 * HARD_EDGE,
                   .width = CLAMP(softness, HARD_EDGE, thickness),
                   .inner_width = HARD_EDGE};
}

Stamp layer_for_adding(const Shape *shape, float thickness, float softness) {
    return (Stamp){.shape = *shape,
                   .outer = thickness + 0.5f,
                   .width = MIN(1 + softness, thickness + 0.5f),
                   .inner_width = 0.5f,
                   .stagger = CENTERS};
}

Stamp layer_for_outflow(const Shape *shape) {
    return (Stamp){.shape = *shape, .outer = 2, .width = 1, .inner_width = 1, .stagger = CENTERS};
}
