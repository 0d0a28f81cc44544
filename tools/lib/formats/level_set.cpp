// The part of the OpenVDB module that reads level sets.
#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>

extern "C" {
#include "tools/lib/formats/level_set.h"
}

using openvdb::FloatGrid;
using openvdb::Vec3d;

namespace {

// Returns the file's first level set of floats, or null.
FloatGrid::Ptr find_level_set(const char *path) {
    openvdb::io::File file(path);
    file.open(/*delayLoad=*/false);
    const auto grids = file.getGrids();
    for (const auto &any : *grids) {
        auto grid = openvdb::gridPtrCast<FloatGrid>(any);
        if (grid && grid->getGridClass() == openvdb::GRID_LEVEL_SET) {
            return grid;
        }
    }
    return nullptr;
}

Vector from_file(const SolidRequest *request, const Vec3d &p) {
    const Vec3d turned = request->is_z_up ? Vec3d(p.x(), p.z(), -p.y()) : p;
    return vector_scale({{turned.x(), turned.y(), turned.z()}}, request->scale);
}

Vec3d to_file(const SolidRequest *request, const Vector &point) {
    const Vec3d p = Vec3d(point.v) / double(request->scale);
    return request->is_z_up ? Vec3d(p.x(), -p.z(), p.y()) : p;
}

} // namespace

bool level_set_read(const SolidRequest *request, SampledSolid *solid, Problem *problem) try {
    openvdb::initialize();
    const FloatGrid::Ptr grid = find_level_set(request->path);
    if (!grid || grid->activeVoxelCount() == 0) {
        return REJECT(problem, "it has no level set of floats; a fog volume has no surface");
    }
    const openvdb::BBoxd stored =
        grid->transform().indexToWorld(grid->evalActiveVoxelBoundingBox());
    Bounds bounds = bounds_empty();
    bounds_include(&bounds, from_file(request, stored.min()));
    bounds_include(&bounds, from_file(request, stored.max()));
    CHECK(vector_length(bounds_size(&bounds)) < 1e6 || REJECT(problem, "it is larger than 1e6 m"));
    CHECK(solid_make_lattice(request, &bounds, solid, problem));
    const openvdb::tools::GridSampler<FloatGrid, openvdb::tools::BoxSampler> sampler(*grid);
    for (size_t k = 0; k < array_size(&solid->distances); k++) {
        const Vec3d position = to_file(request, sample_position_at(solid, k));
        solid->distances.values[k] = sampler.wsSample(position) * request->scale;
    }
    return true;
} catch (const std::exception &error) {
    return REJECT(problem, "%s", error.what());
}
