/* The limits that a container or a shell puts on this process. hwloc does not read them.
 * Only Linux has the files of /proc and of control groups; elsewhere they read as no limit. */
#include "engine/core/numbers.h"
#include "engine/core/system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __EMSCRIPTEN__
#include <emscripten/heap.h>
#endif

/* The nth number in a file, or 0. */
static double read_number(const char *folder, const char *name, int nth) {
    char path[1200];
    char text[64] = "";
    char *rest = text;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    long long number = 0;
    if (file && fgets(text, sizeof text, file)) {
        for (int k = 0; k <= nth; k++) {
            number = strtoll(rest, &rest, 10);
        }
    }
    if (file) {
        fclose(file);
    }
    return number > 0 ? (double)number : 0;
}

/* In cores, or 0. Version 2 of control groups has one file for it, and version 1 has two. */
static double cpu_limit(const char *folder) {
    const double period = read_number(folder, "cpu.max", 1);
    if (period > 0) {
        return read_number(folder, "cpu.max", 0) / period;
    }
    const double old_period = read_number(folder, "cpu.cfs_period_us", 0);
    return old_period > 0 ? read_number(folder, "cpu.cfs_quota_us", 0) / old_period : 0;
}

/* In bytes, or 0. A group has one of the two files. */
static double memory_limit(const char *folder) {
    return read_number(folder, "memory.max", 0) + read_number(folder, "memory.limit_in_bytes", 0);
}

/* The lesser of two limits, where 0 is none. */
static double tighter(double a, double b) {
    return a > 0 && (b <= 0 || a < b) ? a : b;
}

/* A line of `membership` is ID:CONTROLLERS:PATH, with no controllers in version 2. */
static double group_limit(const char *membership, const char *root, double limit(const char *)) {
    FILE *file = fopen(membership, "re");
    double tightest = 0;
    for (char line[512]; file && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = 0;
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(controllers + 1, ':') : NULL;
        if (!path) {
            continue;
        }
        *path++ = 0;
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            char folder[1100];
            *end = 0;
            snprintf(folder, sizeof folder, "%s/%s%s", root, controllers + 1, path);
            tightest = tighter(tightest, limit(folder));
        }
    }
    if (file) {
        fclose(file);
    }
    return tightest;
}

double control_group_quota(const char *membership, const char *root) {
    return group_limit(membership, root, cpu_limit);
}

double system_cpu_quota(void) {
    return control_group_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

static double physical_bytes(void) {
#ifdef __EMSCRIPTEN__
    return (double)emscripten_get_heap_max();
#else
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
#endif
}

/* A limit less what is `taken` of it, where 0 is none. */
static double left_of(double limit, double taken) {
    return limit > 0 ? MAX(limit - MAX(taken, 0), 1) : 0;
}

/* A limit of the shell's in bytes, or 0. A resource is an enum in glibc and an int elsewhere, and
 * this type converts to both. */
static double shell_limit(uint8_t resource) {
#ifdef __EMSCRIPTEN__ /* whose getrlimit prints a warning */
    (void)resource;
    return 0;
#else
    struct rlimit limit;
    const bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_set ? (double)limit.rlim_cur : 0;
#endif
}

/* Each limit has its own measure of what a process takes, in bytes. */
static uint64_t memory_left(double resident, double mapped, double data) {
    double bytes = physical_bytes();
    bytes = tighter(bytes, group_limit("/proc/self/cgroup", "/sys/fs/cgroup", memory_limit));
    bytes = left_of(bytes, resident);
    bytes = tighter(bytes, left_of(shell_limit(RLIMIT_AS), mapped));
    bytes = tighter(bytes, left_of(shell_limit(RLIMIT_DATA), data));
    return (uint64_t)tighter(bytes, (double)(SIZE_MAX / 4));
}

uint64_t system_memory(void) {
    return memory_left(0, 0, 0);
}

uint64_t system_memory_for(uint64_t own_bytes) {
    enum { MAPPED = 0, RESIDENT = 1, DATA = 5 }; /* places in statm, which counts pages */
    const double page = (double)sysconf(_SC_PAGESIZE);
    const double own = (double)own_bytes;
    return memory_left(page * read_number("/proc/self", "statm", RESIDENT) - own,
                       page * read_number("/proc/self", "statm", MAPPED) - own,
                       page * read_number("/proc/self", "statm", DATA) - own);
}
