/* Keeps one bake's files from mixing with another's. Files with other names are left alone. */
#include "tools/lib/bake/bake.h"

#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/support/words.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOT_OURS = -1, WHOLE_RUN = 0 };

/* The frame that a file holds, or one of the two above. */
static long frame_of(const char *name, int every) {
    static const char *const numbered[] = {"frame_*.png", "density_*.npy", "temperature_*.npy",
                                           "fuel_*.npy",  "[uvw]_*.npy",   "fields_*.vti",
                                           "smoke_*.vdb", "film_*.mp4",    "film_*.gif"};
    static const char *const whole[] = {"film.mp4",
                                        "film.gif",
                                        "fields.pvd",
                                        "smoke.json",
                                        "open_in_blender.py",
                                        "flipbook.png",
                                        "flipbook.json",
                                        "flipbook_emission.png",
                                        "flipbook_motion.png",
                                        "flipbook_light_[12].png"};
    for (int k = 0; k < COUNT_OF(numbered); k++) {
        if (fnmatch(numbered[k], name, 0) == 0) {
            const char *number = strchr(name, '_') + 1;
            const size_t digits = strspn(number, "0123456789");
            const bool is_ours = digits >= 4 && digits < 10 && strlen(number + digits) == 4;
            return is_ours ? strtol(number, NULL, 10) * (has_extension(name, "vdb") ? every : 1)
                           : NOT_OURS;
        }
    }
    for (int k = 0; k < COUNT_OF(whole); k++) {
        if (fnmatch(whole[k], name, 0) == 0) {
            return WHOLE_RUN;
        }
    }
    return NOT_OURS;
}

static bool make_attic(const char *folder, char attic[MAX_PATH], Problem *problem) {
    for (int number = 1;; number++) {
        char name[32];
        snprintf(name, sizeof name, "earlier-%d", number);
        CHECK(join_path(attic, folder, name, problem));
        if (mkdir(attic, 0777) == 0 || errno != EEXIST) {
            return access(attic, F_OK) == 0 || FAIL(problem, "cannot create %s", attic);
        }
    }
}

static bool put_away(const BakePlan *plan, const char *name, char attic[MAX_PATH],
                     Problem *problem) {
    char from[MAX_PATH], to[MAX_PATH];
    CHECK(join_path(from, plan->folder, name, problem));
    CHECK(plan->overwrites || *attic || make_attic(plan->folder, attic, problem));
    CHECK(join_path(to, attic, name, problem));
    return (plan->overwrites ? unlink(from) : rename(from, to)) == 0 ||
           FAIL(problem, "cannot clear %s away: %s", from, strerror(errno));
}

static bool is_in_the_way(long frame, int resumed) {
    return frame != NOT_OURS && (resumed == 0 || frame > resumed);
}

static bool check_inputs(const BakePlan *plan, const Scene *scene, int resumed, Problem *problem) {
    char input[MAX_PATH], path[MAX_PATH];
    for (size_t cursor = 0; next_input(scene, &cursor, input);) {
        const char *slash = strrchr(input, '/'), *name = slash ? slash + 1 : input;
        CHECK(join_path(path, plan->folder, name, problem));
        if (is_in_the_way(frame_of(name, plan->every), resumed) && is_same_file(path, input)) {
            return REJECT(problem,
                          "the scene reads %s, which this bake would clear away; "
                          "copy it elsewhere, or choose another --out",
                          input);
        }
    }
    return true;
}

/* Deletes what a killed bake had half written. */
static void sweep(DIR *folder, const char *name) {
    char own[256];
    snprintf(own, sizeof own, "%s", name);
    if (is_abandoned(own) && frame_of(own, 1) != NOT_OURS) {
        unlinkat(dirfd(folder), name, 0);
    }
}

bool clear_folder(const BakePlan *plan, const Scene *scene, int resumed, Problem *problem) {
    CHECK(check_inputs(plan, scene, resumed, problem));
    DIR *folder = opendir(plan->folder);
    CHECK(folder || FAIL(problem, "cannot read %s: %s", plan->folder, strerror(errno)));
    char attic[MAX_PATH] = "";
    int cleared = 0, kept = 0;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        const long frame =
            entry->d_type == DT_DIR ? NOT_OURS : frame_of(entry->d_name, plan->every);
        if (is_in_the_way(frame, resumed)) {
            ok = put_away(plan, entry->d_name, attic, problem);
            cleared++;
        } else {
            kept += frame > 0;
            sweep(folder, entry->d_name);
        }
    }
    closedir(folder);
    if (ok && cleared > 0 && !plan->overwrites) {
        fprintf(stderr,
                "Moved %d file%s of an earlier bake to %s; --overwrite would delete instead.\n",
                cleared, plural(cleared), attic);
    }
    if (ok && kept > 0) {
        fprintf(stderr, "Keeping %d file%s in %s as this bake's frames up to %d.\n", kept,
                plural(kept), plan->folder, resumed);
    }
    return ok;
}
