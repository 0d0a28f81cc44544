/* An endless lattice of sites, with the particles' spacing, moves through a tap at the tap's
 * velocity. A particle is born at each site as it enters the part of the shape that is inside the
 * grid and outside solids. The stream is therefore evenly filled, and its volume is the speed times
 * the cross-section times the time, however long the steps are. A narrow stream holds a whole
 * number of lines of sites, so their spacing along the flow makes up for the rounding.
 *
 * Sites are in cells, along the shape's own axes. */
#include "engine/liquid/births.h"

#include "engine/core/numbers.h"
#include "engine/liquid/room.h"
#include "engine/liquid/walls.h"
#include "engine/objects/clearance.h"
#include "engine/objects/motion.h"

#include <math.h>

#define SITE_SPACING (1.0f / PARTICLES_PER_AXIS)

/* A site's path is searched for its entry in strides of at least this many cells. */
#define LEAST_STRIDE 0.25f

/* A stream may be this many cells longer after one step. Substeps keep it far shorter, unless there
 * are too few, and then this bounds the cost. */
#define LONGEST_TRAVEL 64.0

/* Cells. In a tap that reaches further from its centre, the rounding is under 2%. */
#define WIDEST_ROUNDED_TAP 32.0f

typedef struct Stream {
    Liquids *liquids;
    const Object *tap;
    Spout spout;
    double from, to;  /* s; the part of the step in which the tap is open */
    double step_end;  /* s */
    float travel[3];  /* of the sites in that time */
    float spacing[3]; /* of the sites */
    float length;     /* of that travel */
    bool has_room;    /* known once the first particle is born */
} Stream;

/* A tap where it is, in the form that it had half-way through the latest substep. */
static Shape mean_opening(const Objects *objects, const Object *tap) {
    if (!is_deformed(&tap->deformation)) {
        return tap->placed;
    }
    return place_deformed(&tap->deformation, &tap->shape, fraction_within(&tap->deformation, 0.5),
                          &tap->pose, objects->step_end, objects->dim, objects->cell_size);
}

Spout spout_of(const Liquids *liquids, const Object *tap) {
    const int dim = liquids_dim(liquids);
    Spout spout = {.shape =
                       shape_thickened(mean_opening(liquids->objects, tap), dim, LEAST_OPENING)};
    for (int axis = 0; axis < dim; axis++) {
        spout.own_velocity[axis] = tap->tap.velocity[axis];
    }
    if (dot3(spout.own_velocity, spout.own_velocity) == 0) {
        const float gravity = liquids->settings->liquid_gravity;
        const float width = 2 * shape_inradius(&spout.shape, dim) * liquids->domain->cell_size;
        const float upwards = -copysignf(sqrtf(2 * fabsf(gravity) * width), gravity);
        for (int own_axis = 0; own_axis < dim; own_axis++) {
            spout.own_velocity[own_axis] = upwards * spout.shape.axes[own_axis][1];
        }
    }
    for (int own_axis = 0; own_axis < dim; own_axis++) {
        for (int axis = 0; axis < dim; axis++) {
            spout.velocity[axis] += spout.own_velocity[own_axis] * spout.shape.axes[own_axis][axis];
        }
    }
    return spout;
}

static bool is_free(const Liquids *liquids, const float point[3]) {
    const Grid *grid = &liquids->domain->grid;
    for (int axis = 0; axis < grid->dim; axis++) {
        if (!(point[axis] > 0 && point[axis] < (float)grid->cells[axis])) {
            return false;
        }
    }
    return !is_inside_solid(liquids->domain, liquids->objects, point);
}

/* Where a site is in the grid after this fraction of its travel, if the tap has this shape. */
static void point_on_path(const Stream *stream, const Shape *shape, const float site[3],
                          float fraction, float point[3]) {
    float own[3];
    for (int axis = 0; axis < 3; axis++) {
        own[axis] = site[axis] + fraction * stream->travel[axis];
    }
    shape_from_local(shape, own, point);
}

/* The fraction of its travel after which a site is first in the tap, or -1 if it never is. */
static float entry_fraction(const Stream *stream, const float site[3]) {
    const Shape *shape = &stream->spout.shape;
    for (float fraction = 0;;) {
        float point[3];
        point_on_path(stream, shape, site, fraction, point);
        const float distance = shape_distance(shape, liquids_dim(stream->liquids), point);
        if (distance < 0 && is_free(stream->liquids, point)) {
            return fraction;
        }
        if (fraction == 1 || distance > (1 - fraction) * stream->length) {
            return -1;
        }
        fraction = MIN(fraction + MAX(distance, LEAST_STRIDE) / stream->length, 1);
    }
}

/* Appends a particle that was born at a point some seconds ago, and has flown straight since. */
static void append_newborn(const Stream *stream, const float point[3], float seconds) {
    Liquids *liquids = stream->liquids;
    float birth[3];
    float position[3];
    for (int axis = 0; axis < 3; axis++) {
        birth[axis] = point[axis] * liquids->domain->cell_size;
        position[axis] = birth[axis] + seconds * stream->spout.velocity[axis];
    }
    particles_append(&liquids->particles, position, stream->spout.velocity,
                     stream->tap->tap.liquid);
    const float *const start[3] = {&birth[0], &birth[1], &birth[2]};
    keep_within_walls(liquids, liquids->particles.count - 1, 1, start, 0);
}

/* Gives a particle at a site, if that enters the tap. Returns a FLUE_WARN_ if it cannot. */
static uint32_t give_at_site(Stream *stream, const float site[3]) {
    const Liquids *liquids = stream->liquids;
    const float fraction = entry_fraction(stream, site);
    if (fraction <= 0) {
        return 0;
    }
    const double time = stream->from + (double)fraction * (stream->to - stream->from);
    const Shape then = object_shape_at(liquids->objects, stream->tap, time);
    const Shape shape = then.morph ? stream->spout.shape : then; /* a morph has another box */
    float point[3];
    point_on_path(stream, &shape, site, fraction, point);
    if (!is_free(liquids, point)) { /* a tap that moves was elsewhere then */
        point_on_path(stream, &stream->spout.shape, site, fraction, point);
    }
    if (liquids->particles.count >= liquids->settings->max_particles) {
        return FLUE_WARN_LIQUID_CAP;
    }
    stream->has_room = stream->has_room || has_room_for_liquid(liquids, point);
    if (!stream->has_room || liquids->particles.count >= tap_particle_limit(liquids)) {
        return FLUE_WARN_OVERFILLED;
    }
    append_newborn(stream, point, (float)(stream->step_end - time));
    return 0;
}

/* The sites along one of the shape's own axes that may enter it inside the grid. */
typedef struct SiteLine {
    float first; /* where it is at the start */
    int count;
} SiteLine;

static SiteLine sites_along(const Stream *stream, int own_axis) {
    const Domain *domain = stream->liquids->domain;
    const Shape *shape = &stream->spout.shape;
    if (own_axis >= domain->grid.dim) {
        return (SiteLine){.count = 1};
    }
    double grid_middle = 0;
    double grid_reach = 0;
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        const double half = domain->grid.cells[axis] / 2.0;
        grid_middle += (half - (double)shape->center[axis]) * (double)shape->axes[own_axis][axis];
        grid_reach += half * fabs((double)shape->axes[own_axis][axis]);
    }
    const double reach = (double)(shape->half[own_axis] + shape->radius);
    const double travel = (double)stream->travel[own_axis];
    const double low = MAX(-reach, grid_middle - grid_reach) - MAX(travel, 0);
    const double high = MIN(reach, grid_middle + grid_reach) - MIN(travel, 0);

    const double spacing = (double)stream->spacing[own_axis];
    const double speed = (double)stream->spout.own_velocity[own_axis] / (double)domain->cell_size;
    const double phase = spacing / 2 + fmod(speed * stream->from, spacing);
    const double first = phase + spacing * floor((low - phase) / spacing);
    const double most = (2 * grid_reach + LONGEST_TRAVEL) / spacing + 2;
    return (SiteLine){.first = (float)first,
                      .count = (int)CLAMP(ceil((high - first) / spacing) + 1, 0, most)};
}

static bool runs_along(const Stream *stream, int own_axis) {
    return stream->travel[(own_axis + 1) % 3] == 0 && stream->travel[(own_axis + 2) % 3] == 0;
}

/* The cross-section of the lines of sites that pass through a shape along one of its own axes, over
 * the shape's own. That is a rectangle with rounded corners, which in 2D is one line deep, or the
 * disc across a cylinder. */
static float rounding_of_section(const Shape *shape, int dim, int own_axis) {
    const int next = (own_axis + 1) % dim;
    const int last = dim == 3 ? (own_axis + 2) % 3 : 2;
    const float a = shape->half[next], b = shape->half[last], r = shape->radius;
    if (shape->samples || shape->profile == PROFILE_CONE || MAX(a, b) + r > WIDEST_ROUNDED_TAP) {
        return 1;
    }
    int lines = 0; /* in one quadrant */
    for (int j = 0; j < (dim == 3 ? (int)((b + r) / SITE_SPACING) + 1 : 1); j++) {
        for (int i = 0; i <= (int)((a + r) / SITE_SPACING); i++) {
            float site[3] = {0}, point[3];
            site[next] = ((float)i + 0.5f) * SITE_SPACING;
            site[last] = dim == 3 ? ((float)j + 0.5f) * SITE_SPACING : 0;
            shape_from_local(shape, site, point);
            lines += shape_distance(shape, dim, point) < 0;
        }
    }
    const float core =
        shape->profile == PROFILE_CYLINDER && own_axis == 1 ? (float)PI / 4 * a * b : a * b;
    const float quadrant =
        dim == 3 ? core + (a + b) * r + (float)PI / 4 * r * r : (a + r) * SITE_SPACING;
    return lines > 0 ? (float)lines * SITE_SPACING * SITE_SPACING / quadrant : 1;
}

static void space_sites(Stream *stream) {
    const int dim = liquids_dim(stream->liquids);
    for (int axis = 0; axis < 3; axis++) {
        const bool is_flow = axis < dim && runs_along(stream, axis);
        stream->spacing[axis] =
            SITE_SPACING * (is_flow ? rounding_of_section(&stream->spout.shape, dim, axis) : 1);
    }
}

/* Layers of sites across the stream would part as it stretches, and break it. So where it runs
 * along one of the shape's axes, each line of sites is shifted along that by up to half a spacing.
 * Multiples of these two numbers spread most evenly over a plane (Roberts, 2018). */
static void stagger_site(const Stream *stream, float site[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        if (runs_along(stream, axis)) {
            const double turns =
                (0.7548776662 * (double)site[next] + 0.5698402910 * (double)site[last]) *
                PARTICLES_PER_AXIS;
            site[axis] += stream->spacing[axis] * (float)(turns - floor(turns) - 0.5);
        }
    }
}

uint32_t give_liquid(Liquids *liquids, const Object *tap, LiquidStep step) {
    Stream stream = {.liquids = liquids,
                     .tap = tap,
                     .spout = spout_of(liquids, tap),
                     .from = MAX(step.time, (double)tap->tap.start),
                     .step_end = step.time + (double)step.dt};
    const float *velocity = stream.spout.own_velocity;
    const double h = (double)liquids->domain->cell_size;
    const double speed = sqrt((double)dot3(velocity, velocity)) / h;
    stream.to = MIN(stream.step_end, (double)tap->tap.stop);
    if (speed == 0 || stream.to <= stream.from) {
        return 0;
    }
    stream.from = MAX(stream.from, stream.to - LONGEST_TRAVEL / speed);
    for (int axis = 0; axis < 3; axis++) {
        stream.travel[axis] = (float)((double)velocity[axis] / h * (stream.to - stream.from));
    }
    stream.length = (float)(speed * (stream.to - stream.from));
    space_sites(&stream);

    const SiteLine line[3] = {sites_along(&stream, 0), sites_along(&stream, 1),
                              sites_along(&stream, 2)};
    uint32_t warning = 0;
    for (int z = 0; z < line[2].count; z++) {
        for (int y = 0; y < line[1].count; y++) {
            for (int x = 0; x < line[0].count && !warning; x++) {
                float site[3] = {line[0].first + (float)x * stream.spacing[0],
                                 line[1].first + (float)y * stream.spacing[1],
                                 line[2].first + (float)z * stream.spacing[2]};
                stagger_site(&stream, site);
                warning = give_at_site(&stream, site);
            }
        }
    }
    return warning;
}
