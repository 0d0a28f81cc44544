/* Everything that a run writes to its folder. */
#ifndef TOOLS_LIB_BAKE_BAKE_H
#define TOOLS_LIB_BAKE_BAKE_H

#include "tools/lib/bake/flipbook.h"
#include "tools/lib/bake/queue.h"
#include "tools/lib/formats/film.h"
#include "tools/lib/formats/vdb.h"

#define FORMAT_NAMES "png|png16|npy|vdb|vti|mp4|gif|flipbook|none"
enum {
    WRITE_PNG = 1 << 0,
    WRITE_PNG16 = 1 << 1,
    WRITE_NPY = 1 << 2,
    WRITE_VDB = 1 << 3,
    WRITE_VTI = 1 << 4,
    WRITE_MP4 = 1 << 5,
    WRITE_GIF = 1 << 6,
    WRITE_FLIPBOOK = 1 << 7,
    WRITE_NONE = 1 << 8
};

typedef struct BakePlan {
    const char *folder;
    unsigned formats;
    int every, frames;
    bool as_halves, overwrites;
} BakePlan;

typedef struct Bake {
    BakePlan plan;
    const Play *play;
    int width, height;
    int written; /* the last frame */
    Queue queue;
    Renderer *renderer;
    const VdbModule *vdb;
    Film films[2];
    Flipbook flipbook;
} Bake;

/* Finds what would fail before the first step. Call bake_finish whether or not it succeeds. */
bool bake_start(Bake *bake, const BakePlan *plan, const Play *play, Problem *problem);

/* Writes the frame that the play is at, if it is due. */
bool bake_frame(Bake *bake, Problem *problem);

/* False while a flipbook is part drawn, since a checkpoint does not hold its sheets. */
bool bake_can_resume(const Bake *bake, int frame);

/* Completes the files that cover the whole run, if `ok`, and frees the bake. */
bool bake_finish(Bake *bake, bool ok, Problem *problem);

/* Sets aside, or deletes, an earlier bake's files but for the frames that this one resumes from. */
bool clear_folder(const BakePlan *plan, const Scene *scene, int resumed, Problem *problem);

/* FOLDER/STEM_0001.EXTENSION */
bool frame_path(char path[MAX_PATH], const char *folder, const char *stem, int number,
                const char *extension, Problem *problem);

/* The files that tell ParaView and Blender about a sequence. */
bool write_paraview_index(const Bake *bake, Problem *problem);
bool write_blender_files(const Bake *bake, Problem *problem);

#endif
