/* VTK's XML image format. The XML lists the arrays, and their raw bytes are appended to it, each
 * after its length in bytes. */
#include "tools/lib/formats/snapshot.h"
#include "tools/lib/support/file.h"
#include "tools/lib/support/queries.h"

/* Returns a component of the velocity at the centre of a cell of the smoke, or 0 for the third one
 * in 2D. It is linear between the two faces of the coarse cell, which keeps its divergence. */
static float centered_velocity(const Snapshot *snapshot, int axis, const int cell[3], int factor) {
    const flue_view *faces = &snapshot->fields[FLUE_FIELD_U + axis].view;
    if (!faces->data) {
        return 0;
    }
    const float *lower = faces->data + cell[0] / factor + cell[1] / factor * faces->stride[1] +
                         cell[2] / factor * faces->stride[2];
    const float along = ((float)(cell[axis] % factor) + 0.5f) / (float)factor;
    return (float)faces->scale * ((1 - along) * lower[0] + along * lower[faces->stride[axis]]);
}

static void write_velocity(FILE *stream, const Snapshot *snapshot, const flue_view *cells) {
    const int factor = refinement(cells, &snapshot->info);
    for (int z = 0; z < cells->count[2]; z++) {
        for (int y = 0; y < cells->count[1]; y++) {
            for (int x = 0; x < cells->count[0]; x++) {
                float velocity[3];
                for (int axis = 0; axis < 3; axis++) {
                    velocity[axis] = centered_velocity(snapshot, axis, (int[]){x, y, z}, factor);
                }
                fwrite(velocity, sizeof velocity, 1, stream);
            }
        }
    }
}

/* A coarse field gives its value to each of the smoke's cells in a cell of its own. */
static void write_repeated_scalars(FILE *stream, const FieldValues *values, int factor,
                                   const flue_view *cells) {
    const flue_view *view = &values->view;
    for (int z = 0; z < cells->count[2]; z++) {
        for (int y = 0; y < cells->count[1]; y++) {
            const ptrdiff_t row = y / factor * view->stride[1] + z / factor * view->stride[2];
            for (int x = 0; x < cells->count[0]; x++) {
                const float value = view->data ? (float)view->scale * view->data[row + x / factor]
                                               : values->ambient;
                fwrite(&value, sizeof value, 1, stream);
            }
        }
    }
}

static void write_scalars(FILE *stream, const FieldValues *values, const flue_view *cells) {
    const int factor = cells->count[0] / values->view.count[0];
    if (factor > 1) {
        write_repeated_scalars(stream, values, factor, cells);
        return;
    }
    for (int z = 0; z < values->view.count[2]; z++) {
        for (int y = 0; y < values->view.count[1]; y++) {
            write_field_row(stream, values, y, z);
        }
    }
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
    const uint64_t vector_bytes = 3 * scalar_bytes;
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
    for (int field = FLUE_FIELD_DENSITY; field < SNAPSHOT_FIELDS; field++) {
        if (snapshot->fields[field].is_written) {
            fwrite(&scalar_bytes, sizeof scalar_bytes, 1, file.stream);
            write_scalars(file.stream, &snapshot->fields[field], smoke);
        }
    }
    fwrite(&vector_bytes, sizeof vector_bytes, 1, file.stream);
    write_velocity(file.stream, snapshot, smoke);
    fputs("\n</AppendedData>\n</VTKFile>\n", file.stream);
    return new_file_commit(&file, false, problem);
}
