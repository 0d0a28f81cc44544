#include "tools/lib/system/program.h"

#include "tools/lib/system/win32.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <wchar.h>

enum { BYTES_PER_UNIT = 3 };          /* the most UTF-8 that one unit of UTF-16 can take */
enum { TICKS_PER_SECOND = 10000000 }; /* of a job's limit on time */

/* Those that main is given are in the code page, which loses letters. These last until the exit. */
static char **utf8_arguments(int *count) {
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
    char **words = wide ? calloc((size_t)*count + 1, sizeof *words) : NULL;
    bool ok = words != NULL;
    for (int k = 0; ok && k < *count; k++) {
        const size_t size = BYTES_PER_UNIT * wcslen(wide[k]) + 1;
        words[k] = malloc(size);
        ok = words[k] && narrow(wide[k], words[k], (int)size);
    }
    if (!ok) {
        fputs("out of memory for the command line\n", stderr);
        exit(EXIT_FAILURE);
    }
    LocalFree(wide);
    return words;
}

/* The console outlives the program, so it is left as it was found. */
static UINT former_code_page;
static DWORD former_mode;

static void restore_console(void) {
    fflush(stdout);
    SetConsoleOutputCP(former_code_page);
    SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), former_mode);
}

static BOOL WINAPI restore_before_ending(DWORD event) {
    (void)event;
    SetConsoleOutputCP(former_code_page);
    return FALSE;
}

static void prepare_console(void) {
    former_code_page = GetConsoleOutputCP();
    if (former_code_page == 0) { /* there is none */
        return;
    }
    SetConsoleOutputCP(CP_UTF8);
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    if (GetConsoleMode(console, &former_mode)) {
        SetConsoleMode(console, former_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    atexit(restore_console);
    SetConsoleCtrlHandler(restore_before_ending, TRUE);
}

void start_program(int *argc, char ***argv) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setvbuf(stderr, NULL, _IONBF, 0); /* Windows buffers it if it is a pipe */
    prepare_console();
    *argv = utf8_arguments(argc);
}

/* Such a write only ever fails. */
void ignore_broken_pipes(void) {
}

static atomic_bool is_stop_asked;

/* This runs on a thread of its own. When the console closes, the process is ended as soon as this
 * returns, and otherwise after five seconds. */
static BOOL WINAPI on_console_event(DWORD event) {
    atomic_store(&is_stop_asked, true);
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) {
        Sleep(INFINITE);
    }
    return TRUE;
}

void catch_stop_signals(bool is_rank) {
    (void)is_rank;
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

bool is_stop_signalled(void) {
    return atomic_load(&is_stop_asked);
}

bool take_continue_signal(void) {
    return false;
}

/* _isatty is also true of NUL. */
bool has_terminal(void) {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
}

void set_default_variable(const char *name, const char *value) {
    if (!getenv(name)) {
        _putenv_s(name, value);
    }
}

void limit_own_resources(uint64_t seconds, uint64_t bytes) {
    static HANDLE job;
    if (!job) {
        job = CreateJobObjectW(NULL, NULL);
        AssignProcessToJobObject(job, GetCurrentProcess());
    }
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.ProcessMemoryLimit = bytes};
    limits.BasicLimitInformation.PerProcessUserTimeLimit.QuadPart =
        (LONGLONG)seconds * TICKS_PER_SECOND;
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_TIME |
                                              JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                                              (bytes > 0 ? JOB_OBJECT_LIMIT_PROCESS_MEMORY : 0u);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

bool find_own_program(char path[PATH_BYTES]) {
    WidePath wide;
    char started_as[PATH_BYTES];
    const DWORD length = GetModuleFileNameW(NULL, wide.text, PATH_BYTES);
    return length > 0 && length < PATH_BYTES && narrow(wide.text, started_as, PATH_BYTES) &&
           real_path_of(started_as, path);
}

/* The libraries that a module needs are sought beside it, beside the program, and in the system. */
void *load_symbol(const char *module_path, const char *name, const char **reason) {
    static char message[PATH_BYTES + 64];
    const DWORD places = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    WidePath wide;
    HMODULE module =
        widen_path(module_path, &wide) ? LoadLibraryExW(wide.text, NULL, places) : NULL;
    const FARPROC symbol = module ? GetProcAddress(module, name) : NULL;
    if (!symbol) {
        const DWORD error = GetLastError();
        snprintf(message, sizeof message, "cannot load %s: Windows error %lu", module_path, error);
        *reason = message;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): C has no cast from a function to data
    return (void *)(uintptr_t)symbol;
}
