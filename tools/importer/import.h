/* The importer's state, and its parts. It reads one file, reports, and exits. */
#ifndef TOOLS_IMPORTER_IMPORT_H
#define TOOLS_IMPORTER_IMPORT_H

#include "tools/lib/formats/mesh.h"

typedef struct Import {
    const char *path;
    Bytes file;
    size_t bytes_read; /* of it and its buffers */
    Bytes buffers;     /* the paths of those, each with its zero */
    Mesh mesh;
} Import;

/* Reads a regular file, and raises the limits on time and memory to suit its size. */
bool read_input(Import *import, const char *path, Bytes *bytes, Problem *problem);

/* Reads the buffer that a glTF file's URI names, if that is within the file's own folder. */
bool read_buffer(Import *import, const char *uri, Bytes *bytes, Problem *problem);

/* Checks that a PLY file is whole, and readies its bytes for Assimp. */
bool prepare_ply(Import *import, Problem *problem);

/* Fills the mesh from the file's bytes, in metres and with y up if its format says what they are.
 */
bool read_with_assimp(Import *import, Problem *problem);

#endif
