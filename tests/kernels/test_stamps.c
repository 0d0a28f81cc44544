/* The kernels that depend on a cell's place in the lattice: noise, emit, weigh and carve. */
#include "engine/objects/forms.h"
#include "tests/kernels/fixture.h"

enum { FIELD, DISTANCE };

static Noise noise_of(float frequency) {
    return (Noise){.frequency = frequency, .phase = 0.3f, .epoch = 5, .seed = 9};
}

/* Gives the spans an offset that differs along each axis. */
static void move_window(Fixture *f) {
    f->offset[0] = 5;
    f->offset[1] = 2;
    f->offset[2] = f->dim == 3 ? 1 : 0;
}

/* The noise in one cell of the lattice, from a span that has only that cell and no offset. */
static float noise_in_cell(const Fixture *f, Noise noise, int x, int y, int z) {
    float value = NAN;
    const NoiseArgs args = {.out = &value, .noise = noise};
    f->kernels->noise(&args, &(Span){.x = x, .y = y, .z = z, .width = 1, .rows = 1});
    return value;
}

static float noise_in_window(const Fixture *f, Noise noise, const int at[3]) {
    return noise_in_cell(f, noise, at[0] + f->offset[0], at[1] + f->offset[1],
                         at[2] + f->offset[2]);
}

/* There are four cells between two of the noise's random values. The first and the last of them
 * determine those values, and the other two must be their smoothstep blend. */
KERNEL_TEST(noise_blends_smoothly_between_bounded_values) {
    const NoiseArgs args = {.out = f->now[FIELD], .noise = noise_of(0.25f)};
    run_kernel(f, f->kernels->noise, &args);
    double weight[4];
    for (int k = 0; k < 4; k++) {
        weight[k] = smoothstep((k + 0.5) / 4);
    }
    double largest = 0;
    EACH_CELL (f, at, i) {
        const float *value = f->now[FIELD] + i;
        if (at[0] % 4 == 0 && at[0] + 3 < f->width) {
            const double slope = (value[3] - value[0]) / (weight[3] - weight[0]);
            assert_true(slope != 0);
            NEAR(value[1], value[0] + slope * (weight[1] - weight[0]), 1e-5);
            NEAR(value[2], value[0] + slope * (weight[2] - weight[0]), 1e-5);
        }
        largest = fmax(largest, fabsf(*value));
        assert_true(*value != f->old[FIELD][i]); /* what was there is within the bounds too */
        EXPECT(f, FIELD, i, 0, 1);
    }
    assert_true(largest > 0.01);
}

KERNEL_TEST(a_long_row_of_noise_is_the_same_cell_by_cell) {
    enum { LENGTH = 600 }; /* more than two of the kernel's chunks */
    float row[LENGTH] = {0};
    const NoiseArgs args = {.out = row, .noise = noise_of(1 / (float)f->width)};
    f->kernels->noise(&args, &(Span){.width = LENGTH, .rows = 1});
    float lowest = INFINITY;
    float highest = -INFINITY;
    for (int x = 0; x < LENGTH; x++) {
        NEAR(row[x], noise_in_cell(f, args.noise, x, 0, 0), 0);
        lowest = fminf(lowest, row[x]);
        highest = fmaxf(highest, row[x]);
    }
    WITHIN_RANGE(lowest, -1, -0.1);
    WITHIN_RANGE(highest, 0.1, 1);
}

KERNEL_TEST(noise_depends_on_the_place_in_the_lattice) {
    move_window(f);
    const NoiseArgs args = {.out = f->now[FIELD], .noise = noise_of(0.3f)};
    run_kernel(f, f->kernels->noise, &args);
    EACH_CELL (f, at, i) {
        EXPECT(f, FIELD, i, noise_in_window(f, args.noise, at), 0);
    }
    const float at_origin = noise_in_cell(f, args.noise, 0, 0, 0);
    assert_true(noise_in_cell(f, args.noise, 1, 0, 0) != at_origin);
    assert_true(noise_in_cell(f, args.noise, 0, 1, 0) != at_origin);
    assert_true(f->dim == 2 || noise_in_cell(f, args.noise, 0, 0, 1) != at_origin);
}

/* A rounded box that is turned about z, with a soft edge. */
static Stamp turned_box(const Fixture *f) {
    const Shape shape = {.center = {9, 1, f->dim == 3 ? 2 : 0},
                         .axes = {{0.8f, 0.6f, 0}, {-0.6f, 0.8f, 0}, {0, 0, 1}},
                         .half = {6, 1, f->dim == 3 ? 1 : 0},
                         .radius = 0.5f};
    return (Stamp){.shape = shape, .outer = 1, .width = 3, .stagger = CENTERS};
}

/* From the centre of a cell of the window. */
static double distance_to_box(const Fixture *f, const Shape *shape, const int at[3]) {
    double outside = 0;
    double max_beyond = -INFINITY;
    for (int own_axis = 0; own_axis < f->dim; own_axis++) {
        double local = 0;
        for (int axis = 0; axis < f->dim; axis++) {
            const double center = at[axis] + f->offset[axis] + 0.5;
            local += shape->axes[own_axis][axis] * (center - shape->center[axis]);
        }
        const double beyond = fabs(local) - shape->half[own_axis];
        outside = hypot(outside, fmax(beyond, 0));
        max_beyond = fmax(max_beyond, beyond);
    }
    return outside + fmin(max_beyond, 0) - shape->radius;
}

static double stamp_weight(const Fixture *f, const Stamp *stamp, const int at[3]) {
    const double t = (stamp->outer - distance_to_box(f, &stamp->shape, at)) / stamp->width;
    return smoothstep(CLAMP(t, 0, 1));
}

static void check_carve(Fixture *f, bool erase) {
    const CarveArgs args = {
        .shape = turned_box(f).shape, .distance = f->now[DISTANCE], .erase = erase};
    run_kernel(f, f->kernels->carve, &args);
    EACH_CELL (f, at, i) {
        const double old = f->old[DISTANCE][i];
        const double to_box = distance_to_box(f, &args.shape, at);
        const double skinned = to_box > 0 && to_box < SOLID_SKIN ? 0 : to_box;
        EXPECT(f, DISTANCE, i, erase ? fmax(old, -to_box) : fmin(old, skinned), 1e-5);
    }
}

static void check_weigh(Fixture *f) {
    double total = 0;
    const WeighArgs args = {.stamp = turned_box(f),
                            .solid_distance = f->cut ? f->solids.distance : NULL,
                            .total = &total};
    run_kernel(f, f->kernels->weigh, &args);
    double wanted = 0;
    EACH_CELL (f, at, i) {
        wanted += f->cut && f->solids.distance[i] <= 0 ? 0 : stamp_weight(f, &args.stamp, at);
    }
    NEAR(total, wanted, 1e-4);
}

static void check_emit(Fixture *f, float noise_amount) {
    const EmitArgs args = {.stamp = turned_box(f),
                           .noise = noise_of(0.3f),
                           .noise_amount = noise_amount,
                           .count = 1,
                           .field = {f->now[FIELD]},
                           .hold = {0.8f},
                           .add = {0.3f},
                           .keep = 1,
                           .solids = f->solids};
    run_kernel(f, f->kernels->emit, &args);
    EACH_CELL (f, at, i) {
        const bool is_in_solid = f->cut && f->solids.distance[i] <= 0;
        const double weight = is_in_solid ? 0 : stamp_weight(f, &args.stamp, at);
        const double noise = noise_in_window(f, args.noise, at);
        const double flicker = 1 + noise_amount * CLAMP(2 * noise, -1, 1);
        const double old = f->old[FIELD][i];
        const double held = weight * flicker * args.hold[0] + (1 - weight) * fmin(old, 0);
        EXPECT(f, FIELD, i, fmax(old, held) + weight * flicker * args.add[0], 1e-5);
    }
}

static void check_all_stamps(Fixture *f) {
    check_carve(f, false);
    check_carve(f, true);
    check_weigh(f);
    check_emit(f, 0);
    check_emit(f, 0.5f);
}

KERNEL_TEST(stamps_follow_a_turned_rounded_box) {
    check_all_stamps(f);
}

KERNEL_TEST(stamps_and_their_flicker_are_placed_in_the_lattice) {
    move_window(f);
    check_all_stamps(f);
}

/* ---- Other shapes, and layers ---------------------------------------------------------------- */

/* From a point to a convex outline, whose corners go anticlockwise. It is negative inside. */
static double distance_to_outline(double corners[4][2], double x, double y) {
    double nearest = INFINITY;
    bool is_inside = true;
    for (int k = 0; k < 4; k++) {
        const double *from = corners[k], *to = corners[(k + 1) % 4];
        const double side[2] = {to[0] - from[0], to[1] - from[1]};
        const double r[2] = {x - from[0], y - from[1]};
        const double squared = side[0] * side[0] + side[1] * side[1];
        const double t = squared > 0 ? CLAMP((r[0] * side[0] + r[1] * side[1]) / squared, 0, 1) : 0;
        nearest = fmin(nearest, hypot(r[0] - t * side[0], r[1] - t * side[1]));
        is_inside &= side[0] * r[1] >= side[1] * r[0];
    }
    return is_inside ? -nearest : nearest;
}

static double distance_to_turned(const Fixture *f, const Shape *shape, const int at[3]) {
    double own[3] = {0};
    for (int own_axis = 0; own_axis < f->dim; own_axis++) {
        for (int axis = 0; axis < f->dim; axis++) {
            own[own_axis] += shape->axes[own_axis][axis] * (at[axis] + 0.5 - shape->center[axis]);
        }
    }
    const double base = shape->half[0], up = shape->half[1];
    const double top = shape->profile == PROFILE_CONE ? 0 : base;
    double section[4][2] = {{-base, -up}, {base, -up}, {top, up}, {-top, up}};
    return distance_to_outline(section, hypot(own[0], own[2]), own[1]) - shape->radius;
}

static double layer_weight(const Stamp *stamp, double distance) {
    return smoothstep(CLAMP((stamp->outer - distance) / stamp->width, 0, 1)) *
           smoothstep(CLAMP(distance / stamp->inner_width, 0, 1));
}

static void add_stamp(Fixture *f, Stamp stamp) {
    const EmitArgs args = {.stamp = stamp,
                           .count = 1,
                           .field = {f->now[FIELD]},
                           .add = {1},
                           .keep = 1,
                           .solids = f->solids};
    run_kernel(f, f->kernels->emit, &args);
}

static void expect_added(Fixture *f, int i, double weight) {
    const bool is_in_solid = f->cut && f->solids.distance[i] <= 0;
    EXPECT(f, FIELD, i, f->old[FIELD][i] + (is_in_solid ? 0 : weight), 2e-5);
}

/* Each lies along the rows, at a slant, so that they pass its base, its side and its top. */
KERNEL_TEST(layers_lie_outside_cylinders_and_cones) {
    const Stamp layer = {.shape = {.center = {14, 1.2f, f->dim == 3 ? 0.7f : 0},
                                   .axes = {{0.28f, -0.96f, 0}, {0.96f, 0.28f, 0}, {0, 0, 1}},
                                   .half = {4, 7, f->dim == 3 ? 4 : 0},
                                   .radius = 0.25f,
                                   .profile = f->width % 2 ? PROFILE_CONE : PROFILE_CYLINDER},
                         .outer = 5,
                         .width = 3,
                         .inner_width = 1.5f,
                         .stagger = CENTERS};
    add_stamp(f, layer);
    run_kernel(f, f->kernels->carve,
               &(CarveArgs){.shape = layer.shape, .distance = f->now[DISTANCE], .erase = true});
    EACH_CELL (f, at, i) {
        const double distance = distance_to_turned(f, &layer.shape, at);
        expect_added(f, i, layer_weight(&layer, distance));
        EXPECT(f, DISTANCE, i, fmax(f->old[DISTANCE][i], -distance), 1e-5);
    }
}

/* A slab moves along x by more than its thickness. Half way, a blend of its two fields would have
 * no inside at all. Its distance is linear between the samples, so they hold it exactly. */
KERNEL_TEST(a_morphing_slab_is_where_its_velocity_has_taken_it) {
    enum { SAMPLES = 80, START = 12, WAY = 8, HALF_THICKNESS = 2 };
    float from[SAMPLES], to[SAMPLES], velocities[SAMPLES][3] = {0};
    for (int k = 0; k < SAMPLES; k++) {
        from[k] = (float)(abs(k - START) - HALF_THICKNESS);
        to[k] = (float)(abs(k - START - WAY) - HALF_THICKNESS);
        velocities[k][0] = WAY / 0.5f;
    }
    const SampleBox box = {.counts = {SAMPLES, 1, 1},
                           .half = {SAMPLES / 2.0f, 8, 8},
                           .cells_per_meter = {1, 1 / 16.0f, 1 / 16.0f}};
    const Morph morph = {.dim = f->dim,
                         .from = {.box = box, .distances = from},
                         .to = {.box = box, .distances = to},
                         .velocities = velocities[0],
                         .seconds = 0.5f,
                         .spacing = 1,
                         .margin = 4,
                         .sweepers = (const int32_t[1]){START + WAY},
                         .swept = {.counts = {1, 1, 1}, .half = {SAMPLES / 2.0f, 8, 8}}};
    const Stamp layer = {.shape = {.center = {SAMPLES / 2.0f},
                                   .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                   .half = {SAMPLES / 2.0f, 8, 8},
                                   .samples = to,
                                   .sample_counts = {SAMPLES, 1, 1},
                                   .sample_scale = 1,
                                   .morph = &morph,
                                   .morph_fraction = (float)f->width / (MAX_WIDTH + 1)},
                         .outer = 3,
                         .width = 2,
                         .inner_width = 1,
                         .stagger = CENTERS};
    add_stamp(f, layer);
    const double middle = START + WAY * (double)layer.shape.morph_fraction;
    EACH_CELL (f, at, i) {
        expect_added(f, i, layer_weight(&layer, fabs(at[0] - middle) - HALF_THICKNESS));
    }
}

/* ---- Sampled shapes ------------------------------------------------------------------------- */

/* It has exactly the room that it needs, so that a sanitizer sees a read beyond it. */
static float *random_numbers(int count, float low, float high, uint64_t *seed) {
    float *numbers = malloc(sizeof(float) * count);
    assert_non_null(numbers);
    for (int k = 0; k < count; k++) {
        numbers[k] = uniform(seed, low, high);
    }
    return numbers;
}

/* A field with `along_x` samples in each row. A sample is a cell wide, or a little more. */
static Form random_form(const Fixture *f, int along_x, uint64_t *seed) {
    const int layers = f->dim == 3 ? 1 + f->width % 3 : 1;
    const int count = along_x * 2 * layers;
    const float spacing = f->width % 2 ? 1 : 1.3f;
    Form form = {.shape = {.kind = FLUE_SHAPE_FIELD,
                           .sample_counts = {along_x, 2, layers},
                           .extent = {spacing * (float)along_x, 2, (float)layers},
                           .samples = random_numbers(count, -2, 12, seed),
                           .velocities = random_numbers(3 * count, -0.5f, 0.5f, seed)},
                 .top_speed = 1};
    form.sweepers = calloc(sweeper_count(&form.shape, f->dim), sizeof(int32_t));
    assert_non_null(form.sweepers);
    return form;
}

static void free_form(const Form *form) {
    free((void *)form->shape.samples);
    free((void *)form->shape.velocities);
    free(form->sweepers);
}

static void check_vector_against_points(Fixture *f, const Shape *shape) {
    const CarveArgs args = {.shape = *shape, .distance = f->now[DISTANCE], .erase = true};
    EACH_CELL (f, at, i) {
        f->now[DISTANCE][i] = -1000;
    }
    run_kernel(f, f->kernels->carve, &args);
    EACH_CELL (f, at, i) {
        const float center[3] = {(float)at[0] + 0.5f, (float)at[1] + 0.5f,
                                 f->dim == 3 ? (float)at[2] + 0.5f : 0};
        EXPECT(f, DISTANCE, i, -shape_distance(shape, f->dim, center), 0);
    }
}

/* The cut cells use both, and must find the surface in one place. */
KERNEL_TEST(a_vector_of_points_gets_the_distances_of_each_from_a_field_or_a_morph) {
    if (f->cut) {
        return; /* carving does not look at the solids */
    }
    uint64_t seed = (uint64_t)f->width;
    const Form from = random_form(f, 1 + f->width / 2, &seed);
    const Form to = random_form(f, 1 + f->width * 2 / 3, &seed);
    Shape shape = turned_box(f).shape;
    if (f->width % 4 < 2) {
        memcpy(shape.axes, (float[3][3]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, sizeof shape.axes);
    }
    shape.center[0] = (float)f->width / 2;
    shape.samples = to.shape.samples;
    shape.sample_scale = 1;
    for (int axis = 0; axis < f->dim; axis++) {
        shape.sample_counts[axis] = to.shape.sample_counts[axis];
        shape.half[axis] = to.shape.extent[axis] / 2;
    }
    check_vector_against_points(f, &shape);

    const Morph morph = morph_between(&from, &to, f->dim, 1, 1);
    shape.morph = &morph;
    shape.morph_fraction = 0.3f;
    check_vector_against_points(f, &shape);
    free_form(&from);
    free_form(&to);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_blends_smoothly_between_bounded_values),
        cmocka_unit_test(a_long_row_of_noise_is_the_same_cell_by_cell),
        cmocka_unit_test(noise_depends_on_the_place_in_the_lattice),
        cmocka_unit_test(stamps_follow_a_turned_rounded_box),
        cmocka_unit_test(stamps_and_their_flicker_are_placed_in_the_lattice),
        cmocka_unit_test(layers_lie_outside_cylinders_and_cones),
        cmocka_unit_test(a_morphing_slab_is_where_its_velocity_has_taken_it),
        cmocka_unit_test(a_vector_of_points_gets_the_distances_of_each_from_a_field_or_a_morph)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
