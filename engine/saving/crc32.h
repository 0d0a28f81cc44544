/* The CRC-32 of zlib and PNG. */
#ifndef ENGINE_SAVING_CRC32_H
#define ENGINE_SAVING_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* The CRC of some bytes that follow others, whose CRC is `before`. That of no bytes is 0. */
uint32_t crc32_after(uint32_t before, const unsigned char *bytes, size_t size);

/* What a piece with this CRC contributes to that of a whole in which so many bytes follow it. The
 * CRC of the whole is the exclusive or of its pieces' contributions. */
uint32_t crc32_contribution(uint32_t crc, size_t following_bytes);

#endif
