#include "tools/lib/formats/numbered_files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 10 }; /* of a number, which must also fit in an int */

/* What a folder holds of a pattern. */
typedef struct Census {
    int count;
    int lowest, highest;
    char near_miss[NAME_BYTES]; /* a name that differs only in its padding, or empty */
} Census;

bool is_numbered_pattern(const char *path) {
    return strchr(file_name_of(path), '#') && !path_exists(path);
}

static void path_of_number(const NumberedFiles *files, int number, char path[MAX_PATH]) {
    snprintf(path, MAX_PATH, "%.*s%0*d%s", files->digits_start, files->pattern, files->digit_count,
             number, files->pattern + files->digits_start + files->digit_count);
}

void numbered_file_path(const NumberedFiles *files, int index, char path[MAX_PATH]) {
    path_of_number(files, files->lowest + index, path);
}

static void count_name(const NumberedFiles *files, const char *name, Census *census) {
    const char *prefix = file_name_of(files->pattern);
    const size_t prefix_length = (size_t)(files->pattern + files->digits_start - prefix);
    const char *suffix = files->pattern + files->digits_start + files->digit_count;
    const size_t length = strlen(name);
    if (length <= prefix_length + strlen(suffix) || strncmp(name, prefix, prefix_length) != 0 ||
        strcmp(name + length - strlen(suffix), suffix) != 0) {
        return;
    }
    const char *digits = name + prefix_length;
    const int digit_count = (int)(length - prefix_length - strlen(suffix));
    if ((int)strspn(digits, "0123456789") < digit_count) {
        return;
    }
    long long number = 0;
    for (int k = 0; k < digit_count && number < INT_MAX; k++) {
        number = 10 * number + (digits[k] - '0');
    }
    if (number >= INT_MAX) {
        return;
    }
    if (digit_count < files->digit_count || (digit_count > files->digit_count && *digits == '0')) {
        snprintf(census->near_miss, NAME_BYTES, "%.*s", NAME_BYTES - 1, name);
        return;
    }
    census->count++;
    census->lowest = MIN(census->lowest, (int)number);
    census->highest = MAX(census->highest, (int)number);
}

static bool take_census(const NumberedFiles *files, Census *census, Problem *problem) {
    char folder[MAX_PATH];
    folder_of(files->pattern, folder);
    Listing *listing = listing_open(folder);
    if (!listing) {
        return REJECT(problem, "%s: %s", files->pattern, strerror(errno));
    }
    *census = (Census){.lowest = INT_MAX};
    for (ListedName entry; listing_next(listing, &entry);) {
        count_name(files, entry.name, census);
    }
    listing_close(listing);
    return true;
}

static bool reject_gap(const NumberedFiles *files, const Census *census, Problem *problem) {
    char path[MAX_PATH];
    int number = census->lowest;
    do {
        path_of_number(files, ++number, path);
    } while (number < census->highest && path_exists(path));
    return REJECT(problem, "%s is missing: the sequence runs from %d to %d, and lacks %d of those",
                  path, census->lowest, census->highest,
                  census->highest - census->lowest + 1 - census->count);
}

bool find_numbered_files(const char *pattern, NumberedFiles *files, Problem *problem) {
    if (strlen(pattern) + MAX_DIGITS >= MAX_PATH) {
        return REJECT(problem, "%.100s...: the path is too long", pattern);
    }
    *files = (NumberedFiles){.digits_start = (int)(strrchr(pattern, '#') + 1 - pattern)};
    snprintf(files->pattern, sizeof files->pattern, "%s", pattern);
    while (files->digits_start > 0 && pattern[files->digits_start - 1] == '#') {
        files->digits_start--;
        files->digit_count++;
    }
    Census census;
    CHECK(take_census(files, &census, problem));
    if (census.count == 0 && *census.near_miss) {
        return REJECT(problem, "%s: no file matches; for %s, give one # for each digit", pattern,
                      census.near_miss);
    }
    if (census.count == 0) {
        return REJECT(problem, "%s: no file has this name, or digits in place of its #", pattern);
    }
    files->lowest = census.lowest;
    files->count = census.count;
    return census.count == census.highest - census.lowest + 1 ||
           reject_gap(files, &census, problem);
}
