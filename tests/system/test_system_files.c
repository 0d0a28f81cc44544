/* Files, folders and paths behave alike on every system. */
#include "tests/system/expect.h"
#include "tools/lib/support/file.h"
#include "tools/lib/support/words.h"
#include "tools/lib/system/processes.h"

#include <time.h>

/* No single code page of Windows has all of these letters. */
#define HOME "system files \u00e9\u0416\u706b\U0001f525"

/* A stream in text mode would change the line ends, and stop at the 0x1a. */
#define AWKWARD "a\nb\r\nc\x1a\xff"

static Problem problem;

static void put(const char *path, const char *text) {
    EXPECT(write_file(path, text, strlen(text), &problem));
}

static bool holds(const char *path, const char *text) {
    Bytes bytes;
    EXPECT(read_file(path, 1000, &bytes, &problem));
    const bool is_same = bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
    free(bytes.data);
    return is_same;
}

static int times_listed(const char *folder, const char *name, bool is_folder) {
    Listing *listing = listing_open(folder);
    EXPECT(listing);
    int count = 0;
    for (ListedName entry; listing_next(listing, &entry);) {
        count += strcmp(entry.name, name) == 0 && entry.is_folder == is_folder;
    }
    listing_close(listing);
    return count;
}

static void a_file_keeps_its_bytes_and_its_name(void) {
    put(HOME "/\u00fc \u706b.txt", AWKWARD);
    FILE *stream = open_file(HOME "/\u00fc \u706b.txt", FOR_APPENDING);
    EXPECT(stream && fputs("\n", stream) >= 0 && fflush(stream) == 0 && sync_file(stream));
    fclose(stream);
    EXPECT(holds(HOME "/\u00fc \u706b.txt", AWKWARD "\n"));
    FileInfo info;
    EXPECT(path_info(HOME "/\u00fc \u706b.txt", &info) && info.kind == REGULAR_FILE);
    EXPECT(info.size == strlen(AWKWARD "\n"));
    const double age = (double)time(NULL) - info.modified_at;
    EXPECT(age > -3600 && age < 3600);
    EXPECT(times_listed(HOME, "\u00fc \u706b.txt", false) == 1);
    EXPECT(times_listed(".", HOME, true) == 1);
}

static void a_new_file_replaces_the_old_one(void) {
    put(HOME "/twice", "the first");
    put(HOME "/twice", "second");
    EXPECT(holds(HOME "/twice", "second"));
    EXPECT(delete_file(HOME "/twice") && !path_exists(HOME "/twice"));
}

static void failures_name_their_cause(void) {
    EXPECT(!open_file(HOME "/none/none", FOR_READING) && errno == ENOENT);
    EXPECT(!open_file("", FOR_READING) && errno == ENOENT);
    EXPECT(!open_file(HOME, FOR_WRITING) && errno == EISDIR);
    EXPECT(!listing_open(HOME "/none") && errno == ENOENT);
    EXPECT(!create_folder(HOME) && errno == EEXIST);
    EXPECT(!move_file(HOME "/none", HOME "/other") && errno == ENOENT);
    EXPECT(!write_file(NULL_DEVICE, "", 0, &problem) && strstr(problem.text, "a device"));
}

static void two_paths_can_lead_to_one_file(void) {
    put(HOME "/one", "same");
    put(HOME "/other", "same");
    char resolved[MAX_PATH];
    EXPECT(real_path_of(HOME "/../" HOME "/./one", resolved));
    EXPECT(root_length(resolved) > 0 && matches_pattern(resolved, "*/" HOME "/one"));
    EXPECT(!strstr(resolved, "/../") && !strchr(resolved, '\\'));
    EXPECT(is_same_file(resolved, HOME "/one") && !is_same_file(resolved, HOME "/other"));
    EXPECT(!real_path_of(HOME "/none", resolved));
}

static void a_path_may_be_longer_than_260_letters(void) {
    char folder[1024], path[MAX_PATH], resolved[MAX_PATH];
    snprintf(folder, sizeof folder, HOME "/%0150d/%0150d/%0150d", 1, 2, 3);
    EXPECT(make_folder(folder, &problem) && join_path(path, folder, "deep", &problem));
    put(path, "far");
    EXPECT(real_path_of(path, resolved) && holds(resolved, "far"));
    EXPECT(times_listed(folder, "deep", false) == 1);
}

/* It is nearly all a hole. */
static void a_file_may_be_larger_than_4_gigabytes(void) {
    const int64_t far = (int64_t)5 << 30;
    FILE *stream = open_file(HOME "/large", FOR_WRITING);
    EXPECT(stream && fseeko(stream, far, SEEK_SET) == 0 && fputc('!', stream) == '!');
    EXPECT(fclose(stream) == 0);
    stream = open_file(HOME "/large", FOR_READING);
    FileInfo info;
    EXPECT(stream && stream_info(stream, &info) && info.size == (uint64_t)far + 1);
    EXPECT(fseeko(stream, far, SEEK_CUR) == 0 && fgetc(stream) == '!' && ftello(stream) == far + 1);
    fclose(stream);
    EXPECT(delete_file(HOME "/large"));
}

static void only_the_files_of_ended_processes_are_abandoned(void) {
    char own[MAX_PATH];
    snprintf(own, sizeof own, HOME "/frame.%d.part", own_process_id());
    put(own, "");
    put(HOME "/frame.2147483644.part", "");
    delete_abandoned_files(HOME "/frame");
    EXPECT(!path_exists(HOME "/frame.2147483644.part") && delete_file(own));
}

static void paths_split_and_join(void) {
    static const struct {
        const char *path, *folder, *name;
    } cases[] = {
        {"a", ".", "a"},
        {"a/b/c", "a/b", "c"},
        {"/a", "/", "a"},
#ifdef _WIN32
        {"a/b\\c", "a/b", "c"},
        {"C:\\a", "C:\\", "a"},
        {"C:a", "C:", "a"},
        {"\\\\server\\share\\a", "\\\\server\\share\\", "a"},
        {"\\\\?\\C:\\a", "\\\\?\\C:\\", "a"},
        {"\\\\?\\UNC\\server\\share\\a", "\\\\?\\UNC\\server\\share\\", "a"},
#else
        {"C:\\a", ".", "C:\\a"},
#endif
    };
    char path[MAX_PATH];
    for (int k = 0; k < COUNT_OF(cases); k++) {
        folder_of(cases[k].path, path);
        EXPECT_TEXT(path, cases[k].folder);
        EXPECT_TEXT(file_name_of(cases[k].path), cases[k].name);
    }
    EXPECT(join_path(path, "a", "/b", &problem) && strcmp(path, "/b") == 0);
#ifdef _WIN32
    EXPECT(join_path(path, "a", "D:\\b", &problem) && strcmp(path, "D:\\b") == 0);
    EXPECT(join_path(path, "C:", "b", &problem) && strcmp(path, "C:b") == 0);
#endif
}

static void names_match_patterns(void) {
    EXPECT(matches_pattern("film_0012.mp4.77.part", "film_#.mp4.#.part"));
    EXPECT(!matches_pattern("film_.mp4.77.part", "film_#.mp4.#.part"));
    EXPECT(!matches_pattern("film_1x.mp4.77.part", "film_#.mp4.#.part"));
    EXPECT(matches_pattern("v_1.npy.npy", "[uvw]_*.npy") &&
           matches_pattern("u_.npy", "[uvw]_*.npy"));
    EXPECT(!matches_pattern("x_1.npy", "[uvw]_*.npy") &&
           !matches_pattern("u_1.npy~", "[uvw]_*.npy"));
    EXPECT(!matches_pattern("", "[uvw]") && !matches_pattern("film", "film.mp4"));
}

int main(void) {
    EXPECT(make_folder(HOME, &problem));
    a_file_keeps_its_bytes_and_its_name();
    a_new_file_replaces_the_old_one();
    failures_name_their_cause();
    two_paths_can_lead_to_one_file();
    a_path_may_be_longer_than_260_letters();
    a_file_may_be_larger_than_4_gigabytes();
    only_the_files_of_ended_processes_are_abandoned();
    paths_split_and_join();
    names_match_patterns();
    return 0;
}
