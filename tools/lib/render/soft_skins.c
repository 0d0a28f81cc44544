/* The skins of 3D cloths, jellies and balloons. Each point has the mean normal of the triangles
 * round it, and each triangle is cut up and bent to fit those normals by Phong tessellation
 * (Boubekeur and Alexa, 2008). */
#include "tools/lib/render/soft_bodies.h"

enum { CUTS = 3 };                                /* the pieces along each edge of a triangle */
enum { MAX_LATTICE_FACES = 4 * MAX_SOFT_POINTS }; /* a closed mesh has two for each point */

/* How far a point moves towards its corners' tangent planes. A jelly's edges would bulge too much.
 */
#define BULGE 0.6f
#define JELLY_BULGE 0.15f

typedef struct Skin {
    const SoftBody *soft;
    const flue_face *faces;
    int face_count;
    bool is_closed;
    float bulge;
    Vec3 normals[MAX_SOFT_POINTS]; /* outwards, if it is closed */
    rgba colors[MAX_SOFT_POINTS];
} Skin;

/* A point of the bent surface. */
typedef struct SkinPoint {
    Corner corner;
    float depth, scale; /* as a Stroke has it, and pixels per metre or 0 behind the eye */
} SkinPoint;

static Vec3 cross(Vec3 a, Vec3 b) {
    return (Vec3){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/* Lists the triangles on a lattice's outside, all wound alike, and returns their number. A lattice
 * of one layer has only one side. */
static int lattice_faces(const int counts[3], flue_face faces[MAX_LATTICE_FACES]) {
    const int strides[3] = {1, counts[0], counts[0] * counts[1]};
    int count = 0;
    for (int side = 0; side < 6; side++) {
        const int axis = side / 2, is_upper = side % 2;
        const int u = (axis + 2 - is_upper) % 3, v = (axis + 1 + is_upper) % 3;
        for (int j = 0; j < counts[v] - 1 && is_upper < counts[axis]; j++) {
            for (int i = 0; i < counts[u] - 1; i++) {
                const int first =
                    is_upper * (counts[axis] - 1) * strides[axis] + i * strides[u] + j * strides[v];
                const int opposite = first + strides[u] + strides[v];
                faces[count++] = (flue_face){.corners = {first, first + strides[u], opposite}};
                faces[count++] = (flue_face){.corners = {first, opposite, first + strides[v]}};
            }
        }
    }
    return count;
}

static void find_normals(Skin *skin) {
    const Vec3 *points = skin->soft->points;
    float volume = 0; /* its sign says which way the faces are wound */
    for (int k = 0; k < skin->face_count; k++) {
        const int32_t *corners = skin->faces[k].corners;
        const Vec3 first = points[corners[0]];
        const Vec3 area = cross(points[corners[1]] - first, points[corners[2]] - first);
        volume += dot(area, first - points[0]);
        for (int n = 0; n < 3; n++) {
            skin->normals[corners[n]] += normalize(area);
        }
    }
    for (int k = 0; k < skin->soft->count; k++) {
        skin->normals[k] = normalize(skin->normals[k]) * (skin->is_closed && volume < 0 ? -1.f : 1);
    }
}

/* Returns the point that is i cuts towards a face's second corner, and j towards its third. */
static SkinPoint skin_point(const Camera *camera, const Skin *skin, const flue_face *face, int i,
                            int j) {
    const Vec3 *points = skin->soft->points;
    const float weights[3] = {(float)(CUTS - i - j) / CUTS, (float)i / CUTS, (float)j / CUTS};
    Vec3 flat = {0}, normal = {0}, bulge = {0};
    for (int n = 0; n < 3; n++) {
        flat += points[face->corners[n]] * weights[n];
        normal += skin->normals[face->corners[n]] * weights[n];
    }
    for (int n = 0; n < 3; n++) {
        const Vec3 own = skin->normals[face->corners[n]];
        bulge += own * (dot(points[face->corners[n]] - flat, own) * weights[n]);
    }
    normal = normalize(normal);
    /* The facets' fringes add about half a pixel. */
    const float thickness = skin->is_closed ? skin->soft->body->radius - 0.5f / camera->scale : 0;
    const Vec3 position = flat + bulge * skin->bulge + normal * thickness;
    /* A cloth shows whichever side faces the eye. */
    const bool is_turned = !skin->is_closed && dot(normal, vec3_of(camera->back)) < 0;
    normal = is_turned ? -normal : normal;
    SkinPoint point = {
        .corner.tilt = {dot(normal, vec3_of(camera->right)), dot(normal, vec3_of(camera->up))},
        .depth = dot(position, vec3_of(camera->back))};
    point.scale = camera_project(camera, (const float *)&position, point.corner.pixel);
    return point;
}

static void add_piece(Frame *frame, Surface *surface, rgba color, const SkinPoint *const piece[3]) {
    float depth = 0;
    for (int n = 0; n < 3; n++) {
        if (piece[n]->scale == 0) {
            return;
        }
        surface->corners[n] = piece[n]->corner;
        depth += piece[n]->depth / 3;
    }
    add_facet(frame, surface, color, depth);
}

static void add_face(Frame *frame, const Skin *skin, const flue_face *face, Surface *surface) {
    SkinPoint grid[CUTS + 1][CUTS + 1];
    for (int j = 0; j <= CUTS; j++) {
        for (int i = 0; i + j <= CUTS; i++) {
            grid[j][i] = skin_point(&frame->camera, skin, face, i, j);
        }
    }
    const rgba *colors = skin->colors;
    const rgba first = colors[face->corners[0]];
    for (int j = 0; j < CUTS; j++) {
        for (int i = 0; i + j < CUTS; i++) {
            const rgba color = first + ((colors[face->corners[1]] - first) * ((float)i + 0.33f) +
                                        (colors[face->corners[2]] - first) * ((float)j + 0.33f)) /
                                           (float)CUTS;
            add_piece(frame, surface, color,
                      (const SkinPoint *[]){&grid[j][i], &grid[j][i + 1], &grid[j + 1][i]});
            if (i + j < CUTS - 1) {
                add_piece(
                    frame, surface, color,
                    (const SkinPoint *[]){&grid[j][i + 1], &grid[j + 1][i + 1], &grid[j + 1][i]});
            }
        }
    }
}

bool add_skin(Frame *frame, const SoftBody *soft) {
    const flue_body *body = soft->body;
    flue_face outside[MAX_LATTICE_FACES];
    Skin skin = {
        .soft = soft, .faces = body->faces, .face_count = body->face_count, .bulge = BULGE};
    Surface surface = {.finish = BALLOON_FINISH};
    skin.is_closed = body->face_count > 0 || soft->lattice[2] > 1;
    if (body->face_count == 0) {
        skin.faces = outside;
        skin.face_count = lattice_faces(soft->lattice, outside);
        surface.finish = skin.is_closed ? JELLY_FINISH : SATIN_FINISH;
        skin.bulge = skin.is_closed ? JELLY_BULGE : BULGE;
    }
    find_normals(&skin);
    Vec3 middle = {0};
    for (int k = 0; k < soft->count; k++) {
        skin.colors[k] = body_color_at(frame, body, soft->points[k]);
        middle += soft->points[k] / (float)soft->count;
    }
    surface.light = lighting_at(frame, (const float *)&middle);
    CHECK(reserve_lit_strokes(frame, (size_t)skin.face_count * CUTS * CUTS));
    for (int k = 0; k < skin.face_count; k++) {
        add_face(frame, &skin, &skin.faces[k], &surface);
    }
    return true;
}
