/* Children, pipes and locks behave alike on every system. The child is this program again. */
#include "tests/system/expect.h"
#include "tools/lib/system/locks.h"
#include "tools/lib/system/processes.h"
#include "tools/lib/system/program.h"

#define LOCK_PATH "system \u00e9\u706b.lock"
#define HELD_PATH "system \u00e9\u706b.held"

enum { LOCK_WAS_TAKEN = 3 }; /* an exit status */

static char self[PATH_BYTES];

/* `echo` prints each word with a null after it, `copy` passes its input on, and `lock` ends without
 * releasing the lock. */
static int act_as_child(char **words) {
    if (strcmp(*words, "lock") == 0) {
        FileLock lock = {0};
        return file_lock_take(&lock, LOCK_PATH) ? lock.error : LOCK_WAS_TAKEN;
    }
    if (strcmp(*words, "echo") == 0) {
        while (*++words) {
            fwrite(*words, 1, strlen(*words) + 1, stdout);
        }
        return 0;
    }
    for (int byte; (byte = getchar()) != EOF;) {
        putchar(byte);
    }
    return 0;
}

static Process start(ProcessDef def) {
    Process child;
    EXPECT(process_start(&def, &child) == 0);
    return child;
}

static void a_child_gets_its_words_exactly(void) {
    const char *const words[] = {self,
                                 "echo",
                                 "",
                                 "two words",
                                 "\"",
                                 "a\"b\"\"c",
                                 "end\\",
                                 "end \\\\",
                                 "\\\"",
                                 "a\\\\b",
                                 "%PATH% $HOME & | ^ ;",
                                 "*",
                                 "\t\n",
                                 "\u00e9\u0416\U0001f525",
                                 NULL};
    FILE *from_child = NULL, *output = NULL;
    EXPECT(open_pipe(&from_child, &output));
    const Process child = start((ProcessDef){.words = words, .output = output});
    fclose(output);
    for (int k = 2; words[k]; k++) {
        char word[64];
        const size_t size = strlen(words[k]) + 1;
        EXPECT(fread(word, 1, size, from_child) == size && memcmp(word, words[k], size) == 0);
    }
    EXPECT(fgetc(from_child) == EOF && process_wait(child) == 0);
    fclose(from_child);
}

/* The child would never see its input end if it had inherited the other end too. */
static void pipes_carry_every_byte(void) {
    FILE *input = NULL, *to_child = NULL, *from_child = NULL, *output = NULL;
    EXPECT(open_pipe(&input, &to_child) && open_pipe(&from_child, &output));
    const Process child = start((ProcessDef){
        .words = (const char *[]){self, "copy", NULL}, .input = input, .output = output});
    fclose(input);
    fclose(output);
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        fputc(byte, to_child);
    }
    fclose(to_child);
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        EXPECT(fgetc(from_child) == byte);
    }
    EXPECT(fgetc(from_child) == EOF && process_wait(child) == 0);
    fclose(from_child);
}

static void a_pipe_that_nobody_reads_refuses_writes(void) {
    FILE *read_end = NULL, *write_end = NULL;
    EXPECT(open_pipe(&read_end, &write_end));
    FileInfo info;
    EXPECT(stream_info(read_end, &info) && info.kind == PIPE);
    fclose(read_end);
    ignore_broken_pipes();
    fputc('a', write_end);
    EXPECT(fflush(write_end) != 0);
    fclose(write_end);
}

static void a_missing_program_is_reported(void) {
    Process child;
    const ProcessDef def = {.words = (const char *[]){"flue-has-no-such-program", NULL}};
    EXPECT(process_start(&def, &child) == ENOENT);
}

#ifdef _WIN32
/* This program lies in the current folder. */
static void a_program_is_sought_only_in_the_folders_that_the_path_names(void) {
    const ProcessDef def = {.words = (const char *[]){"test_system_processes", "echo", NULL}};
    EXPECT(path_exists("test_system_processes.exe"));
    const char *const with_empty_entries[] = {";", ";C:/absent", "C:/absent;;C:/gone", "C:/gone;"};
    for (size_t k = 0; k < sizeof with_empty_entries / sizeof *with_empty_entries; k++) {
        Process child;
        _putenv_s("PATH", with_empty_entries[k]);
        EXPECT(process_start(&def, &child) == ENOENT);
    }
    char quoted[PATH_BYTES + 16];
    snprintf(quoted, sizeof quoted, "C:/absent;\"%.*s\"", (int)(strrchr(self, '/') - self), self);
    _putenv_s("PATH", quoted);
    EXPECT(process_wait(start(def)) == 0);
}
#endif

static int lock_in_child(void) {
    return process_wait(start((ProcessDef){.words = (const char *[]){self, "lock", NULL}}));
}

static void a_lock_lasts_until_it_is_released_or_its_process_ends(void) {
    FileLock lock = {0};
    EXPECT(lock_in_child() == 0);
    EXPECT(file_lock_take(&lock, LOCK_PATH) && lock.is_held);
    EXPECT(lock_in_child() == LOCK_WAS_TAKEN);
    file_lock_release(&lock, LOCK_PATH);
    EXPECT(!path_exists(LOCK_PATH) && lock_in_child() == 0);
    EXPECT(file_lock_take(&lock, "no such folder/lock") && !lock.is_held && lock.error == ENOENT);
}

static void a_file_is_held_while_its_child_runs(void) {
    FILE *input = NULL, *to_child = NULL, *held = open_file(HELD_PATH, FOR_WRITING);
    EXPECT(held && open_pipe(&input, &to_child));
    const Process child = start((ProcessDef){.words = (const char *[]){self, "copy", NULL},
                                             .input = input,
                                             .held_file = held,
                                             .is_quiet = true});
    fclose(input);
    fclose(held);
    EXPECT(is_file_held(HELD_PATH));
    fclose(to_child);
    wait_while_file_is_held(HELD_PATH);
    EXPECT(!is_file_held(HELD_PATH) && process_wait(child) == 0 && delete_file(HELD_PATH));
}

static void a_missing_module_is_named(void) {
    const char *reason = NULL;
    EXPECT(!load_symbol("./absent" MODULE_SUFFIX, "anything", &reason));
    EXPECT(strstr(reason, "absent" MODULE_SUFFIX));
}

int main(int argc, char **argv) {
    start_program(&argc, &argv);
    if (argc > 1) {
        return act_as_child(argv + 1);
    }
    EXPECT(find_own_program(self));
    a_child_gets_its_words_exactly();
    pipes_carry_every_byte();
    a_pipe_that_nobody_reads_refuses_writes();
    a_missing_program_is_reported();
    a_lock_lasts_until_it_is_released_or_its_process_ends();
    a_file_is_held_while_its_child_runs();
    a_missing_module_is_named();
#ifdef _WIN32
    a_program_is_sought_only_in_the_folders_that_the_path_names();
#endif
    return 0;
}
