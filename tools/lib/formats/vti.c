/* VTK's XML image format, with the arrays appended raw, each after its length. */
#include "tools/lib/formats/snapshot.h"
#include "tools/lib/support/file.h"

static void put_velocity(FILE *stream, const Snapshot *snapshot) {
    const Array *cells = &snapshot->fields[FLUE_FIELD_DENSITY];
    for (ptrdiff_t row = 0; row < (ptrdiff_t)cells->count[1] * cells->count[2]; row++) {
        for (int x = 0; x < cells->count[0]; x++) {
            float velocity[3] = {0};
            for (int axis = 0; axis < 3 && snapshot->fields[FLUE_FIELD_U + axis].values; axis++) {
                const Array *u = &snapshot->fields[FLUE_FIELD_U + axis];
                const ptrdiff_t stride[3] = {1, u->count[0], (ptrdiff_t)u->count[0] * u->count[1]};
                const float *face = u->values + x + row % cells->count[1] * stride[1] +
                                    row / cells->count[1] * stride[2];
                velocity[axis] = (face[0] + face[stride[axis]]) / 2;
            }
            fwrite(velocity, sizeof velocity, 1, stream);
        }
    }
}

bool vti_write(const char *path, const Snapshot *snapshot, Problem *problem) {
    static const char array[] = "<DataArray type=\"Float32\" Name=\"%s\" NumberOfComponents=\"%d\" "
                                "format=\"appended\" offset=\"%zu\"/>\n";
    const Array *cells = &snapshot->fields[FLUE_FIELD_DENSITY];
    const uint64_t bytes = sizeof(float) * array_size(cells), vector_bytes = 3 * bytes;
    const double h = snapshot->cell_size;
    char extent[64];
    snprintf(extent, sizeof extent, "0 %d 0 %d 0 %d", cells->count[0], cells->count[1],
             cells->dimensions == 3 ? cells->count[2] : 0);
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fprintf(file.stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" "
            "header_type=\"UInt64\">\n"
            "<ImageData WholeExtent=\"%s\" Origin=\"0 0 0\" Spacing=\"%.9g %.9g %.9g\">\n"
            "<Piece Extent=\"%s\">\n<CellData Scalars=\"density\" Vectors=\"velocity\">\n",
            extent, h, h, h, extent);
    size_t offset = 0;
    for (int field = FLUE_FIELD_DENSITY; field < SNAPSHOT_FIELDS; field++) {
        if (snapshot->fields[field].values) {
            fprintf(file.stream, array, field_names[field], 1, offset);
            offset += sizeof bytes + bytes;
        }
    }
    fprintf(file.stream, array, "velocity", 3, offset);
    fputs("</CellData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_", file.stream);
    for (int field = FLUE_FIELD_DENSITY; field < SNAPSHOT_FIELDS; field++) {
        if (snapshot->fields[field].values) {
            fwrite(&bytes, sizeof bytes, 1, file.stream);
            fwrite(snapshot->fields[field].values, 1, bytes, file.stream);
        }
    }
    fwrite(&vector_bytes, sizeof vector_bytes, 1, file.stream);
    put_velocity(file.stream, snapshot);
    fputs("\n</AppendedData>\n</VTKFile>\n", file.stream);
    return new_file_commit(&file, false, problem);
}
