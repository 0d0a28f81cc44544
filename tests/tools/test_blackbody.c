/* The colour of fire, against a published table. */
#include "tests/support.h"
#include "tools/lib/render/blackbody.h"

/* Chromaticities (x, y) for the CIE 1931 2-degree observer, as tabulated by John Walker, from
 * 1000 K in steps of 500 K. */
TEST(black_bodies_have_their_published_colour) {
    const double table[][2] = {{0.6528, 0.3444}, {0.5857, 0.3931}, {0.5267, 0.4133},
                               {0.4770, 0.4137}, {0.4369, 0.4041}, {0.4053, 0.3907},
                               {0.3805, 0.3768}, {0.3608, 0.3636}, {0.3451, 0.3516},
                               {0.3325, 0.3411}, {0.3221, 0.3318}, {0.3135, 0.3237}};
    for (int k = 0; k < COUNT_OF(table); k++) {
        double x = 0, y = 0;
        blackbody_xy(1000 + 500 * k, &x, &y);
        NEAR(x, table[k][0], 3e-4);
        NEAR(y, table[k][1], 3e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(black_bodies_have_their_published_colour)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
