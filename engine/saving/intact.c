/* Checks the header, and then the checksum. Each rank reads an equal share of the file for that. */
#include "engine/saving/intact.h"

#include "engine/saving/crc32.h"
#include "engine/saving/records.h"

#include <string.h>

enum { CHECKED_AT_ONCE = 64 << 10 }; /* bytes from a source; they are on the stack */

static flue_status read_at(const Stream *file, size_t offset, void *bytes, size_t size,
                           flue_error *error) {
    Stream stream = *file;
    stream.position = offset;
    serialize_bytes(&stream, bytes, size);
    return stream.is_damaged
               ? report(error, FLUE_ERROR_FORMAT, "it cannot be read at byte %zu", offset)
               : FLUE_OK;
}

static flue_status check_header(const Stream *file, uint32_t *version, flue_error *error) {
    const size_t size = file->end;
    unsigned char header[HEADER_SIZE] = {0};
    uint64_t stated_size = 0;
    TRY(read_at(file, 0, header, MIN(size, HEADER_SIZE), error));
    if (memcmp(header, CHECKPOINT_MAGIC, MIN(size, MAGIC_SIZE)) != 0) {
        return report(error, FLUE_ERROR_FORMAT,
                      "it is not a Flue checkpoint, or its start is damaged");
    }
    if (size < HEADER_SIZE + CHECKSUM_SIZE) {
        return report(error, FLUE_ERROR_FORMAT, "it is truncated: it has only %zu bytes", size);
    }
    memcpy(version, header + VERSION_OFFSET, sizeof *version);
    memcpy(&stated_size, header + LENGTH_OFFSET, sizeof stated_size);
    if (*version > CHECKPOINT_VERSION) {
        return report(error, FLUE_ERROR_FORMAT,
                      "it is of version %u, from a newer Flue: this one reads up to %d", *version,
                      CHECKPOINT_VERSION);
    }
    if (size < stated_size) {
        return report(error, FLUE_ERROR_FORMAT, "it is truncated: it has %zu of %llu bytes", size,
                      (unsigned long long)stated_size);
    }
    if (size > stated_size) {
        return report(error, FLUE_ERROR_FORMAT, "it is damaged: it should end at byte %llu of %zu",
                      (unsigned long long)stated_size, size);
    }
    return FLUE_OK;
}

static void join_contributions(void *value, const void *other, size_t size) {
    (void)size;
    *(uint32_t *)value ^= *(const uint32_t *)other;
}

/* Of the first `size` bytes. */
static flue_status find_crc(const Stream *file, size_t size, uint32_t *crc, flue_error *error) {
    if (file->input) {
        *crc = crc32_after(0, file->input, size);
        return FLUE_OK;
    }
    const size_t rank = file->ranks ? (size_t)file->ranks->rank : 0;
    const size_t count = file->ranks ? (size_t)file->ranks->count : 1;
    const size_t end = size * (rank + 1) / count;
    uint32_t of_share = 0;
    for (size_t offset = size * rank / count; offset < end; offset += CHECKED_AT_ONCE) {
        unsigned char bytes[CHECKED_AT_ONCE];
        const size_t length = MIN(end - offset, sizeof bytes);
        TRY(read_at(file, offset, bytes, length, error));
        of_share = crc32_after(of_share, bytes, length);
    }
    *crc = crc32_contribution(of_share, size - end);
    ranks_combine(file->ranks, crc, sizeof *crc, join_contributions);
    return FLUE_OK;
}

flue_status check_intact(const Stream *file, flue_error *error) {
    uint32_t version = 0;
    uint32_t stated_crc = 0;
    uint32_t crc = 0;
    TRY(check_header(file, &version, error));
    TRY(find_crc(file, file->end - CHECKSUM_SIZE, &crc, error));
    TRY(read_at(file, file->end - CHECKSUM_SIZE, &stated_crc, CHECKSUM_SIZE, error));
    if (version == 0 || crc != stated_crc) {
        return report(error, FLUE_ERROR_FORMAT, "it is damaged: its checksum does not match");
    }
    return FLUE_OK;
}
