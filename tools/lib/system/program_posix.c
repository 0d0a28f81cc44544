#include "tools/lib/system/program.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

void start_program(int *argc, char ***argv) {
    (void)argc;
    (void)argv;
    signal(SIGXFSZ, SIG_IGN);
}

void ignore_broken_pipes(void) {
    signal(SIGPIPE, SIG_IGN);
}

static atomic_bool is_stop_asked, has_continued;

static void on_signal(int signal_number) {
    atomic_store(signal_number == SIGCONT ? &has_continued : &is_stop_asked, true);
}

void catch_stop_signals(bool is_rank) {
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (is_rank) {
        sigaction(SIGUSR1, &action, NULL);
        sigaction(SIGCONT, &action, NULL);
    }
}

bool is_stop_signalled(void) {
    return atomic_load(&is_stop_asked);
}

bool take_continue_signal(void) {
    return atomic_exchange(&has_continued, false);
}

bool has_terminal(void) {
    return isatty(STDERR_FILENO);
}

void set_default_variable(const char *name, const char *value) {
    setenv(name, value, 0);
}

/* A resource is an enum in glibc and an int elsewhere. This type converts to both. */
static void set_limit(uint8_t resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
        setrlimit(resource, &limit);
    }
}

void limit_own_resources(uint64_t seconds, uint64_t bytes) {
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_CPU, seconds);
    if (bytes > 0) {
        set_limit(RLIMIT_DATA, bytes);
    }
}

bool find_own_program(char path[PATH_BYTES]) {
#ifdef __APPLE__
    char started_as[PATH_BYTES];
    uint32_t size = sizeof started_as;
    return _NSGetExecutablePath(started_as, &size) == 0 && real_path_of(started_as, path);
#else
    const ssize_t length = readlink("/proc/self/exe", path, PATH_BYTES - 1);
    path[length > 0 ? length : 0] = 0;
    return length > 0;
#endif
}

void *load_symbol(const char *module_path, const char *name, const char **reason) {
#ifdef __EMSCRIPTEN__ /* whose dlopen aborts */
    (void)module_path;
    (void)name;
    *reason = "this build cannot load modules";
    return NULL;
#else
    void *module = dlopen(module_path, RTLD_NOW);
    void *symbol = module ? dlsym(module, name) : NULL;
    if (!symbol) {
        *reason = dlerror();
    }
    return symbol;
#endif
}
