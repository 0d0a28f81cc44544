/* The obstacles and painted walls of a 3D scene. Obstacles are drawn from their shapes, and so are
 * sharp on any grid, and show outside a window. All are cut off at the sides of the box. Positions
 * are in fine cells of the window, as in a Volume. */
#ifndef TOOLS_LIB_RENDER_SOLIDS_3D_H
#define TOOLS_LIB_RENDER_SOLIDS_3D_H

#include "tools/lib/render/rays.h"

/* Signed distances at the cell centres of a lattice that fills a solid's box. */
typedef struct DistanceLattice {
    const float *values; /* NULL for any other shape */
    ptrdiff_t stride[3];
    Vec3 last;     /* the index of the last sample along each axis */
    Vec3 per_cell; /* samples per fine cell */
    float scale;   /* fine cells per unit of its values */
} DistanceLattice;

/* All within `radius` of a box, or of the shape that a lattice gives. A sphere's box is a point,
 * and a capsule's a line. A cylinder or a cone just fits in its box. */
typedef struct Solid {
    int32_t kind; /* a FLUE_SHAPE_ */
    Vec3 center, axes[3];
    Vec3 half_size; /* along its own axes */
    DistanceLattice lattice;
    float radius;
    float bounding_radius;
    bool is_cut_off; /* it may reach beyond the box */
} Solid;

struct Solids {
    Vec3 box_center, box_half_size; /* of the whole grid */
    const Solid *list;
    int count;
};

/* The list belongs to the renderer. */
bool gather_solids(Frame *frame, Solids *solids);

/* Finds whether some planes of coarse cells hold a solid that is no obstacle. */
bool find_painted_walls(Frame *frame, Span planes, bool *has_any);

/* Finds the distance to a solid, which is negative inside, from the point at `t` along each ray.
 * For a ray that is not in the mask it may be too large. */
void find_solid_distances(const Solids *solids, const Solid *solid, const TileRays *rays,
                          const float t[PACKET_RAYS], unsigned mask, float distance[PACKET_RAYS]);

/* Where the rays of a tile first meet a solid. */
typedef struct SolidHits {
    float t[PACKET_RAYS]; /* infinite if they do not */
    const Solid *solid[PACKET_RAYS];
    unsigned hit;  /* a bit for each ray that does */
    unsigned near; /* and for each that passes within a pixel of one, and misses it */
} SolidHits;

/* Each ray starts at its `t_eye`. `pixel` is the width of a ray, in cells. */
void hit_solids(const Solids *solids, const TileRays *rays, const float t_eye[PACKET_RAYS],
                float pixel, SolidHits *hits);

/* The origins of `normals` are the points that were hit. This sets the directions of those. */
void find_solid_normals(const Solids *solids, const SolidHits *hits, TileRays *normals);

/* Finds the share of the sun that the solids leave to each of the rays in a mask. A shadow's edge
 * is `blur` cells wide where it starts, and widens from there. */
void find_solid_shadows(const Solids *solids, const TileRays *to_sun, unsigned mask, float blur,
                        float lit[PACKET_RAYS]);

/* Likewise for the ambient light on surfaces, which are the origins of `normals`. */
void find_solid_occlusion(const Solids *solids, const TileRays *normals, unsigned mask,
                          float lit[PACKET_RAYS]);

#endif
