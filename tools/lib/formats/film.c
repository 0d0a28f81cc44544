#include "tools/lib/formats/film.h"

#include "tools/lib/formats/ffmpeg.h"
#include "tools/lib/system/locks.h"

#include <errno.h>
#include <string.h>

/* A GIF that is any faster is slowed down by players, so frames are dropped to reach this rate. */
enum { MAX_GIF_RATE = 50 };

/* The GIF gets a palette for each frame. With one for all, ffmpeg would hold them all in memory. */
#define GIF_FILTERS "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"

/* The pictures are sRGB, which has the primaries of BT.709 and a curve of its own. Old versions of
 * ffmpeg take these tags from the options, and new ones from the frames. */
#define MP4_COLOR_FILTERS \
    "scale=out_color_matrix=bt709:out_range=tv,format=yuv420p," \
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1"
#define MP4_COLOR_OPTIONS \
    "-color_range", "tv", "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", \
        "iec61966-2-1", "-movflags", "+write_colr"

typedef struct Encoder {
    const char *name;
    const char *const *quality; /* options, up to a NULL */
} Encoder;

/* In order of preference. Each ignores the others' options for quality. At these values they are
 * within 2 dB of one another on a fire, and show no blocks in dim smoke. Every ffmpeg has the last,
 * but browsers do not play it. */
static const Encoder mp4_encoders[] = {
    {.name = "libx264", .quality = (const char *const[]){"-crf", "17", NULL}},
    {.name = "libopenh264", .quality = (const char *const[]){"-qmin", "16", "-qmax", "16", NULL}},
    {.name = "mpeg4", .quality = (const char *const[]){"-qmin", "1", "-q:v", "1", NULL}},
};

/* A path with a prefix that keeps ffmpeg from taking it for an option or a protocol. */
typedef struct FileUrl {
    char text[MAX_PATH + 64];
} FileUrl;

static FileUrl file_url(const char *path) {
    FileUrl url;
    snprintf(url.text, sizeof url.text, "file:%s", path);
    return url;
}

/* A FilmFormat in ffmpeg's words. */
typedef struct FormatWords {
    char size[32];
    char rate[32];
    char mp4_filters[320];
} FormatWords;

static FormatWords format_words(FilmFormat format) {
    FormatWords words;
    snprintf(words.size, sizeof words.size, "%dx%d", format.width, format.height);
    snprintf(words.rate, sizeof words.rate, "%.9g", format.rate);
    /* Players expect YUV 4:2:0, which needs even sizes. So an odd last row or column is doubled. */
    const int right = format.width % 2;
    const int bottom = format.height % 2;
    char padding[128] = "";
    if (right || bottom) {
        snprintf(padding, sizeof padding,
                 "format=gbrp,pad=%d:%d,fillborders=right=%d:bottom=%d:mode=smear,",
                 format.width + right, format.height + bottom, right, bottom);
    }
    snprintf(words.mp4_filters, sizeof words.mp4_filters, "%s%s", padding, MP4_COLOR_FILTERS);
    return words;
}

/* A run that is killed can leave half a frame in the pipe. Unless ffmpeg discards that, it stops
 * without completing the film. */
static void add_raw_input(FfmpegCommand *command, const FormatWords *words, const char *url) {
    FFMPEG_ADD(command, "-fflags", "+discardcorrupt", "-f", "rawvideo", "-pix_fmt", "rgb0");
    FFMPEG_ADD(command, "-s", words->size, "-framerate", words->rate, "-i", url);
}

static void add_mp4_output(FfmpegCommand *command, const Encoder *encoder, const char *url) {
    FFMPEG_ADD(command, "-c:v", encoder->name);
    ffmpeg_add_words(command, encoder->quality);
    FFMPEG_ADD(command, MP4_COLOR_OPTIONS, "-f", "mp4", url);
}

/* Runs `input`, a command that lacks only its output, with each encoder until one succeeds. To ask
 * ffmpeg for its list would not do: it names encoders whose libraries are stubs, and each has its
 * own limits on size and rate. Returns NULL if all fail, and shows what ffmpeg says of the last. */
static const Encoder *encode_mp4(const FfmpegCommand *input, const char *url, Problem *problem) {
    for (int k = 0; k < COUNT_OF(mp4_encoders); k++) {
        FfmpegCommand command = *input;
        command.is_quiet = k + 1 < COUNT_OF(mp4_encoders);
        add_mp4_output(&command, &mp4_encoders[k], url);
        Process process;
        if (!ffmpeg_start(&command, &process, problem)) {
            return NULL;
        }
        if (ffmpeg_wait(process)) {
            return &mp4_encoders[k];
        }
    }
    set_problem(problem, RUN_FAILED, "ffmpeg failed");
    return NULL;
}

/* Finds the best encoder that works, by encoding a black frame. */
static const Encoder *choose_mp4_encoder(const FormatWords *words, Problem *problem) {
    FfmpegCommand trial = ffmpeg_command();
#ifdef ZERO_DEVICE
    add_raw_input(&trial, words, "file:" ZERO_DEVICE);
#else
    char black[128];
    snprintf(black, sizeof black, "color=rate=%s,format=rgb0,scale=size=%s", words->rate,
             words->size);
    FFMPEG_ADD(&trial, "-f", "lavfi", "-i", black);
#endif
    FFMPEG_ADD(&trial, "-vf", words->mp4_filters, "-frames:v", "1");
    const Encoder *encoder = encode_mp4(&trial, "file:" NULL_DEVICE, problem);
    if (encoder && encoder != &mp4_encoders[0]) {
        fprintf(stderr, "note: this ffmpeg cannot make the MP4 with %s, so it uses %s\n",
                mp4_encoders[0].name, encoder->name);
    }
    return encoder;
}

/* Starts a command that reads from the film's pipe. */
static bool start_with_pipe(Film *film, FfmpegCommand *command, Problem *problem) {
    FILE *pipe = NULL;
    CHECK(open_pipe(&command->input, &pipe) || FAIL(problem, "%s", strerror(errno)));
    /* Every frame that has been added must reach ffmpeg, even if this program is then killed. */
    setvbuf(pipe, NULL, _IONBF, 0);
    command->held_file = film->file.stream;
    const bool ok = ffmpeg_start(command, &film->ffmpeg, problem);
    fclose(command->input);
    if (ok) {
        film->pipe = pipe;
    } else {
        fclose(pipe);
    }
    return ok;
}

static bool start_encoder(Film *film, FilmFormat format, Problem *problem) {
    const bool is_gif = has_extension(film->file.path, "gif");
    if (is_gif && format.rate > (double)MAX_GIF_RATE) {
        film->kept_fraction = (double)MAX_GIF_RATE / format.rate;
        format.rate = MAX_GIF_RATE;
    }
    const FormatWords words = format_words(format);
    const FileUrl output = file_url(film->file.temporary);
    FfmpegCommand command = ffmpeg_command();
    add_raw_input(&command, &words, "pipe:0");
    if (is_gif) {
        FFMPEG_ADD(&command, "-vf", GIF_FILTERS, "-loop", "0", "-colorspace", "rgb");
        FFMPEG_ADD(&command, "-f", "gif", output.text);
    } else {
        const Encoder *encoder = choose_mp4_encoder(&words, problem);
        CHECK(encoder);
        FFMPEG_ADD(&command, "-vf", words.mp4_filters);
        add_mp4_output(&command, encoder, output.text);
    }
    return start_with_pipe(film, &command, problem);
}

bool film_open(Film *film, const char *path, FilmFormat format, Problem *problem) {
    *film = (Film){.kept_fraction = 1};
    CHECK(new_file_open(&film->file, path, problem));
    if (!start_encoder(film, format, problem)) {
        new_file_abandon(&film->file);
        return WITHIN(problem, "cannot write %s", path);
    }
    return true;
}

/* Frames are dropped here, because ffmpeg's own filter drops all of a very short film. */
bool film_add(Film *film, const Bitmap *frame, Problem *problem) {
    const bool is_due = film->frames_added * film->kept_fraction >= film->frames_kept;
    film->frames_added++;
    if (!is_due) {
        return true;
    }
    film->frames_kept++;
    const size_t count = (size_t)frame->width * (size_t)frame->height;
    return fwrite(frame->pixels, 4, count, film->pipe) == count ||
           FAIL(problem, "cannot write %s: ffmpeg stopped early", film->file.path);
}

/* Returns whether ffmpeg completed the film. */
static bool stop_encoder(Film *film) {
    const bool is_flushed = fclose(film->pipe) == 0;
    film->pipe = NULL;
    return ffmpeg_wait(film->ffmpeg) && is_flushed;
}

bool film_commit(Film *film, Problem *problem) {
    if (!film->pipe) {
        return true;
    }
    if (!stop_encoder(film)) {
        new_file_abandon(&film->file);
        return FAIL(problem, "cannot write %s: ffmpeg failed", film->file.path);
    }
    return new_file_commit(&film->file, false, problem);
}

void film_discard(Film *film) {
    if (film->pipe) {
        stop_encoder(film);
        new_file_abandon(&film->file);
    }
}

void film_leave(Film *film) {
    if (film->pipe) {
        stop_encoder(film);
        fclose(film->file.stream);
        film->file.stream = NULL;
    }
}

void film_wait_for_encoder(const char *path) {
    if (is_file_held(path)) {
        fprintf(stderr, "Waiting for ffmpeg to finish %s\n", path);
        wait_while_file_is_held(path);
    }
}

/* Whether the file ends as a GIF does, with an empty block and the trailer. ffmpeg reads one that
 * was cut short without complaint. */
static bool has_gif_trailer(const char *path) {
    static const char trailer[] = {0, ';'};
    char end[sizeof trailer];
    FILE *stream = open_file(path, FOR_READING);
    CHECK(stream);
    const bool is_read =
        fseek(stream, -(long)sizeof end, SEEK_END) == 0 && fread(end, sizeof end, 1, stream) == 1;
    fclose(stream);
    return is_read && memcmp(end, trailer, sizeof end) == 0;
}

/* A GIF's frames are copied. An MP4 is encoded again, since its frames depend on later ones. */
static bool write_trimmed(const NewFile *file, double seconds, Problem *problem) {
    const FileUrl input = file_url(file->path);
    const FileUrl output = file_url(file->temporary);
    char duration[48];
    snprintf(duration, sizeof duration, "%.6f", seconds);
    FfmpegCommand command = ffmpeg_command();
    if (!has_extension(file->path, "gif")) {
        FFMPEG_ADD(&command, "-f", "mp4", "-i", input.text, "-t", duration);
        return encode_mp4(&command, output.text, problem) != NULL;
    }
    CHECK(has_gif_trailer(file->path) || FAIL(problem, "it is incomplete"));
    FFMPEG_ADD(&command, "-f", "gif", "-i", input.text, "-t", duration);
    FFMPEG_ADD(&command, "-c", "copy", "-loop", "0", "-f", "gif", output.text);
    Process process;
    CHECK(ffmpeg_start(&command, &process, problem));
    return ffmpeg_wait(process) || FAIL(problem, "ffmpeg failed");
}

bool film_trim(const char *path, double seconds, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    if (!write_trimmed(&file, seconds, problem)) {
        new_file_abandon(&file);
        return false;
    }
    return new_file_commit(&file, false, problem);
}
