/* The mesh is a box whose lid is the water's surface. The lid has a point over each cell's centre,
 * and a rim of points on the grid's sides. The box reaches down to the lowest point of the bed.
 *
 * A renderer wants the water to overlap the ground, so that no air shows between them. The lid
 * therefore stays level for a cell past a shore, and then sinks under the dry land. */
#include "tools/lib/bake/wave_mesh.h"

#include "tools/lib/support/queries.h"

#include <math.h>

/* As a fraction of the depth at rest. Shallower water counts as dry, and the floor is this far
 * below the lowest point of the lid. */
#define FILM_THICKNESS 1e-3f

typedef struct Pond {
    flue_view height, bed, solids; /* the last two may have no data */
    int cells[2];
    float cell_size, depth; /* m */
    float lowest_bed;       /* m above rest */
} Pond;

static float value_at(const flue_view *view, int x, int y) {
    return view->data ? (float)view->scale * view->data[x + y * view->stride[1]] : 0;
}

static float bed_height(const Pond *pond, int x, int y) {
    return value_at(&pond->bed, x, y) - pond->depth;
}

static bool is_wet(const Pond *pond, int x, int y) {
    return value_at(&pond->height, x, y) > bed_height(pond, x, y) + FILM_THICKNESS * pond->depth &&
           value_at(&pond->solids, x, y) >= 0;
}

static float lid_height(const Pond *pond, int x, int y) {
    if (is_wet(pond, x, y)) {
        return value_at(&pond->height, x, y);
    }
    float height = pond->lowest_bed;
    for (int j = MAX(y - 1, 0); j <= MIN(y + 1, pond->cells[1] - 1); j++) {
        for (int i = MAX(x - 1, 0); i <= MIN(x + 1, pond->cells[0] - 1); i++) {
            height = is_wet(pond, i, j) ? MAX(height, value_at(&pond->height, i, j)) : height;
        }
    }
    return height;
}

static Pond pond_of(flue_sim *sim) {
    const flue_info info = info_of(sim);
    Pond pond = {.height = view_of(sim, FLUE_FIELD_HEIGHT),
                 .bed = view_of(sim, FLUE_FIELD_BED),
                 .solids = view_of(sim, FLUE_FIELD_DISTANCE),
                 .cells = {info.cells[0], info.cells[1]},
                 .cell_size = info.cell_size,
                 .depth = waves_of(sim).depth,
                 .lowest_bed = INFINITY};
    for (int y = 0; y < pond.cells[1]; y++) {
        for (int x = 0; x < pond.cells[0]; x++) {
            pond.lowest_bed = MIN(pond.lowest_bed, bed_height(&pond, x, y));
        }
    }
    return pond;
}

static uint32_t add_point(Mesh *mesh, float x, float y, float z) {
    mesh->points[mesh->point_count] = (MeshPoint){{x, y, z}};
    return (uint32_t)mesh->point_count++;
}

/* Corners go anticlockwise, seen from outside. */
static void add_triangle(Mesh *mesh, uint32_t first, uint32_t second, uint32_t third) {
    mesh->triangles[mesh->triangle_count++] = (Triangle){{first, second, third}};
}

static void add_lid(const Pond *pond, Mesh *mesh) {
    const int *cells = pond->cells;
    const uint32_t row = (uint32_t)cells[0] + 2;
    for (int y = -1; y <= cells[1]; y++) {
        for (int x = -1; x <= cells[0]; x++) {
            const uint32_t point =
                add_point(mesh, pond->cell_size * CLAMP((float)x + 0.5f, 0.0f, (float)cells[0]),
                          pond->cell_size * CLAMP((float)y + 0.5f, 0.0f, (float)cells[1]),
                          lid_height(pond, CLAMP(x, 0, cells[0] - 1), CLAMP(y, 0, cells[1] - 1)));
            if (x >= 0 && y >= 0) {
                add_triangle(mesh, point - row - 1, point - row, point);
                add_triangle(mesh, point - row - 1, point, point - 1);
            }
        }
    }
}

/* Walks anticlockwise round the lid's rim. Below each step are a piece of a wall, and a slice of
 * the floor that ends at its middle. */
static void add_walls_and_floor(const Pond *pond, uint32_t rim_count, Mesh *mesh) {
    const int *cells = pond->cells;
    const int steps[4] = {1, cells[0] + 2, -1, -cells[0] - 2}; /* in the lid's points */
    const float floor = pond->lowest_bed - FILM_THICKNESS * pond->depth;
    const uint32_t middle = add_point(mesh, pond->cell_size * (float)cells[0] / 2,
                                      pond->cell_size * (float)cells[1] / 2, floor);
    uint32_t top = 0;
    for (int side = 0; side < 4; side++) {
        for (int k = 0; k <= cells[side % 2]; k++) {
            const float *above = mesh->points[top].position;
            const uint32_t bottom = add_point(mesh, above[0], above[1], floor);
            const uint32_t next_bottom = middle + 1 + (bottom - middle) % rim_count;
            const uint32_t next_top = top + (uint32_t)steps[side];
            add_triangle(mesh, top, bottom, next_bottom);
            add_triangle(mesh, top, next_bottom, next_top);
            add_triangle(mesh, bottom, middle, next_bottom);
            top = next_top;
        }
    }
}

bool make_wave_mesh(flue_sim *sim, Mesh *mesh, Problem *problem) {
    const Pond pond = pond_of(sim);
    const size_t columns = (size_t)pond.cells[0] + 1; /* of the lid's quads */
    const size_t rows = (size_t)pond.cells[1] + 1;
    const size_t rim_count = 2 * (columns + rows);
    mesh->points = allocate((columns + 1) * (rows + 1) + rim_count + 1, sizeof(MeshPoint), problem);
    mesh->triangles = allocate(2 * columns * rows + 3 * rim_count, sizeof(Triangle), problem);
    CHECK(mesh->points && mesh->triangles);
    add_lid(&pond, mesh);
    add_walls_and_floor(&pond, (uint32_t)rim_count, mesh);
    return true;
}
