/* Keeps one bake's files from mixing with another's. Files with other names are left alone. */
#include "tools/lib/bake/bake.h"

#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/support/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* What frame_of_file returns for a file that no bake writes, and for one about a whole run. */
enum { NOT_BAKED = -1, WHOLE_RUN = 0 };

/* frame_path pads a number to 4 digits. Up to 9 fit in an int. */
enum { MIN_DIGITS = 4, MAX_DIGITS = 9 };

static const char *const numbered_patterns[] = {"frame_*.png",
                                                "density_*.npy",
                                                "temperature_*.npy",
                                                "fuel_*.npy",
                                                "[uvw]_*.npy",
                                                "fields_*.vti",
                                                "smoke_*.vdb",
                                                "film_*.mp4",
                                                "film_*.gif",
                                                "liquid_*.npy",
                                                "pressure_*.npy",
                                                "surface_*.npy",
                                                "surface[01234567]_*.npy",
                                                "height_*.npy",
                                                "bed_*.npy",
                                                "mesh_*.ply",
                                                "mesh[01234567]_*.ply",
                                                "rgba_*.png",
                                                "linear_*.exr",
                                                "particles_*.ply",
                                                "camera_*.json",
                                                "flame_*.npy",
                                                "oxygen_*.npy"};

static const char *const whole_run_patterns[] = {"film.mp4",
                                                 "film.gif",
                                                 "fields.pvd",
                                                 PROBE_FILE,
                                                 "smoke.json",
                                                 "mesh.json",
                                                 "particles.json",
                                                 "open_in_blender.py",
                                                 "flipbook.png",
                                                 "flipbook.json",
                                                 "flipbook_emission.png",
                                                 "flipbook_motion.png",
                                                 "flipbook_light_[12].png"};

static bool matches_any(const char *name, const char *const *patterns, int count) {
    for (int k = 0; k < count; k++) {
        if (matches_pattern(name, patterns[k])) {
            return true;
        }
    }
    return false;
}

/* Returns the frame that a file of this name holds, or NOT_BAKED or WHOLE_RUN. A number before the
 * first frame's belongs to no frame, so it counts as WHOLE_RUN. */
static long long frame_of_file(const char *name, int first_number, int every) {
    if (matches_any(name, whole_run_patterns, COUNT_OF(whole_run_patterns))) {
        return WHOLE_RUN;
    }
    if (!matches_any(name, numbered_patterns, COUNT_OF(numbered_patterns))) {
        return NOT_BAKED;
    }
    const char *digits = strchr(name, '_') + 1;
    const size_t digit_count = strspn(digits, "0123456789");
    const bool extension_follows = digits + digit_count == strrchr(name, '.');
    if (digit_count < MIN_DIGITS || digit_count > MAX_DIGITS || !extension_follows) {
        return NOT_BAKED;
    }
    const long long count = MAX(strtoll(digits, NULL, 10) - first_number + 1, WHOLE_RUN);
    const bool is_consecutive =
        has_extension(name, "vdb") || has_extension(name, "ply") || has_extension(name, "json");
    return is_consecutive ? count * every : count;
}

static bool is_baked(const char *name) {
    return frame_of_file(name, 1, 1) != NOT_BAKED;
}

bool is_written_by_probes(const char *path) {
    char start[sizeof PROBE_HEADER] = "";
    FILE *stream = open_file(path, FOR_READING);
    if (!stream) {
        return false;
    }
    const bool has_start = fgets(start, sizeof start, stream);
    fclose(stream);
    return has_start && strcmp(start, PROBE_HEADER) == 0;
}

/* Users may well have a table of their own by the name of the probes' file. */
static bool is_users_table(const char *folder, const char *name) {
    char path[MAX_PATH];
    Problem ignored;
    return strcmp(name, PROBE_FILE) == 0 &&
           !(join_path(path, folder, name, &ignored) && is_written_by_probes(path));
}

/* Creates the first of earlier-1, earlier-2 and so on that does not exist. */
static bool make_backup_folder(const char *folder, char backup[MAX_PATH], Problem *problem) {
    for (int number = 1;; number++) {
        char name[32];
        snprintf(name, sizeof name, "earlier-%d", number);
        CHECK(join_path(backup, folder, name, problem));
        if (create_folder(backup) || errno != EEXIST) {
            return path_exists(backup) || FAIL(problem, "cannot create %s", backup);
        }
    }
}

/* Deletes a file, or moves it to the backup folder. `backup` is "" until that has been made. */
static bool clear_file(const BakePlan *plan, const char *name, char backup[MAX_PATH],
                       Problem *problem) {
    char from[MAX_PATH], to[MAX_PATH];
    CHECK(join_path(from, plan->folder, name, problem));
    if (!plan->overwrites && !*backup) {
        CHECK(make_backup_folder(plan->folder, backup, problem));
    }
    CHECK(join_path(to, backup, name, problem));
    const bool ok = plan->overwrites ? delete_file(from) : move_file(from, to);
    return ok || FAIL(problem, "cannot clear %s away: %s", from, strerror(errno));
}

bool set_file_aside(const char *folder, const char *name, Problem *problem) {
    char backup[MAX_PATH] = "";
    CHECK(clear_file(&(BakePlan){.folder = folder}, name, backup, problem));
    fprintf(stderr, "Moved the earlier %s to %s.\n", name, backup);
    return true;
}

/* A fresh run clears every baked file, and a resumed run only the frames that it will redo. */
static bool must_clear(long long frame, int resumed_frame) {
    return frame != NOT_BAKED && (resumed_frame == 0 || frame > resumed_frame);
}

typedef struct Clearing {
    const BakePlan *plan;
    int first_frame, resumed_frame;
} Clearing;

static bool check_input_survives(void *context, const char *input, Problem *problem) {
    const Clearing *clearing = context;
    const BakePlan *plan = clearing->plan;
    const char *name = file_name_of(input);
    char path[MAX_PATH];
    CHECK(join_path(path, plan->folder, name, problem));
    if (must_clear(frame_of_file(name, clearing->first_frame, plan->every),
                   clearing->resumed_frame) &&
        is_same_file(path, input)) {
        return REJECT(problem,
                      "the scene reads %s, which this bake would clear away; "
                      "copy it elsewhere, or choose another --out",
                      input);
    }
    return true;
}

/* Refuses to go on if the scene reads a file that would be cleared. */
static bool check_inputs_survive(const BakePlan *plan, const Scene *scene, int resumed_frame,
                                 Problem *problem) {
    Clearing clearing = {
        .plan = plan, .first_frame = scene->first_frame, .resumed_frame = resumed_frame};
    return visit_inputs(scene, check_input_survives, &clearing, problem);
}

/* Deletes the file if it is a temporary one that a killed bake left half written. */
static void delete_if_abandoned(const char *folder, const char *name) {
    char final_name[NAME_BYTES];
    snprintf(final_name, sizeof final_name, "%s", name);
    if (strip_abandoned_suffix(final_name) && is_baked(final_name)) {
        delete_in_folder(folder, name);
    }
}

/* Whether it is the film of a killed bake, which plays up to where that stopped. */
static bool is_abandoned_film(const char *name) {
    char final_name[NAME_BYTES];
    snprintf(final_name, sizeof final_name, "%s", name);
    return strip_abandoned_suffix(final_name) && matches_pattern(final_name, "film*") &&
           is_baked(final_name);
}

bool clear_folder(const BakePlan *plan, const Scene *scene, int resumed_frame, Problem *problem) {
    CHECK(check_inputs_survive(plan, scene, resumed_frame, problem));
    Listing *folder = listing_open(plan->folder);
    CHECK(folder || FAIL(problem, "cannot read %s: %s", plan->folder, strerror(errno)));
    char backup[MAX_PATH] = "";
    int cleared = 0, kept = 0;
    bool ok = true;
    for (ListedName entry; ok && listing_next(folder, &entry);) {
        const long long frame = entry.is_folder || is_users_table(plan->folder, entry.name)
                                    ? NOT_BAKED
                                    : frame_of_file(entry.name, scene->first_frame, plan->every);
        if (must_clear(frame, resumed_frame) ||
            (resumed_frame == 0 && is_abandoned_film(entry.name))) {
            ok = clear_file(plan, entry.name, backup, problem);
            cleared++;
        } else {
            kept += frame > 0;
            delete_if_abandoned(plan->folder, entry.name);
        }
    }
    listing_close(folder);
    if (ok && cleared > 0 && !plan->overwrites) {
        fprintf(stderr,
                "Moved %d file%s of an earlier bake to %s; --overwrite would delete instead.\n",
                cleared, plural(cleared), backup);
    }
    if (ok && kept > 0) {
        fprintf(stderr, "Keeping %d file%s in %s as this bake's frames up to %d.\n", kept,
                plural(kept), plan->folder, frame_number(scene, resumed_frame));
    }
    return ok;
}
