/* The parts of a sequence of meshes that `flue run` does not show: the distances and velocities of
 * each step, the numbers in its files, and its name in a recording. */
#include "tests/support.h"
#include "tools/lib/formats/decimals.h"
#include "tools/lib/scene_file/canonical.h"
#include "tools/lib/solids/quick_distances.h"
#include "tools/lib/solids/tree.h"

#include <stdlib.h>
#include <string.h>

enum { SIDE = 20, TRIANGLES = 40, SAMPLES = SIDE * SIDE * SIDE };

#define SPACING 0.05
#define REACH (8 * SPACING)

static double random_fraction(uint32_t *state) {
    *state = *state * 1664525u + 1013904223u; /* Numerical Recipes' generator */
    return (double)*state / UINT32_MAX;
}

/* Triangles of all shapes, from a tenth of a spacing to the whole lattice, and some outside it. The
 * velocity of each point is its position, so a sample's velocity tells which point it took. */
static void samples_take_the_nearest_point_of_the_surface(void **unused) {
    (void)unused;
    static MeshPoint points[3 * TRIANGLES];
    static Triangle triangles[TRIANGLES];
    static float distances[SAMPLES], velocities[3 * SAMPLES];
    uint32_t state = 1;
    for (uint32_t k = 0; k < TRIANGLES; k++) {
        const double size = 0.005 * pow(200, random_fraction(&state));
        for (int axis = 0; axis < 3; axis++) {
            const double middle = random_fraction(&state);
            for (uint32_t corner = 0; corner < 3; corner++) {
                points[3 * k + corner].position[axis] =
                    (float)(middle + size * (random_fraction(&state) - 0.5));
                triangles[k].corners[corner] = 3 * k + corner;
            }
        }
    }
    const Mesh mesh = {.points = points,
                       .triangles = triangles,
                       .point_count = COUNT_OF(points),
                       .triangle_count = TRIANGLES};
    SampledSolid solid = {.spacing = SPACING,
                          .distances = {.count = {SIDE, SIDE, SIDE}, .values = distances}};
    const SurfaceMotion motion = {.of_points = points, .of_samples = velocities};
    Problem problem;
    Tree tree;
    assert_true(measure_quickly(&mesh, &motion, REACH, 2, &solid, &problem));
    assert_true(tree_build(&tree, &mesh, NULL, &problem));

    double total_excess = 0;
    for (size_t k = 0; k < SAMPLES; k++) {
        const Vector position = sample_position_at(&solid, k);
        Nearest nearest = {0};
        tree_find_nearest(&tree, position, REACH, &nearest);
        const double excess = (distances[k] - nearest.distance) / SPACING;
        assert_true(excess > -1e-4);
        assert_true(excess < (nearest.distance < 1.49 * SPACING ? 1e-4 : 1));
        total_excess += excess;
        const double to_its_point = vector_distance(position, vector_of(velocities + 3 * k));
        assert_true(distances[k] > 0.99 * REACH || fabs(to_its_point - distances[k]) < 1e-4);
    }
    assert_true(total_excess / SAMPLES < 0.02);
    tree_free(&tree);
}

static void a_recording_names_a_sequence_by_its_absolute_path(void **unused) {
    (void)unused;
    char text[] = "[grid]\ncells = 8 8 8\n[obstacle a]\nfile = ./a_####.obj\n";
    const Bytes bytes = {.data = (unsigned char *)text, .size = strlen(text)};
    Scene scene;
    Problem problem;
    assert_true(scene_parse(&scene, "text", &bytes, (Overrides){0}, &problem));
    char written[2 * MAX_PATH] = "";
    FILE *stream = fmemopen(written, sizeof written, "w");
    write_document(stream, &scene, 1);
    fclose(stream);
    scene_free(&scene);
    char folder[MAX_PATH], expected[2 * MAX_PATH];
    assert_non_null(realpath(".", folder));
    snprintf(expected, sizeof expected, "%s/a_####.obj", folder);
    assert_non_null(strstr(written, expected));
}

/* Returns whether the quick reader took the text as a float. */
static bool check_decimal(const char *text) {
    double quick = 0;
    if (read_plain_double(text, strlen(text), &quick)) {
        assert_memory_equal(&quick, &(double){strtod(text, NULL)}, sizeof quick);
    }
    const bool is_read = read_plain_float(text, strlen(text), &quick);
    if (is_read) {
        assert_memory_equal(&quick, &(double){strtof(text, NULL)}, sizeof quick);
    }
    return is_read;
}

/* Numbers next to the middle between two floats are those that two roundings can get wrong. */
static void plain_decimals_are_read_as_the_c_library_reads_them(void **unused) {
    (void)unused;
    static const char *const others[] = {"",    "-",    ".",   "1e3", "1.2.3",
                                         "1,5", "0x10", "nan", "--1", "1234567890.123456"};
    for (int k = 0; k < COUNT_OF(others); k++) {
        assert_false(check_decimal(others[k]));
    }
    assert_true(check_decimal("-0.000") && check_decimal("7.") && check_decimal("12"));
    uint32_t state = 1;
    int declined = 0;
    for (int k = 0; k < 5000; k++) {
        const float low = (float)(18 * random_fraction(&state) - 9);
        char text[32];
        snprintf(text, sizeof text, "%.*f", k % 8, (double)low);
        assert_true(check_decimal(text));
        snprintf(text, sizeof text, "%.14f", ((double)low + (double)nextafterf(low, 10)) / 2);
        declined += !check_decimal(text);
    }
    assert_true(declined > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_take_the_nearest_point_of_the_surface),
        cmocka_unit_test(plain_decimals_are_read_as_the_c_library_reads_them),
        cmocka_unit_test(a_recording_names_a_sequence_by_its_absolute_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
