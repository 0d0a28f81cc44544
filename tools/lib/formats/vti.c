/* VTK's XML image format. The XML lists the arrays, and their raw bytes are appended to it, each
 * after its length in bytes. */
#include "tools/lib/formats/snapshot.h"
#include "tools/lib/support/file.h"

/* Returns the mean of a cell's two faces along an axis, or 0 for the third axis in 2D. */
static float centered_velocity(const Snapshot *snapshot, int axis, int x, int y, int z) {
    const Array *faces = &snapshot->fields[FLUE_FIELD_U + axis];
    if (!faces->values) {
        return 0;
    }
    const ptrdiff_t stride[3] = {1, faces->count[0], (ptrdiff_t)faces->count[0] * faces->count[1]};
    const float *lower = faces->values + x + y * stride[1] + z * stride[2];
    return (lower[0] + lower[stride[axis]]) / 2;
}

static void write_velocity(FILE *stream, const Snapshot *snapshot) {
    const int *cells = snapshot->cells;
    for (int z = 0; z < cells[2]; z++) {
        for (int y = 0; y < cells[1]; y++) {
            for (int x = 0; x < cells[0]; x++) {
                float velocity[3];
                for (int axis = 0; axis < 3; axis++) {
                    velocity[axis] = centered_velocity(snapshot, axis, x, y, z);
                }
                fwrite(velocity, sizeof velocity, 1, stream);
            }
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
    const int *cells = snapshot->cells;
    const uint64_t scalar_bytes =
        sizeof(float) * (size_t)cells[0] * (size_t)cells[1] * (size_t)cells[2];
    const uint64_t vector_bytes = 3 * scalar_bytes;
    const double spacing = snapshot->cell_size;
    char extent[64];
    snprintf(extent, sizeof extent, "0 %d 0 %d 0 %d", cells[0], cells[1],
             snapshot->dimensions == 3 ? cells[2] : 0);
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fprintf(file.stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" "
            "header_type=\"UInt64\">\n"
            "<ImageData WholeExtent=\"%s\" Origin=\"0 0 0\" Spacing=\"%.9g %.9g %.9g\">\n"
            "<Piece Extent=\"%s\">\n<CellData Scalars=\"density\" Vectors=\"velocity\">\n",
            extent, spacing, spacing, spacing, extent);
    size_t offset = 0;
    for (int field = FLUE_FIELD_DENSITY; field < SNAPSHOT_FIELDS; field++) {
        if (snapshot->fields[field].values) {
            declare_array(file.stream, snapshot_fields[field].name, 1, offset);
            offset += sizeof scalar_bytes + scalar_bytes;
        }
    }
    declare_array(file.stream, "velocity", 3, offset);
    fputs("</CellData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_", file.stream);
    for (int field = FLUE_FIELD_DENSITY; field < SNAPSHOT_FIELDS; field++) {
        if (snapshot->fields[field].values) {
            fwrite(&scalar_bytes, sizeof scalar_bytes, 1, file.stream);
            fwrite(snapshot->fields[field].values, 1, scalar_bytes, file.stream);
        }
    }
    fwrite(&vector_bytes, sizeof vector_bytes, 1, file.stream);
    write_velocity(file.stream, snapshot);
    fputs("\n</AppendedData>\n</VTKFile>\n", file.stream);
    return new_file_commit(&file, false, problem);
}
