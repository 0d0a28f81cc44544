/* Bodies of springs, drawn as what their springs and faces make: a rope, a ribbon, a cloth, a jelly
 * or a balloon. Any other body is drawn as a framework of rods. */
#ifndef TOOLS_LIB_RENDER_SOFT_BODIES_H
#define TOOLS_LIB_RENDER_SOFT_BODIES_H

#include "tools/lib/render/strokes.h"

enum { MAX_SOFT_POINTS = 512 }; /* the library's limit */

typedef struct SoftBody {
    const flue_body *body;
    int count;
    Vec3 points[MAX_SOFT_POINTS]; /* m */
    /* If its stiffest springs join the points in a lattice, with the first axis running fastest,
     * these are the numbers of points along its axes. Otherwise they are 0. */
    int lattice[3];
} SoftBody;

#define BALLOON_FINISH ((Finish){.gloss = 1, .translucency = 0.25f})
#define JELLY_FINISH ((Finish){.gloss = 1, .translucency = 0.7f})
#define SATIN_FINISH ((Finish){.gloss = 0.25f, .translucency = 0.3f})

/* Each of these appends to the frame's strokes. */

/* A body of any form. */
bool add_soft_body(Frame *frame, const flue_body *body, const flue_body_view *points);

/* A smooth strand through `count` points. */
typedef enum StrandKind { STRAND_ROD, STRAND_ROPE, STRAND_RIBBON } StrandKind;
bool add_strand(Frame *frame, const flue_body *body, const Vec3 *points, int count,
                StrandKind kind);

/* The inside of a smooth loop through `count` points, in 2D. Its rim curves away from the eye, and
 * takes up the fraction `rim` of the way to its middle; at 1 it is a dome. */
bool add_cushion(Frame *frame, const flue_body *body, const Vec3 *points, int count, float rim,
                 Finish finish);

/* The skin of a 3D body: its faces if it has any, or else the outside of its lattice. */
bool add_skin(Frame *frame, const SoftBody *soft);

/* Returns a body's colour at a point. Smoke in front of it lowers the alpha. */
INLINE rgba body_color_at(const Frame *frame, const flue_body *body, Vec3 point) {
    return rgb_of(body->color) + UNIT_ALPHA * transmittance_to_eye(frame, (const float *)&point);
}

#endif
