/* A bake is everything that a run writes to its output folder: pictures, fields, volumes, meshes,
 * films and flipbooks. docs/baking.md describes the files. Frames are counted from 1 here, and
 * frame_number gives the numbers in the files' names. */
#ifndef TOOLS_LIB_BAKE_BAKE_H
#define TOOLS_LIB_BAKE_BAKE_H

#include "tools/lib/bake/flipbook.h"
#include "tools/lib/bake/queue.h"
#include "tools/lib/bake/scene_fields.h"
#include "tools/lib/formats/film.h"
#include "tools/lib/formats/vdb.h"

#include <stdatomic.h>

/* The words of --write, in the order of their bits. */
#define FORMAT_NAMES "png|png16|npy|vdb|vti|mp4|gif|flipbook|mesh|rgba|exr|particles|none"
enum {
    WRITE_PNG = 1 << 0,
    WRITE_PNG16 = 1 << 1,
    WRITE_NPY = 1 << 2,
    WRITE_VDB = 1 << 3,
    WRITE_VTI = 1 << 4,
    WRITE_MP4 = 1 << 5,
    WRITE_GIF = 1 << 6,
    WRITE_FLIPBOOK = 1 << 7,
    WRITE_MESH = 1 << 8,
    WRITE_RGBA = 1 << 9,
    WRITE_EXR = 1 << 10,
    WRITE_PARTICLES = 1 << 11,
    WRITE_NONE = 1 << 12,
    WRITE_WITH_LIBPNG = WRITE_PNG | WRITE_PNG16 | WRITE_RGBA | WRITE_FLIPBOOK,
    WRITE_FOR_BLENDER = WRITE_VDB | WRITE_MESH | WRITE_PARTICLES
};

/* The file that probe_file.h writes, and how it starts. */
#define PROBE_FILE "probes.csv"
#define PROBE_HEADER "frame,time (s)"

/* The usual BakePlan.max_queued_bytes. Beside a step of so many cells, the wait is short. */
enum { MAX_QUEUED_BYTES = 96 << 20 };

typedef struct BakePlan {
    const char *folder;
    unsigned formats;        /* WRITE_ bits */
    int every;               /* frames whose count is a multiple of this are written */
    int frames;              /* the count of the run's last frame */
    bool half_floats;        /* VDB grids hold half floats */
    bool overwrites;         /* an earlier bake's files are deleted, rather than moved aside */
    bool is_renumbered;      /* the frames before the checkpoint had another first_frame */
    size_t max_queued_bytes; /* of one frame's fields or grids; more are written without a queue */
} BakePlan;

enum { FILM_MP4, FILM_GIF, NUM_FILMS };

typedef struct Bake {
    BakePlan plan;
    const Play *play;
    int width, height;              /* of the pictures, in pixels */
    int last_written_frame;         /* the last frame that was queued, or 0 */
    atomic_int last_complete_frame; /* the last whose files the writer has finished, or 0 */
    bool has_checkpointed_frames; /* a checkpoint was saved after a frame of this run was written */
    bool uses_field[NUM_BAKED_FIELDS]; /* by FLUE_FIELD_, at any time in the scene */
    int mesh_count;                    /* in each frame */
    Queue queue;
    Renderer *renderer;
    const VdbModule *vdb; /* NULL unless VDB files or the meshes of liquids are written */
    Film films[NUM_FILMS];
    Flipbook flipbook;
} Bake;

/* Prepares the folder and the writers, so that what can fail does so before the first step. Call
 * bake_finish whether or not this succeeds. */
bool bake_start(Bake *bake, const BakePlan *asked, const Play *play, Problem *problem);

/* Whether anything is drawn or written for this frame. */
bool bake_uses_frame(const Bake *bake, int frame);

/* Queues the current frame for writing, if it is due. */
bool bake_frame(Bake *bake, Problem *problem);

/* Whether a run could resume from a checkpoint at this frame. It cannot once a flipbook has begun,
 * since a checkpoint does not hold the sheets. */
bool bake_can_resume(const Bake *bake, int frame);

/* Frees the bake. If `ok`, first completes the files that cover the whole run. */
bool bake_finish(Bake *bake, bool ok, Problem *problem);

/* Moves aside, or deletes, an earlier bake's files. A resumed run keeps those up to
 * `resumed_frame`, which is 0 for a fresh run. */
bool clear_folder(const BakePlan *plan, const Scene *scene, int resumed_frame, Problem *problem);

/* Moves one file of the folder aside in the same way. */
bool set_file_aside(const char *folder, const char *name, Problem *problem);

/* Whether a file starts with PROBE_HEADER. */
bool is_written_by_probes(const char *path);

/* Recovers any film that the run before the checkpoint left, and opens those of the plan. */
bool start_films(Bake *bake, Problem *problem);

/* Completes the films if `ok`, and returns whether all is still well. After a failure they are left
 * for a resumed run to recover, or deleted if no checkpoint follows any of their frames. */
bool finish_films(Bake *bake, bool ok, Problem *problem);

/* What the VDB file of a play's present frame is made from. */
VdbFields vdb_fields_of(const Play *play, const bool *is_required, bool half_floats);

/* Makes a path such as FOLDER/STEM_0001.EXTENSION. */
bool frame_path(char path[MAX_PATH], const char *folder, const char *stem, int number,
                const char *extension, Problem *problem);

/* Write the files that describe a sequence to ParaView, and to Blender. */
bool write_paraview_index(const Bake *bake, Problem *problem);
bool write_blender_files(const Bake *bake, Problem *problem);

/* Writes the camera of one frame of such a sequence. */
bool write_camera_file(const Bake *bake, const Camera *camera, int number, Problem *problem);

#endif
