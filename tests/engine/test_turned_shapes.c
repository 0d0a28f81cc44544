/* Cylinders and cones, against their outlines as polygons and their volumes from geometry. */
#include "engine/objects/shapes.h"
#include "tests/support.h"

#include <math.h>

#define RADIUS 0.2f /* m */
#define LENGTH 0.5f

static flue_shape tilted(int32_t kind) {
    flue_shape shape = sphere_at(0.5f, 0.5f, 0.5f, RADIUS);
    shape.kind = kind;
    shape.length = LENGTH;
    shape.rotation[0] = 20;
    shape.rotation[2] = 35;
    return shape;
}

/* From a point in the plane of the axis to the outline, by a search along each of its edges. */
static double distance_to_outline(int32_t kind, double out, double up) {
    enum { STEPS = 400 };
    const double top = kind == FLUE_SHAPE_CONE ? 0 : RADIUS;
    const double corners[4][2] = {
        {0, -LENGTH / 2}, {RADIUS, -LENGTH / 2}, {top, LENGTH / 2}, {0, LENGTH / 2}};
    double nearest = INFINITY;
    for (int edge = 0; edge < 3; edge++) {
        const double *from = corners[edge], *to = corners[edge + 1];
        for (int step = 0; step <= STEPS; step++) {
            const double t = (double)step / STEPS;
            nearest = fmin(nearest, hypot(from[0] + t * (to[0] - from[0]) - out,
                                          from[1] + t * (to[1] - from[1]) - up));
        }
    }
    const double width = RADIUS + (top - RADIUS) * (up / LENGTH + 0.5);
    return fabs(up) < LENGTH / 2 && out < width ? -nearest : nearest;
}

static void check_distances(int32_t kind, int dim) {
    const flue_shape shape = tilted(kind);
    const Pose pose = pose_make(shape.center, shape.rotation);
    const Shape placed = place_shape(&shape, &pose, 0, dim, 1);
    uint64_t seed = 7;
    for (int k = 0; k < 200; k++) {
        float local[3] = {0}, point[3], normal[3];
        for (int axis = 0; axis < dim; axis++) {
            local[axis] = uniform(&seed, -0.35f, 0.35f);
        }
        shape_from_local(&placed, local, point);
        const float distance = shape_distance_and_normal(&placed, dim, point, normal);
        NEAR(distance, distance_to_outline(kind, hypotf(local[0], local[2]), local[1]), 7e-4);
        NEAR(shape_distance(&placed, dim, point), distance, 1e-6);
        for (int axis = 0; axis < 3; axis++) { /* back along the normal is the surface */
            point[axis] -= distance * normal[axis];
        }
        NEAR(shape_distance(&placed, dim, point), 0, 1e-5);
    }
}

TEST(distances_and_normals_are_those_of_the_outline) {
    for (int dim = 2; dim <= 3; dim++) {
        check_distances(FLUE_SHAPE_CYLINDER, dim);
        check_distances(FLUE_SHAPE_CONE, dim);
    }
}

static double emitted(int32_t kind, int dim, int cells, const flue_emitter *emitter) {
    flue_sim *sim = create(grid_of(cells, cells, dim == 3 ? cells : 0), NULL, NULL);
    const flue_shape shape = tilted(kind);
    double total = 0;
    OK(flue_add_emitter(sim, &shape, emitter, NULL));
    run_frames(sim, 1, 1.0 / 24);
    OK(flue_total(sim, FLUE_FIELD_DENSITY, &total));
    flue_destroy(sim);
    return total;
}

TEST(an_emitter_fills_the_true_volume) {
    DEFAULT(emitter, holding);
    DEFAULT(emitter, adding);
    holding.density = 1;
    adding.density_rate = 24;
    for (int dim = 2; dim <= 3; dim++) {
        const double cylinder = (dim == 3 ? M_PI * RADIUS * RADIUS : 2 * RADIUS) * LENGTH;
        NEAR(emitted(FLUE_SHAPE_CYLINDER, dim, 32, &holding) / cylinder, 1, 0.03);
        NEAR(emitted(FLUE_SHAPE_CONE, dim, 32, &holding) / cylinder * dim, 1, 0.03);
        NEAR(emitted(FLUE_SHAPE_CYLINDER, dim, 8, &adding) / cylinder, 1, 1e-4);
        NEAR(emitted(FLUE_SHAPE_CONE, dim, 8, &adding) / cylinder * dim, 1, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_and_normals_are_those_of_the_outline),
        cmocka_unit_test(an_emitter_fills_the_true_volume)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
