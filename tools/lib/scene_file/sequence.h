/* A numbered sequence of meshes, which gives a shape at any time of the take. Only the files round
 * that time are in memory. */
#ifndef TOOLS_LIB_SCENE_FILE_SEQUENCE_H
#define TOOLS_LIB_SCENE_FILE_SEQUENCE_H

#include "tools/lib/formats/mesh.h"
#include "tools/lib/formats/numbered_files.h"
#include "tools/lib/formats/solid.h"
#include "tools/lib/scene_file/scene.h"

/* File `index` is the shape at start + index / rate. */
typedef struct SequenceTiming {
    double start; /* s of the take */
    double rate;  /* files per second */
} SequenceTiming;

typedef struct LoadedFile {
    bool is_loaded;
    int index;
    Mesh mesh; /* in m, with y up; it has no triangles if the file is empty */
} LoadedFile;

enum { LOADED_FILES = 2 }; /* those before and after a time */

typedef struct Sequence {
    NumberedFiles files;
    SequenceTiming timing;
    SolidRequest request;
    bool is_posed;  /* whether the scene places, turns or moves it */
    Vector pivot;   /* m; the point of the meshes that the object's centre holds */
    double spacing; /* m between samples */
    LoadedFile loaded[LOADED_FILES];
} Sequence;

/* The surface at one time. Between two files that have different faces it is a blend of both. */
typedef struct Pose {
    Mesh meshes[2]; /* the second has triangles only in a blend */
    double blend;   /* the weight of the second */
} Pose;

/* Whether the item's `file` is the pattern of a sequence. */
bool is_sequence(const Scene *scene, const Item *item);

/* Lists the files of an item that is a sequence, and finds their times, without reading them. */
bool find_sequence(const Scene *scene, const Item *item, NumberedFiles *files,
                   SequenceTiming *timing, Problem *problem);

/* Fills a zeroed sequence. It reads each file once, to name any that is broken, and prints notes.
 * Close the sequence whether or not this succeeds. */
bool sequence_open(Sequence *sequence, const Scene *scene, const Item *item, int threads,
                   Problem *problem);
void sequence_close(Sequence *sequence);

/* Where the pivot is in the grid, unless a path or a [move] takes it away. */
void sequence_center(const Sequence *sequence, float center[3]);

/* The index of the file for a time, with a fraction between two files. The ends are held. */
double sequence_position(const Sequence *sequence, double seconds);

/* Returns a file's mesh, or NULL. It lasts until a file that is not its neighbour is asked for. */
const Mesh *sequence_mesh(Sequence *sequence, int index, Problem *problem);

/* Fills a zeroed pose. Free it whether or not this succeeds. */
bool sequence_pose(Sequence *sequence, double seconds, Pose *pose, Problem *problem);
void pose_free(Pose *pose);

#endif
