#include "tools/cli/run_options.h"

#include "tools/cli/commands.h"
#include "tools/lib/scene_file/numbers.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/support/thread_pool.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FRAMES 1e9                 /* the limit of the key time.frames */
#define DEFAULT_CHECKPOINT_INTERVAL 60 /* s */

const Option run_options[] = {
    {.name = "frames", .argument = "N", .help = "how many, in all; by default the scene's"},
    {.name = "out", .argument = "DIR", .help = "where files go; by default out"},
    {.name = "write",
     .argument = "LIST",
     .help = "png (the default), png16, rgba, exr, npy, vdb, mesh, particles, vti, mp4, gif, "
             "flipbook, or none"},
    {.name = "every", .argument = "K", .help = "write frames K, 2K, and so on"},
    {.name = "half", .help = "store VDB grids as half floats"},
    {.name = "overwrite", .help = "delete an earlier bake's files, rather than set them aside"},
    {.name = "checkpoint",
     .argument = "FILE",
     .help = "save after the last frame, at intervals, and on a signal"},
    {.name = "checkpoint-every", .argument = "SECONDS", .help = "the interval; by default 60"},
    {.name = "resume", .argument = "FILE", .help = "go on from a checkpoint of the same scene"},
    {.name = "max-memory",
     .argument = "SIZE",
     .help = "the most that the simulation may take, such as 1.5G"},
    {.name = "json", .help = "print the results as one JSON object"},
    {.name = "progress", .help = "print a line of JSON for each frame, for a front end"},
    {.name = "profile", .help = "print the time in each stage"},
    {.name = "trace",
     .argument = "FILE",
     .help = "write each thread's work as a trace for Perfetto"},
    LAUNCH_OPTIONS,
    {0},
};

/* Sets a WRITE_ bit for each word of a list such as "png,vdb". */
static bool parse_format_list(const char *text, unsigned *named, Problem *problem) {
    char *list = strdup(text);
    CHECK(list || FAIL(problem, "out of memory"));
    bool ok = true;
    for (char *rest = list; ok && rest;) {
        int format = 0;
        ok = parse_choice(trim(split_at(&rest, ',')), FORMAT_NAMES, &format, problem);
        *named |= 1u << format;
    }
    free(list);
    return ok;
}

/* Adds a list to the WRITE_ bits of any earlier --write. If either of the two is `none`, the later
 * one replaces the earlier. */
static bool parse_formats(const char *text, unsigned *formats, Problem *problem) {
    unsigned named = 0;
    CHECK(parse_format_list(text, &named, problem));
    if ((named & WRITE_NONE) && named != WRITE_NONE) {
        return REJECT(problem, "none goes with no other format");
    }
    if ((*formats | named) & WRITE_NONE) {
        *formats = named;
    } else {
        *formats |= named;
    }
    if ((*formats & WRITE_PNG) && (*formats & WRITE_PNG16)) {
        return REJECT(problem, "png and png16 would write the same files");
    }
    return true;
}

static bool take_option(void *context, const char *name, const char *value, Problem *problem) {
    RunOptions *options = context;
    if (!name) {
        return take_launch_option(&options->launch, NULL, value, problem);
    }
    if (strcmp(name, "frames") == 0) {
        CHECK(parse_integer(value, 0, MAX_FRAMES, &options->plan.frames, problem));
    } else if (strcmp(name, "out") == 0) {
        options->plan.folder = value;
    } else if (strcmp(name, "write") == 0) {
        CHECK(parse_formats(value, &options->plan.formats, problem));
    } else if (strcmp(name, "every") == 0) {
        CHECK(parse_integer(value, 1, MAX_FRAMES, &options->plan.every, problem));
    } else if (strcmp(name, "half") == 0) {
        options->plan.half_floats = true;
    } else if (strcmp(name, "overwrite") == 0) {
        options->plan.overwrites = true;
    } else if (strcmp(name, "checkpoint") == 0) {
        options->checkpoint_path = value;
    } else if (strcmp(name, "checkpoint-every") == 0) {
        CHECK(parse_number(value, 0, 1e9, &options->checkpoint_interval, problem));
    } else if (strcmp(name, "resume") == 0) {
        options->resume_path = value;
    } else if (strcmp(name, "max-memory") == 0) {
        CHECK(parse_bytes(value, &options->launch.host.max_bytes, problem));
    } else if (strcmp(name, "json") == 0) {
        options->prints_json = true;
    } else if (strcmp(name, "progress") == 0) {
        options->prints_progress = true;
    } else if (strcmp(name, "profile") == 0) {
        options->prints_profile = true;
    } else if (strcmp(name, "trace") == 0) {
        options->trace_path = value;
    } else {
        CHECK(take_launch_option(&options->launch, name, value, problem));
    }
    return true;
}

bool read_run_options(RunOptions *options, char **words, Problem *problem) {
    *options = (RunOptions){
        .launch = {.host = program_host()},
        .plan = {.folder = "out", .every = 1, .frames = -1, .max_queued_bytes = MAX_QUEUED_BYTES},
        .checkpoint_interval = DEFAULT_CHECKPOINT_INTERVAL};
    CHECK(parse_options(words, run_options, take_option, options, problem));
    if (!options->plan.formats) {
        options->plan.formats = WRITE_PNG;
    }
    options->plan.formats &= ~(unsigned)WRITE_NONE;
    if (!is_first_rank()) {
        options->prints_progress = false;
        options->trace_path = NULL;
    }
    if (!options->launch.scene) {
        return REJECT(problem, "run needs a scene: a file, or one that `flue scenes` lists");
    }
    return true;
}

int default_frames(const RunOptions *options, const Scene *scene) {
    double needed = 0;
    if (options->plan.formats & WRITE_FLIPBOOK) {
        needed = flipbook_frames(&scene->flipbook, options->plan.every);
    }
    return (int)CLAMP(needed, scene->frames, MAX_FRAMES);
}
