#include "tools/lib/formats/ffmpeg.h"

#include <assert.h>
#include <string.h>

FfmpegCommand ffmpeg_command(void) {
    FfmpegCommand command = {0};
    /* Without -xerror, some versions exit with 0 after they fail to write the end of a file. */
    FFMPEG_ADD(&command, "ffmpeg", "-v", "error", "-xerror", "-nostdin", "-y");
    return command;
}

void ffmpeg_add_words(FfmpegCommand *command, const char *const *words) {
    for (; *words; words++) {
        assert(command->count < MAX_FFMPEG_WORDS);
        command->words[command->count++] = *words;
    }
}

bool ffmpeg_start(const FfmpegCommand *command, Process *process, Problem *problem) {
    const ProcessDef def = {.words = command->words,
                            .input = command->input,
                            .held_file = command->held_file,
                            .is_quiet = command->is_quiet};
    const int error = process_start(&def, process);
    return error == 0 || FAIL(problem, "it needs ffmpeg on the PATH: %s", strerror(error));
}

bool ffmpeg_wait(Process process) {
    return process_wait(process) == 0;
}
