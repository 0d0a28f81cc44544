/* VTK's XML image format. The XML lists the arrays, and their raw bytes are appended to it, each
 * after its length in bytes. */
#include "tools/lib/formats/snapshot.h"
#include "tools/lib/support/file.h"
#include "tools/lib/support/queries.h"

enum { CHUNK_CELLS = 512 }; /* that are written at a time */

/* Returns a component of the velocity at the centre of a cell of the smoke, or 0 for the third one
 * in 2D. It is linear between the two faces of the coarse cell, which keeps its divergence. `row`
 * has the lower faces. */
static float centered_velocity(const flue_view *faces, const float *row, int axis,
                               const int cell[3], int factor) {
    if (!row) {
        return 0;
    }
    const float *lower = row + cell[0] / factor;
    const float along = ((float)(cell[axis] % factor) + 0.5f) / (float)factor;
    return (float)faces->scale * ((1 - along) * lower[0] + along * lower[faces->stride[axis]]);
}

static void write_velocity_row(FILE *stream, RowReader faces[3], int y, int z, int width,
                               int factor) {
    const float *rows[3];
    for (int axis = 0; axis < 3; axis++) {
        rows[axis] = read_row(&faces[axis], y / factor, z / factor, axis);
    }
    float chunk[CHUNK_CELLS][3];
    for (int first = 0; first < width; first += CHUNK_CELLS) {
        const int count = MIN(width - first, CHUNK_CELLS);
        for (int axis = 0; axis < 3; axis++) {
            for (int k = 0; k < count; k++) {
                const int cell[3] = {first + k, y, z};
                chunk[k][axis] =
                    centered_velocity(&faces[axis].held, rows[axis], axis, cell, factor);
            }
        }
        fwrite(chunk, sizeof chunk[0], (size_t)count, stream);
    }
}

static bool write_velocity(FILE *stream, const Snapshot *snapshot, const flue_view *cells,
                           Problem *problem) {
    const int factor = refinement(cells, &snapshot->info);
    RowReader faces[3] = {0};
    bool ok = true;
    for (int axis = 0; ok && axis < 3; axis++) {
        ok = open_snapshot_rows(&faces[axis], snapshot, FLUE_FIELD_U + axis, problem);
    }
    for (int z = 0; ok && z < cells->count[2]; z++) {
        for (int y = 0; y < cells->count[1]; y++) {
            write_velocity_row(stream, faces, y, z, cells->count[0], factor);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        close_row_reader(&faces[axis]);
    }
    return ok;
}

/* A coarse field gives its value to each of the smoke's cells in a cell of its own. */
static void write_repeated_row(FILE *stream, const FieldValues *values, const float *row,
                               int factor) {
    const int width = factor * values->view.count[0];
    float chunk[CHUNK_CELLS];
    for (int first = 0; first < width; first += CHUNK_CELLS) {
        const int count = MIN(width - first, CHUNK_CELLS);
        for (int k = 0; k < count; k++) {
            chunk[k] =
                row ? (float)values->view.scale * row[(first + k) / factor] : values->ambient;
        }
        fwrite(chunk, sizeof(float), (size_t)count, stream);
    }
}

static bool write_scalars(FILE *stream, const Snapshot *snapshot, int field, const flue_view *cells,
                          Problem *problem) {
    const FieldValues *values = &snapshot->fields[field];
    const int factor = cells->count[0] / values->view.count[0];
    RowReader reader;
    const bool ok = open_snapshot_rows(&reader, snapshot, field, problem);
    for (int z = 0; ok && z < cells->count[2]; z++) {
        for (int y = 0; y < cells->count[1]; y++) {
            const float *row = read_row(&reader, y / factor, z / factor, 0);
            if (factor > 1) {
                write_repeated_row(stream, values, row, factor);
            } else {
                write_field_row(stream, values, row);
            }
        }
    }
    close_row_reader(&reader);
    return ok;
}

static bool append_arrays(FILE *stream, const Snapshot *snapshot, uint64_t scalar_bytes,
                          Problem *problem) {
    const flue_view *smoke = &snapshot->fields[FLUE_FIELD_DENSITY].view;
    for (int field = FLUE_FIELD_DENSITY; field < SNAPSHOT_FIELDS; field++) {
        if (snapshot->fields[field].is_written) {
            fwrite(&scalar_bytes, sizeof scalar_bytes, 1, stream);
            CHECK(write_scalars(stream, snapshot, field, smoke, problem));
        }
    }
    const uint64_t vector_bytes = 3 * scalar_bytes;
    fwrite(&vector_bytes, sizeof vector_bytes, 1, stream);
    return write_velocity(stream, snapshot, smoke, problem);
}

/* `offset` is where the array's length lies in the appended data. */
static void declare_array(FILE *stream, const char *name, int components, size_t offset) {
    fprintf(stream,
            "<DataArray type=\"Float32\" Name=\"%s\" NumberOfComponents=\"%d\" "
            "format=\"appended\" offset=\"%zu\"/>\n",
            name, components, offset);
}

bool vti_write(const char *path, const Snapshot *snapshot, Problem *problem) {
    const flue_view *smoke = &snapshot->fields[FLUE_FIELD_DENSITY].view;
    const int32_t *cells = smoke->count;
    const uint64_t scalar_bytes =
        sizeof(float) * (size_t)cells[0] * (size_t)cells[1] * (size_t)cells[2];
    const double spacing = smoke->cell_size;
    const double *origin = snapshot->origin.v;
    char extent[64];
    snprintf(extent, sizeof extent, "0 %d 0 %d 0 %d", cells[0], cells[1],
             snapshot->info.dimensions == 3 ? cells[2] : 0);
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fprintf(file.stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" "
            "header_type=\"UInt64\">\n"
            "<ImageData WholeExtent=\"%s\" Origin=\"%.15g %.15g %.15g\" "
            "Spacing=\"%.9g %.9g %.9g\">\n"
            "<Piece Extent=\"%s\">\n<CellData Scalars=\"density\" Vectors=\"velocity\">\n",
            extent, origin[0] + spacing * smoke->first[0], origin[1] + spacing * smoke->first[1],
            origin[2] + spacing * smoke->first[2], spacing, spacing, spacing, extent);
    size_t offset = 0;
    for (int field = FLUE_FIELD_DENSITY; field < SNAPSHOT_FIELDS; field++) {
        if (snapshot->fields[field].is_written) {
            declare_array(file.stream, snapshot_fields[field].name, 1, offset);
            offset += sizeof scalar_bytes + scalar_bytes;
        }
    }
    declare_array(file.stream, "velocity", 3, offset);
    fputs("</CellData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_", file.stream);
    if (!append_arrays(file.stream, snapshot, scalar_bytes, problem)) {
        new_file_abandon(&file);
        return false;
    }
    fputs("\n</AppendedData>\n</VTKFile>\n", file.stream);
    return new_file_commit(&file, false, problem);
}
