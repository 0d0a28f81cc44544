/* The kernels of forces: what each kind adds to the gain, and what that does to the air. */
#include "kernels/forces/kernels.h"
#include "tests/kernels/fixture.h"

enum { GAIN, DRAG = GAIN + 3, SMOKE, HEAT, POTENTIAL, VELOCITY, PRESSURE, LIQUID, FIELD };

#define DECAY_ERROR 1e-3 /* of the kernels' series for exp(-x) */

/* A ball that is turned about z, with a wide edge. With solids it is masked too. */
static ForceRegion region_of(Fixture *f) {
    f->offset[0] = 5;
    f->offset[1] = 2;
    f->offset[2] = f->dim == 3 ? 1 : 0;
    const Shape ball = {.center = {11.2f, 3.1f, f->dim == 3 ? 2.3f : 0},
                        .axes = {{0.8f, 0.6f, 0}, {-0.6f, 0.8f, 0}, {0, 0, 1}},
                        .radius = 9};
    const ForceMask mask = {.field = {f->now[SMOKE], f->now[HEAT]}, .scale = {2, 0.5f}};
    return (ForceRegion){.stamp = {.shape = ball, .outer = 0.5f, .width = 4, .stagger = CENTERS},
                         .mask = f->cut ? mask : (ForceMask){0}};
}

static GainArgs gain_args(Fixture *f) {
    return (GainArgs){.region = region_of(f),
                      .gain = COMPONENTS(f, GAIN),
                      .drag = f->now[DRAG],
                      .drag_amount = 0.3f,
                      .along = 1.5f,
                      .inward = 0.7f,
                      .lift = f->dim == 3 ? -0.4f : 0,
                      .gathered = {.field = {f->now[HEAT], f->now[SMOKE]}, .scale = {1, 3}},
                      .direction = {0, f->dim == 3 ? 0.6f : 0, f->dim == 3 ? 0.8f : 1},
                      .core = 2};
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Gives the way from a stamp's centre to a cell's, and returns its length. */
static double way_to_cell(const Fixture *f, const Stamp *stamp, const int at[3], double way[3]) {
    for (int axis = 0; axis < 3; axis++) {
        way[axis] =
            axis < f->dim ? at[axis] + f->offset[axis] + 0.5 - stamp->shape.center[axis] : 0;
    }
    return sqrt(dot(way, way));
}

/* No kernel here writes to a mask's fields. */
static double masked(const ForceMask *mask, int i) {
    if (!mask->field[0]) {
        return 1;
    }
    return CLAMP(fmaxf(mask->field[0][i] * mask->scale[0], mask->field[1][i] * mask->scale[1]), 0,
                 1);
}

static double weight_at(const ForceRegion *region, double distance, int i) {
    const Stamp *stamp = &region->stamp;
    const double depth = (stamp->shape.radius + stamp->outer - distance) / stamp->width;
    return smoothstep(CLAMP(depth, 0, 1)) * masked(&region->mask, i);
}

static double weight_of_cell(const Fixture *f, const ForceRegion *region, const int at[3], int i) {
    return weight_at(region, way_to_cell(f, &region->stamp, at, (double[3]){0}), i);
}

static void expect_gain(Fixture *f, int i, double weight, const double gain[3], double drag) {
    for (int axis = 0; axis < MIN(f->dim, 3); axis++) {
        EXPECT(f, GAIN + axis, i, f->old[GAIN + axis][i] + weight * gain[axis], 2e-5);
    }
    EXPECT(f, DRAG, i, f->old[DRAG][i] + weight * drag, 1e-5);
}

static void check_push(Fixture *f) {
    GainArgs args = gain_args(f);
    args.direction[0] = -0.5f;
    run_kernel(f, f->kernels->forces->push_gain, &args);
    const double gain[3] = {args.along * args.direction[0], args.along * args.direction[1],
                            args.along * args.direction[2]};
    EACH_CELL (f, at, i) {
        expect_gain(f, i, weight_of_cell(f, &args.region, at, i), gain, args.drag_amount);
    }
}

static void check_radial(Fixture *f) {
    const GainArgs args = gain_args(f);
    run_kernel(f, f->kernels->forces->radial_gain, &args);
    EACH_CELL (f, at, i) {
        double r[3];
        const double distance = way_to_cell(f, &args.region.stamp, at, r);
        const double pull = -args.inward / fmax(distance, args.core);
        expect_gain(f, i, weight_at(&args.region, distance, i) * masked(&args.gathered, i),
                    (double[3]){pull * r[0], pull * r[1], pull * r[2]}, args.drag_amount);
    }
}

static void check_vortex(Fixture *f) {
    const GainArgs args = gain_args(f);
    const double d[3] = {args.direction[0], args.direction[1], args.direction[2]};
    run_kernel(f, f->kernels->forces->vortex_gain, &args);
    EACH_CELL (f, at, i) {
        double r[3], gain[3];
        const double weight = weight_at(&args.region, way_to_cell(f, &args.region.stamp, at, r), i);
        const double round[3] = {d[1] * r[2] - d[2] * r[1], d[2] * r[0] - d[0] * r[2],
                                 d[0] * r[1] - d[1] * r[0]};
        const double from_axis = sqrt(dot(round, round));
        const double pull = args.inward * (1 + masked(&args.gathered, i));
        const double bump = fmax(1 - pow(from_axis / (2 * args.core), 2), 0);
        for (int axis = 0; axis < 3; axis++) {
            const double out = r[axis] - dot(r, d) * d[axis];
            gain[axis] = (args.along * round[axis] - pull * out) / fmax(from_axis, args.core) +
                         args.lift * bump * bump * d[axis];
        }
        expect_gain(f, i, weight, gain, args.drag_amount);
    }
}

static void check_eddies(Fixture *f, int axis) {
    const EddyArgs args = {.region = region_of(f),
                           .gain = COMPONENTS(f, GAIN),
                           .potential = f->now[POTENTIAL],
                           .axis = axis,
                           .strength = 0.8f};
    run_kernel(f, f->kernels->forces->eddy_gain, &args);
    const double unit[3] = {axis == 0, axis == 1, axis == 2};
    EACH_CELL (f, at, i) {
        double g[3] = {0}; /* the curl of P times a unit vector is its gradient across that */
        for (int k = 0; k < f->dim; k++) {
            g[k] = args.potential[neighbour(f, i, k, 1)] - args.potential[neighbour(f, i, k, 0)];
        }
        const double curl[3] = {g[1] * unit[2] - g[2] * unit[1], g[2] * unit[0] - g[0] * unit[2],
                                g[0] * unit[1] - g[1] * unit[0]};
        expect_gain(f, i, args.strength * weight_of_cell(f, &args.region, at, i), curl, 0);
    }
}

KERNEL_TEST(pushes_pulls_vortices_and_eddies_add_their_formulas) {
    check_push(f);
    check_radial(f);
    check_vortex(f);
    for (int axis = f->dim == 2 ? 2 : 0; axis < 3; axis++) {
        check_eddies(f, axis);
    }
}

/* The point of a curve that is nearest to a cell. */
typedef struct OnCurve {
    double distance;
    double own[3];              /* its place along the shape's own axes, in cells */
    double away[3], tangent[3]; /* along the lattice's */
    bool is_corner;             /* where two segments are as near, and either tangent will do */
} OnCurve;

static OnCurve nearest_on_curve(const GainArgs *args, const double from_center[3]) {
    const Shape *shape = &args->region.stamp.shape;
    OnCurve nearest = {.distance = INFINITY};
    for (int k = 0; k + 1 < args->point_count; k++) {
        double own[2][3], from[3] = {0}, along[3] = {0};
        for (int a = 0; a < 3; a++) {
            own[0][a] = args->points[3 * k + a] * args->cells_per_metre;
            own[1][a] = args->points[3 * k + 3 + a] * args->cells_per_metre;
            for (int axis = 0; axis < 3; axis++) {
                from[axis] += own[0][a] * shape->axes[a][axis];
                along[axis] += (own[1][a] - own[0][a]) * shape->axes[a][axis];
            }
        }
        const double squared = dot(along, along);
        const double t = CLAMP((dot(from_center, along) - dot(from, along)) / squared, 0, 1);
        OnCurve point = {0};
        for (int axis = 0; axis < 3; axis++) {
            point.own[axis] = own[0][axis] + t * (own[1][axis] - own[0][axis]);
            point.away[axis] = from_center[axis] - from[axis] - t * along[axis];
            point.tangent[axis] = along[axis] / sqrt(squared);
        }
        point.distance = sqrt(dot(point.away, point.away));
        point.is_corner = fabs(point.distance - nearest.distance) < 1e-4;
        nearest = point.distance < nearest.distance + 1e-4 ? point : nearest;
    }
    return nearest;
}

KERNEL_TEST(a_curve_drives_along_and_towards_its_nearest_point) {
    const float z = f->dim == 3 ? 0.4f : 0;
    const float points[4][3] = {{-2, 1, 0}, {2, -1.1f, z}, {8, -6.3f, -z}, {9, 4, 0}};
    GainArgs args = gain_args(f);
    args.region.stamp.shape.radius = 3;
    args.points = points[0];
    args.point_count = 4;
    args.cells_per_metre = 2;
    args.motion = (RigidMotion){.center = {0.5f, -1, z}, .axes = {{0, 0.1f, 0}, {-0.1f, 0, 0}}};
    run_kernel(f, f->kernels->forces->curve_gain, &args);
    EACH_CELL (f, at, i) {
        double r[3], gain[3];
        way_to_cell(f, &args.region.stamp, at, r);
        const OnCurve near = nearest_on_curve(&args, r);
        const double weight = weight_at(&args.region, near.distance, i);
        const double pull =
            args.inward * masked(&args.gathered, i) / fmax(near.distance, args.core);
        for (int axis = 0; axis < f->dim; axis++) {
            const double velocity = args.motion.center[axis] +
                                    near.own[0] * args.motion.axes[0][axis] +
                                    near.own[1] * args.motion.axes[1][axis];
            gain[axis] = args.along * near.tangent[axis] - pull * near.away[axis] +
                         args.drag_amount * velocity;
            EXPECT(f, GAIN + axis, i, f->old[GAIN + axis][i] + weight * gain[axis],
                   near.is_corner ? 2 * args.along * weight + 2e-5 : 2e-5);
        }
        EXPECT(f, DRAG, i, f->old[DRAG][i] + weight * args.drag_amount, 1e-5);
    }
}

static double on_face(const Fixture *f, int array, int i, int axis) {
    return ((double)f->old[array][i] + f->old[array][neighbour(f, i, axis, 0)]) / 2;
}

static void check_impel(Fixture *f, int axis, bool has_drag) {
    const ImpelArgs args = {.velocity = f->now[VELOCITY],
                            .axis = axis,
                            .gain = f->now[GAIN],
                            .drag = has_drag ? f->now[DRAG] : NULL,
                            .gain_scale = 0.9f,
                            .speed_limit = 1.2f,
                            .pressure = f->now[PRESSURE],
                            .buoyant = {NULL, f->now[HEAT]},
                            .pressure_weight = 0.2f,
                            .buoyancy = {0, 0.3f},
                            .enforces_no_slip = f->width % 2,
                            .solids = f->solids};
    run_kernel(f, f->kernels->forces->impel, &args);
    EACH_CELL (f, at, i) {
        const double now = f->old[VELOCITY][i];
        const double drag = has_drag ? on_face(f, DRAG, i, axis) : 0;
        const double added =
            args.pressure_weight * (args.pressure[neighbour(f, i, axis, 0)] - args.pressure[i]) +
            args.buoyancy[1] * on_face(f, HEAT, i, axis);
        const double push = args.gain_scale * on_face(f, GAIN, i, axis) + added;
        const double solved =
            (now - added) * exp(-drag) + (drag > 0 ? -expm1(-drag) / drag : 1) * push;
        const bool sticks = args.enforces_no_slip && links_at(f, i) & NO_SLIP_BIT(axis);
        const bool is_fixed = f->cut && (f->old[SOLID_OPEN + axis][i] == 0 || sticks);
        EXPECT(f, VELOCITY, i, is_fixed ? now : CLAMP(solved, -args.speed_limit, args.speed_limit),
               has_drag && !is_fixed ? 3 * DECAY_ERROR : 1e-6);
    }
}

KERNEL_TEST(a_gain_and_a_drag_of_any_size_give_the_exact_velocity) {
    EACH_CELL (f, at, i) { /* from 0 to 400, with most of them small */
        f->now[DRAG][i] = at[0] % 7 ? 400 * powf(f->old[FIELD][i], 16) : 0;
        for (int axis = 0; axis < f->dim; axis++) {
            f->now[DRAG][neighbour(f, i, axis, 0)] = fabsf(f->now[DRAG][neighbour(f, i, axis, 0)]);
        }
    }
    keep_as_input(f);
    for (int axis = 0; axis < f->dim; axis++) {
        check_impel(f, axis, axis == f->width % f->dim);
    }
}

KERNEL_TEST(sinks_and_bursts_swell_only_the_air_and_thin_out_its_fields) {
    const SwellArgs swell = {.region = region_of(f),
                             .swelling = f->now[DRAG],
                             .rate = -3,
                             .solid_distance = f->cut ? f->solids.distance : NULL,
                             .liquid_distance = f->width % 2 ? f->now[LIQUID] : NULL};
    const ThinOutArgs thin_out = {
        .region = swell.region, .amount = 2, .count = 2, .field = {f->now[FIELD], f->now[GAIN]}};
    run_kernel(f, f->kernels->forces->swell, &swell);
    run_kernel(f, f->kernels->forces->thin_out, &thin_out);
    EACH_CELL (f, at, i) {
        const double weight = weight_of_cell(f, &swell.region, at, i);
        const bool is_air = !(swell.solid_distance && swell.solid_distance[i] <= 0) &&
                            !(swell.liquid_distance && swell.liquid_distance[i] <= 0);
        EXPECT(f, DRAG, i, f->old[DRAG][i] + (is_air ? swell.rate * weight : 0), 1e-5);
        EXPECT(f, FIELD, i, f->old[FIELD][i] * exp(-thin_out.amount * weight), DECAY_ERROR);
        EXPECT(f, GAIN, i, f->old[GAIN][i] * exp(-thin_out.amount * weight), DECAY_ERROR);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pushes_pulls_vortices_and_eddies_add_their_formulas),
        cmocka_unit_test(a_curve_drives_along_and_towards_its_nearest_point),
        cmocka_unit_test(a_gain_and_a_drag_of_any_size_give_the_exact_velocity),
        cmocka_unit_test(sinks_and_bursts_swell_only_the_air_and_thin_out_its_fields)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
