#include "tools/lib/system/processes.h"

#include "tools/lib/system/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COMMAND_LINE = 32767 }; /* units with the terminator; a variable has the same limit */
enum { PIPE_BYTES = 1 << 20 };     /* the usual 4 kB would take thousands of turns for a picture */

/* Exit codes from here up are those of crashes. The first is STATUS_DLL_NOT_FOUND. */
#define MISSING_LIBRARY 0xc0000135u
#define FIRST_CRASH_CODE 0x80000000u

/* A child splits its command line itself. By the C runtime's rules, which Microsoft gives in
 * "Parsing C command-line arguments", backslashes are doubled only before a quotation mark. */
static char *append_quoted(char *to, const char *word) {
    *to++ = '"';
    for (size_t backslashes = 0;; word++) {
        if (*word == '"' || !*word) {
            const size_t extra = backslashes + (*word == '"');
            memset(to, '\\', extra);
            to += extra;
        }
        if (!*word) {
            break;
        }
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        *to++ = *word;
    }
    *to++ = '"';
    return to;
}

static bool make_command_line(const char *const *words, wchar_t line[MAX_COMMAND_LINE]) {
    size_t size = 1;
    for (const char *const *word = words; *word; word++) {
        size += 2 * strlen(*word) + strlen(" \"\"");
    }
    char *text = calloc(size, 1);
    if (!text) {
        return false;
    }
    for (char *end = text; *words; words++) {
        end = append_quoted(end, *words);
        *end++ = words[1] ? ' ' : 0;
    }
    const bool ok = widen(text, line, MAX_COMMAND_LINE);
    free(text);
    return ok;
}

/* Installers leave empty entries in the PATH, which SearchPath may take for the current folder, and
 * quotation marks, which cmd.exe ignores. This leaves out both. Returns false if nothing remains.
 */
static bool read_search_path(wchar_t folders[MAX_COMMAND_LINE]) {
    const DWORD length = GetEnvironmentVariableW(L"PATH", folders, MAX_COMMAND_LINE);
    size_t kept = 0;
    for (size_t k = 0; length < MAX_COMMAND_LINE && k < length; k++) {
        const bool ends_empty_entry = folders[k] == ';' && (kept == 0 || folders[kept - 1] == ';');
        if (folders[k] != '"' && !ends_empty_entry) {
            folders[kept++] = folders[k];
        }
    }
    kept -= kept > 0 && folders[kept - 1] == ';';
    folders[kept] = 0;
    return kept > 0;
}

/* CreateProcess itself would look in the current folder, where a downloaded scene may have brought
 * any file. And only an .exe is sought, since a batch file would run in a shell. */
static bool find_program(const char *name, WidePath *program) {
    if (strpbrk(name, "/\\")) {
        return widen_path(name, program);
    }
    WidePath file;
    wchar_t folders[MAX_COMMAND_LINE];
    if (!widen(name, file.text, PATH_BYTES)) {
        return false;
    }
    const DWORD length = read_search_path(folders) ? SearchPathW(folders, file.text, L".exe",
                                                                 PATH_BYTES, program->text, NULL)
                                                   : 0;
    errno = ENOENT;
    return length > 0 && length < PATH_BYTES;
}

/* Returns a copy that a child can inherit, or NULL. */
static HANDLE copy_for_child(HANDLE handle) {
    HANDLE self = GetCurrentProcess(), copy = NULL;
    const bool is_open = handle && handle != INVALID_HANDLE_VALUE;
    return is_open && DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS)
               ? copy
               : NULL;
}

static HANDLE errors_for_child(const ProcessDef *def) {
    if (!def->is_quiet) {
        return copy_for_child(GetStdHandle(STD_ERROR_HANDLE));
    }
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    HANDLE sink = CreateFileW(L"NUL", GENERIC_WRITE, SHARE_ALL, &inherited, OPEN_EXISTING, 0, NULL);
    return sink == INVALID_HANDLE_VALUE ? NULL : sink;
}

/* Every copy is inheritable for a moment. A child that another thread started then would keep a
 * pipe open, so starts take turns. */
static SRWLOCK starting = SRWLOCK_INIT;

int process_start(const ProcessDef *def, Process *process) {
    WidePath program;
    wchar_t line[MAX_COMMAND_LINE];
    if (!find_program(def->words[0], &program) || !make_command_line(def->words, line)) {
        return errno;
    }
    AcquireSRWLockExclusive(&starting);
    STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    startup.hStdInput =
        copy_for_child(def->input ? handle_of_stream(def->input) : GetStdHandle(STD_INPUT_HANDLE));
    startup.hStdError = errors_for_child(def);
    startup.hStdOutput =
        copy_for_child(def->output ? handle_of_stream(def->output) : startup.hStdError);
    HANDLE held = def->held_file ? copy_for_child(handle_of_stream(def->held_file)) : NULL;
    PROCESS_INFORMATION child = {0};
    const bool ok = CreateProcessW(program.text, line, NULL, NULL, TRUE, CREATE_NEW_PROCESS_GROUP,
                                   NULL, NULL, &startup, &child) ||
                    fail_with_last_error();
    const HANDLE spent[] = {startup.hStdInput, startup.hStdOutput, startup.hStdError, held,
                            child.hThread};
    for (size_t k = 0; k < ARRAYSIZE(spent); k++) {
        if (spent[k]) {
            CloseHandle(spent[k]);
        }
    }
    ReleaseSRWLockExclusive(&starting);
    process->handle = (intptr_t)child.hProcess;
    return ok ? 0 : errno;
}

int process_wait(Process process) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it was a handle
    HANDLE child = (HANDLE)process.handle;
    DWORD code = FIRST_CRASH_CODE;
    WaitForSingleObject(child, INFINITE);
    GetExitCodeProcess(child, &code);
    CloseHandle(child);
    if (code == MISSING_LIBRARY) {
        return PROCESS_CANNOT_LOAD;
    }
    return code < FIRST_CRASH_CODE ? (int)code : PROCESS_KILLED;
}

bool open_pipe(FILE **read_end, FILE **write_end) {
    HANDLE reader = NULL, writer = NULL;
    if (!CreatePipe(&reader, &writer, NULL, PIPE_BYTES)) {
        return fail_with_last_error();
    }
    *read_end = stream_of_handle(reader, _O_RDONLY, "rb");
    if (!*read_end) {
        CloseHandle(writer);
        return false;
    }
    *write_end = stream_of_handle(writer, _O_WRONLY, "wb");
    if (!*write_end) {
        fclose(*read_end);
    }
    return *write_end != NULL;
}

int own_process_id(void) {
    return (int)GetCurrentProcessId();
}

bool has_process_ended(int id) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, (DWORD)id);
    if (!process) {
        return GetLastError() == ERROR_INVALID_PARAMETER;
    }
    const bool has_ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
    CloseHandle(process);
    return has_ended;
}
