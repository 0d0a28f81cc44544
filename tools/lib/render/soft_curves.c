/* Soft bodies whose shape is a curve: strands along it, and cushions inside it. The curve is the
 * cubic B-spline of the body's points. Both are flat meshes that face the eye, whose normals tilt
 * as those of the round thing would. */
#include "tools/lib/render/soft_bodies.h"

enum { MAX_PIECES = 6 }; /* into which the curve between two points is cut */
#define PIECE_PIXELS 5   /* their length, where that allows */

#define MIN_HALF_WIDTH 0.5f /* pixels */

#define ROPE_FINISH ((Finish){.gloss = 0.06f})
#define ROPE_GROOVE_DEPTH 0.8f
#define STRAND_PITCH 1.5f    /* radii along a rope from one groove to the next */
#define STRAND_SLANT 0.7f    /* grooves that lie between its axis and its edge */
#define MIN_PITCH_PIXELS 2.f /* finer grooves would shimmer, and fade out */

/* A ribbon is drawn twisted, since in the plane it would be seen edge on. */
#define RIBBON_WIDTH 2.2f      /* relative to the points' diameter */
#define RIBBON_EDGE 0.12f      /* its width where it is edge on, as a fraction of that */
#define RIBBON_TWIST 0.085f    /* radians per radius along it */
#define RIBBON_FLUTTER 1.2f    /* radians of twist where it points straight up */
#define RIBBON_CAMBER 0.3f     /* the tilt of its edges against its middle */
#define RIBBON_BACK_SHADE 0.5f /* the albedo of its back, relative to its front */

#define FACE_TILT 0.3f /* of a cushion, where its rim meets its face */

/* A cushion's contact shadow. */
#define SHADOW_WIDTH 0.25f /* relative to the distance from its middle */
#define SHADOW_DEPTH 0.12f /* of each of the strokes round it, which overlap */

typedef struct Curve {
    const Vec3 *points;
    int count;
    bool is_closed;
    int pieces; /* between one point and the next */
} Curve;

typedef struct CurvePoint {
    Vec3 position, tangent; /* m, and a unit vector */
} CurvePoint;

static float length_of(Vec3 vector) {
    return sqrtf(dot(vector, vector));
}

static Curve curve_through(const Frame *frame, const Vec3 *points, int count, bool is_closed) {
    const float pixels = length_of(points[1] - points[0]) * frame->camera.scale;
    return (Curve){.points = points,
                   .count = count,
                   .is_closed = is_closed,
                   .pieces = 1 + (int)MIN(pixels / PIECE_PIXELS, (float)MAX_PIECES - 1)};
}

/* An open curve goes straight on past its ends, which makes the spline pass through them. */
static Vec3 control_point(const Curve *curve, int k) {
    const Vec3 *points = curve->points;
    if (curve->is_closed) {
        return points[(k + curve->count) % curve->count];
    }
    const int nearest = CLAMP(k, 0, curve->count - 1);
    return 2 * points[nearest] - points[CLAMP(2 * nearest - k, 0, curve->count - 1)];
}

/* Returns the curve at the start of a piece. */
static CurvePoint curve_at(const Curve *curve, int piece) {
    const int k = piece / curve->pieces;
    const float t = (float)(piece % curve->pieces) / (float)curve->pieces, s = 1 - t;
    const Vec3 here = control_point(curve, k);
    const Vec3 before = here - control_point(curve, k - 1);
    const Vec3 during = control_point(curve, k + 1) - here;
    const Vec3 after = control_point(curve, k + 2) - here - during;
    const float during_weight = 1 + t * (3 + t * (3 - 2 * t));
    return (CurvePoint){
        .position = here + (during * during_weight + after * t * t * t - before * s * s * s) / 6,
        .tangent = normalize(before * s * s + during * (1 + 2 * t * s) + after * t * t)};
}

/* Appends the two facets between one edge and another. */
static void add_quad(Frame *frame, Surface *surface, const Corner from[2], const Corner to[2],
                     rgba color, float depth) {
    for (int k = 0; k < 2; k++) {
        surface->corners[0] = from[k];
        surface->corners[1] = k == 0 ? from[1] : to[1];
        surface->corners[2] = to[0];
        add_facet(frame, surface, color, depth);
    }
}

/* A strand's cross-section, as the eye sees it. */
typedef struct Section {
    Corner edges[2];
    float scale; /* pixels per metre; 0 behind the eye */
    bool shows_back;
} Section;

/* `along` is the distance from the strand's start when it is at rest, in radii. */
static Section section_at(const Camera *camera, CurvePoint point, float radius, float along,
                          StrandKind kind) {
    float center[2];
    Section section = {.scale = camera_project(camera, (const float *)&point.position, center)};
    const Vec3 side = normalize((Vec3){-dot(point.tangent, vec3_of(camera->up)),
                                       dot(point.tangent, vec3_of(camera->right)), 0, 0});
    float half_width = radius * section.scale, mean_tilt = 0, edge_tilt = 1;
    if (kind == STRAND_RIBBON) {
        const float twist = RIBBON_TWIST * along + RIBBON_FLUTTER * point.tangent[1];
        const float facing = cosf(twist);
        half_width *= RIBBON_WIDTH * MAX(fabsf(facing), RIBBON_EDGE);
        section.shows_back = facing < 0;
        mean_tilt = sinf(twist) * copysignf(1 - RIBBON_CAMBER, facing);
        edge_tilt = RIBBON_CAMBER;
    }
    half_width = MAX(half_width, MIN_HALF_WIDTH) + 0.5f; /* it fades out over a pixel */
    for (int k = 0; k < 2; k++) {
        const float sign = k == 0 ? -1 : 1;
        const Vec3 offset = side * (sign * half_width);
        const Vec3 tilt = side * (mean_tilt + sign * edge_tilt);
        section.edges[k] = (Corner){.pixel = {center[0] + offset[0], center[1] - offset[1]},
                                    .tilt = {tilt[0], tilt[1]},
                                    .strand = along / STRAND_PITCH + sign * STRAND_SLANT,
                                    .offset = sign * half_width,
                                    .half_width = half_width};
    }
    return section;
}

bool add_strand(Frame *frame, const flue_body *body, const Vec3 *points, int count,
                StrandKind kind) {
    const Camera *camera = &frame->camera;
    const Curve curve = curve_through(frame, points, count, false);
    const int pieces = (count - 1) * curve.pieces;
    const float radii_per_piece = body->springs[0].length / (body->radius * (float)curve.pieces);
    const Finish finishes[] = {
        [STRAND_ROD] = BALLOON_FINISH, [STRAND_ROPE] = ROPE_FINISH, [STRAND_RIBBON] = SATIN_FINISH};
    Surface surface = {.finish = finishes[kind], .knows_outline = true};
    if (kind == STRAND_ROPE) {
        const float pitch = STRAND_PITCH * body->radius * camera->scale;
        surface.groove_depth = ROPE_GROOVE_DEPTH * smoothstep(pitch / MIN_PITCH_PIXELS - 1);
    }
    CHECK(reserve_lit_strokes(frame, 2 * (size_t)pieces));
    Section last = {0};
    for (int piece = 0; piece <= pieces; piece++) {
        const CurvePoint point = curve_at(&curve, piece);
        const Section section =
            section_at(camera, point, body->radius, radii_per_piece * (float)piece, kind);
        if (section.scale > 0 && last.scale > 0) {
            const rgba shade = UNIT_ALPHA + WHITE * (section.shows_back ? RIBBON_BACK_SHADE : 1);
            surface.light = lighting_at(frame, (const float *)&point.position);
            add_quad(frame, &surface, last.edges, section.edges,
                     body_color_at(frame, body, point.position) * shade,
                     dot(point.position, vec3_of(camera->back)));
        }
        last = section;
    }
    return true;
}

/* `inset` is the distance to the outline, in metres. */
static Corner corner_at(const Camera *camera, Vec3 position, Vec3 tilt, float inset) {
    Corner corner = {.tilt = {tilt[0], tilt[1]}, .half_width = inset * camera->scale};
    camera_project(camera, (const float *)&position, corner.pixel);
    return corner;
}

static void add_cushion_shadow(Frame *frame, const Curve *curve, Vec3 middle) {
    for (int k = 0; k < curve->count; k++) {
        const Vec3 from = curve->points[k], to = control_point(curve, k + 1);
        const float width = SHADOW_WIDTH * length_of(to - middle);
        const float depth = SHADOW_DEPTH * MIN(4 * length_of(to - from) / (width + 1e-9f), 4.0f);
        add_stroke(frame, (const float *)&from, (const float *)&to, width, 0, UNIT_ALPHA * depth)
            ->kind = STROKE_SHADOW;
    }
}

bool add_cushion(Frame *frame, const flue_body *body, const Vec3 *points, int count, float rim,
                 Finish finish) {
    const Camera *camera = &frame->camera;
    const Curve curve = curve_through(frame, points, count, true);
    const int pieces = count * curve.pieces;
    Vec3 middle = {0};
    float twice_area = 0;
    for (int k = 0; k < count; k++) {
        const Vec3 from = points[k] - points[0], to = control_point(&curve, k + 1) - points[0];
        twice_area += from[0] * to[1] - from[1] * to[0];
        middle += points[k] / (float)count;
    }
    CHECK(reserve_lit_strokes(frame, 3 * (size_t)pieces + (size_t)count));
    add_cushion_shadow(frame, &curve, middle);

    const rgba color = rgb_of(body->color) + UNIT_ALPHA;
    Surface surface = {.light = lighting_at(frame, (const float *)&middle),
                       .finish = finish,
                       .knows_outline = true};
    Corner last[2] = {0};
    for (int piece = 0; piece <= pieces; piece++) {
        const CurvePoint point = curve_at(&curve, piece);
        const Vec3 outward =
            (Vec3){point.tangent[1], -point.tangent[0], 0, 0} * copysignf(1, twice_area);
        const Vec3 edge = point.position + outward * (body->radius + 0.5f / camera->scale);
        const Vec3 radial = normalize(edge - middle);
        const float reach = length_of(edge - middle);
        const Vec3 face_tilt = radial * (rim < 1 ? FACE_TILT : 0);
        /* Tilting partly away from the middle keeps the outline's corners from making creases. */
        const Corner spoke[2] = {
            corner_at(camera, mix_colors(edge, middle, rim), face_tilt, rim * reach),
            corner_at(camera, edge, normalize(outward + radial), 0)};
        if (piece > 0) {
            add_quad(frame, &surface, last, spoke, color, 0);
            surface.corners[0] = last[0];
            surface.corners[1] = corner_at(camera, middle, (Vec3){0}, reach);
            add_facet(frame, &surface, color, 0);
        }
        memcpy(last, spoke, sizeof last);
    }
    return true;
}
