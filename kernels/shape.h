/* A placed shape and its signed distance, in cells, with the lattice's lower corner at the origin.
 *
 * Spheres, boxes and capsules are all one rounded box: a sphere has no extent and a capsule has it
 * along one axis. A cylinder or a cone stands along the box's own y, and just fits in it. Anything
 * else is an array of distance samples that fills the box. */
#ifndef KERNELS_SHAPE_H
#define KERNELS_SHAPE_H

/* What is in the box. In 2D a cylinder is a box. */
typedef enum Profile { PROFILE_NONE, PROFILE_CYLINDER, PROFILE_CONE } Profile;

typedef struct Shape {
    float center[3];
    float axes[3][3];     /* the shape's own x, y and z, as unit vectors */
    float half[3];        /* half of the box's extent along them */
    float radius;         /* added all round */
    const float *samples; /* cell-centred in the box, x fastest; or NULL */
    int sample_counts[3];
    float sample_scale; /* cells per unit of a sample */
    Profile profile;

    /* While a sampled shape deforms, this gives its distances in place of the samples; or NULL. */
    const struct Morph *morph;
    float morph_fraction;
} Shape;

/* These two convert between the lattice's coordinates and the shape's own, about its centre. */
void shape_to_local(const Shape *shape, const float point[3], float local[3]);
void shape_from_local(const Shape *shape, const float local[3], float point[3]);

/* A cylinder or a cone is a profile that is turned about its own y. This gives the distance to the
 * profile from a point that is `out` from the axis and `up` along it, and the direction out of the
 * shape in the same two coordinates. It leaves out Shape.radius. */
float profile_distance(const Shape *shape, float out, float up, float normal[2]);

/* The distance from a point to the shape's surface, which is negative inside. `dim` is 2 or 3. */
float shape_distance(const Shape *shape, int dim, const float point[3]);

#endif
