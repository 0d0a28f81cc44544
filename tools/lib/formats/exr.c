/* A file is one part of scan lines. The library packs and compresses them a chunk at a time, and
 * writes through a NewFile. With no chromaticities in the header, the primaries are those of sRGB.
 */
#include "tools/lib/formats/exr.h"

#include "tools/lib/support/advice.h"
#include "tools/lib/support/file.h"

#ifdef FLUE_HAVE_OPENEXR

#include <openexr.h>
#include <string.h>

#define EXR_CHECK(call) \
    do { \
        const exr_result_t exr_result = (call); \
        if (exr_result != EXR_ERR_SUCCESS) { \
            return exr_result; \
        } \
    } while (0)

enum { CHANNELS = 4, PIXEL_BYTES = CHANNELS * sizeof(float) };

/* In the order of a pixel's floats. */
static const char channel_letters[] = "RGBA";

bool check_has_openexr(Problem *problem) {
    (void)problem;
    return true;
}

static int64_t write_at(exr_const_context_t context, void *stream, const void *bytes, uint64_t size,
                        uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context;
    (void)report;
    const bool is_there = ftello(stream) == (off_t)offset; /* a seek would flush the stream */
    if (!is_there && fseeko(stream, (off_t)offset, SEEK_SET) != 0) {
        return -1;
    }
    return (int64_t)fwrite(bytes, 1, size, stream);
}

/* Replaces the library's error handler, which would print the message. */
static void ignore_error(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context;
    (void)code;
    (void)message;
}

static exr_result_t write_header(exr_context_t context, int width, int height) {
    int part = 0;
    EXR_CHECK(exr_add_part(context, NULL, EXR_STORAGE_SCANLINE, &part));
    EXR_CHECK(
        exr_initialize_required_attr_simple(context, part, width, height, EXR_COMPRESSION_ZIP));
    for (int channel = 0; channel < CHANNELS; channel++) {
        const char name[] = {channel_letters[channel], 0};
        EXR_CHECK(exr_add_channel(context, part, name, EXR_PIXEL_HALF, EXR_PERCEPTUALLY_LOGARITHMIC,
                                  1, 1));
    }
    return exr_write_header(context);
}

/* `pixels` are those of the chunk. The file has its channels in the order of the alphabet. */
static exr_result_t encode_chunk(exr_context_t context, exr_encode_pipeline_t *encoder,
                                 const float *pixels) {
    for (int k = 0; k < encoder->channel_count; k++) {
        exr_coding_channel_info_t *channel = &encoder->channels[k];
        const ptrdiff_t place = strchr(channel_letters, channel->channel_name[0]) - channel_letters;
        channel->encode_from_ptr = (const uint8_t *)(pixels + place);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = PIXEL_BYTES;
        channel->user_line_stride = PIXEL_BYTES * channel->width;
    }
    EXR_CHECK(exr_encoding_choose_default_routines(context, 0, encoder));
    return exr_encoding_run(context, 0, encoder);
}

static exr_result_t write_rows(exr_context_t context, int width, int height, const float *pixels) {
    exr_chunk_info_t chunk = {0};
    for (int y = 0; y < height; y += chunk.height) {
        exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
        EXR_CHECK(exr_write_scanline_chunk_info(context, 0, y, &chunk));
        EXR_CHECK(exr_encoding_initialize(context, 0, &chunk, &encoder));
        const exr_result_t result =
            encode_chunk(context, &encoder, pixels + (ptrdiff_t)CHANNELS * width * y);
        exr_encoding_destroy(context, &encoder);
        EXR_CHECK(result);
    }
    return EXR_ERR_SUCCESS;
}

static exr_result_t encode(NewFile *file, int width, int height, const float *pixels) {
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = ignore_error;
    options.user_data = file->stream;
    options.write_fn = write_at;
    exr_context_t context = NULL;
    EXR_CHECK(exr_start_write(&context, file->temporary, EXR_WRITE_FILE_DIRECTLY, &options));
    exr_result_t result = write_header(context, width, height);
    if (result == EXR_ERR_SUCCESS) {
        result = write_rows(context, width, height, pixels);
    }
    const exr_result_t finished = exr_finish(&context);
    return result == EXR_ERR_SUCCESS ? finished : result;
}

bool exr_save(const char *path, int width, int height, const float *pixels, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    const exr_result_t result = encode(&file, width, height, pixels);
    if (result == EXR_ERR_SUCCESS) {
        return new_file_commit(&file, false, problem);
    }
    if (ferror(file.stream)) {
        return new_file_fail(&file, problem);
    }
    new_file_abandon(&file);
    return FAIL(problem, "cannot write %s: %s", path, exr_get_default_error_message(result));
}

#else

bool check_has_openexr(Problem *problem) {
    return FAIL(problem, "EXR files need OpenEXR 3.1 or later, which this build lacks; %s",
                ADVICE("install libopenexr-dev, and build again"));
}

bool exr_save(const char *path, int width, int height, const float *pixels, Problem *problem) {
    (void)width;
    (void)height;
    (void)pixels;
    return check_has_openexr(problem) || WITHIN(problem, "%s", path);
}

#endif
