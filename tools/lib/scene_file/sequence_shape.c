/* A step's shape depends only on its two times, so a resumed run gets the same one. Every lattice
 * is a part of one that is fixed to the pivot. What does not move therefore keeps its distances. */
#include "tools/lib/scene_file/sequence_shape.h"

#include "tools/lib/scene_file/geometry.h"
#include "tools/lib/solids/matching.h"
#include "tools/lib/solids/mesh_solid.h"

#include <stdlib.h>

/* The velocities of a pose's points over a step. */
typedef struct Movement {
    MeshPoint *velocities; /* m/s; NULL if they are unknown */
    double furthest;       /* m that any point goes */
} Movement;

static Bounds pose_bounds(const Pose *pose) {
    Bounds bounds = mesh_bounds(&pose->meshes[0]);
    if (pose->blend > 0) {
        const Bounds second = mesh_bounds(&pose->meshes[1]);
        bounds_include(&bounds, second.low);
        bounds_include(&bounds, second.high);
    }
    return bounds;
}

static bool blend_in(const SolidRequest *request, Pose *pose, SampledSolid *solid,
                     Problem *problem) {
    const size_t total = array_size(&solid->distances);
    SampledSolid second = *solid;
    second.distances.values = allocate(total, sizeof(float), problem);
    const bool ok = second.distances.values &&
                    sample_moving_mesh(request, &pose->meshes[1], NULL, &second, problem);
    for (size_t k = 0; ok && k < total; k++) {
        float *distance = &solid->distances.values[k];
        *distance += (float)pose->blend * (second.distances.values[k] - *distance);
    }
    free(second.distances.values);
    return ok;
}

/* Samples a pose, which this changes, on the solid's lattice. The shape takes the samples. */
static bool sample_pose(const SolidRequest *request, Pose *pose, const MeshPoint *velocities,
                        SampledSolid *solid, flue_shape *shape, Problem *problem) {
    const size_t total = array_size(&solid->distances);
    shape->kind = FLUE_SHAPE_FIELD;
    for (int axis = 0; axis < 3; axis++) {
        shape->sample_counts[axis] = solid->distances.count[axis];
        shape->extent[axis] = (float)(solid->spacing * solid->distances.count[axis]);
    }
    solid->distances.values = allocate(total, sizeof(float), problem);
    shape->samples = solid->distances.values;
    CHECK(shape->samples);
    SurfaceMotion motion = {.of_points = velocities};
    if (velocities) {
        motion.of_samples = allocate(total, sizeof(float[3]), problem);
        shape->velocities = motion.of_samples;
        CHECK(shape->velocities);
    }
    CHECK(
        sample_moving_mesh(request, &pose->meshes[0], velocities ? &motion : NULL, solid, problem));
    return pose->blend == 0 || blend_in(request, pose, solid, problem);
}

bool sample_first_shape(Sequence *sequence, const Scene *scene, const Item *item, double seconds,
                        flue_shape *shape, Problem *problem) {
    const SolidRequest *request = &sequence->request;
    sequence_center(sequence, shape->center);
    Pose pose = {0};
    SampledSolid solid = {0};
    bool ok = sequence_pose(sequence, seconds, &pose, problem);
    if (ok) {
        const LatticePlan plan = {.bounds = pose_bounds(&pose),
                                  .pivot = sequence->pivot,
                                  .spacing = sequence->spacing,
                                  .is_centered = true};
        solid = plan_moving_lattice(request, &plan);
        ok = sample_pose(request, &pose, NULL, &solid, shape, problem);
    }
    pose_free(&pose);
    note_holes(scene, item, sequence->files.pattern, &solid);
    return ok;
}

static bool find_movement(const Pose *start, const Pose *end, double seconds, Movement *movement,
                          Problem *problem) {
    if (start->blend > 0 || end->blend > 0) {
        return true;
    }
    const Mesh *mesh = &end->meshes[0];
    CHECK(match_points(mesh, &start->meshes[0], &movement->velocities, problem));
    for (size_t k = 0; movement->velocities && k < mesh->point_count; k++) {
        float *velocity = movement->velocities[k].position; /* at first, the point's start */
        const Vector way =
            vector_subtract(vector_of(mesh->points[k].position), vector_of(velocity));
        for (int axis = 0; axis < 3; axis++) {
            velocity[axis] = (float)(way.v[axis] / seconds);
        }
    }
    for (size_t k = 0; movement->velocities && k < 3 * mesh->triangle_count; k++) {
        const MeshPoint *velocity = &movement->velocities[mesh->triangles[k / 3].corners[k % 3]];
        const double way = vector_length(vector_of(velocity->position)) * seconds;
        movement->furthest = MAX(movement->furthest, way);
    }
    return true;
}

static bool is_still(const Pose *start, const Pose *end, const Movement *movement) {
    const bool is_empty =
        start->meshes[0].triangle_count == 0 && end->meshes[0].triangle_count == 0;
    return is_empty || (movement->velocities && movement->furthest == 0);
}

static bool sample_step(const Sequence *sequence, Pose *end, const Movement *movement,
                        flue_shape *shape, Problem *problem) {
    const LatticePlan plan = {.bounds = pose_bounds(end),
                              .pivot = sequence->pivot,
                              .spacing = sequence->spacing,
                              .sweep = movement->furthest};
    SampledSolid solid = plan_moving_lattice(&sequence->request, &plan);
    const Bounds lattice = lattice_bounds(&solid);
    for (int axis = 0; axis < 3; axis++) {
        shape->center[axis] = (float)(bounds_center(&lattice).v[axis] - sequence->pivot.v[axis]);
    }
    return sample_pose(&sequence->request, end, movement->velocities, &solid, shape, problem);
}

bool sample_next_shape(Sequence *sequence, double from, double to, flue_shape *shape,
                       Problem *problem) {
    if (sequence_position(sequence, from) == sequence_position(sequence, to)) {
        return true;
    }
    Pose start = {0};
    Pose end = {0};
    Movement movement = {0};
    const bool ok = sequence_pose(sequence, from, &start, problem) &&
                    sequence_pose(sequence, to, &end, problem) &&
                    find_movement(&start, &end, to - from, &movement, problem) &&
                    (is_still(&start, &end, &movement) ||
                     sample_step(sequence, &end, &movement, shape, problem));
    free(movement.velocities);
    pose_free(&start);
    pose_free(&end);
    return ok;
}
