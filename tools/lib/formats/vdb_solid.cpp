// The part of the OpenVDB module that reads solids, from level sets and triangle meshes.
#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>
#include <openvdb/tools/MeshToVolume.h>

extern "C" {
#include "tools/lib/formats/mesh.h"
#include "tools/lib/formats/solid.h"
#include "tools/lib/support/file.h"
}

using openvdb::Coord;
using openvdb::CoordBBox;
using openvdb::FloatGrid;
using openvdb::Vec3d;
using openvdb::Vec3s;

namespace {

// The samples along a solid's longest side. The least keeps a small solid's shape, and the most
// bounds the memory that a large one takes.
constexpr int MIN_SAMPLES = 24;
constexpr int MAX_SAMPLES = 384;
constexpr int PADDING_SAMPLES = 3; // on each side, so that the lattice holds the whole surface

// How far from a mesh's surface its distances are exact, in samples. Beyond that they are constant.
constexpr float EXTERIOR_BAND = 8;
constexpr float INTERIOR_BAND = 4;

// Fits the solid's lattice to the bounds. It is as fine as the cells, within the limits above.
void fit_lattice(const openvdb::BBoxd &bounds, float cell_size, SampledSolid *solid) {
    const double longest = std::max(bounds.extents()[int(bounds.maxExtent())], 1e-6);
    solid->spacing =
        float(std::clamp(double(cell_size), longest / MAX_SAMPLES, longest / MIN_SAMPLES));
    solid->distances.dimensions = 3;
    for (int axis = 0; axis < 3; axis++) {
        solid->center[axis] = float(bounds.getCenter()[axis]);
        solid->distances.count[axis] =
            int(std::ceil(bounds.extents()[axis] / solid->spacing)) + 2 * PADDING_SAMPLES;
    }
}

// Sets each sample to distance(its position in metres).
template <class Distance>
bool fill_samples(SampledSolid *solid, Problem *problem, Distance distance) {
    Array &array = solid->distances;
    array.values = static_cast<float *>(allocate(array_size(&array), sizeof(float), problem));
    CHECK(array.values != nullptr);
    const CoordBBox all(Coord(0), Coord(array.count).offsetBy(-1));
    float *value = array.values;
    for (auto at = all.beginXYZ(); at; ++at) {
        *value++ = distance(Vec3d(Vec3s(solid->center)) +
                            ((*at).asVec3d() - all.getCenter()) * double(solid->spacing));
    }
    return true;
}

bool read_mesh(const SolidRequest *request, SampledSolid *solid, Problem *problem) {
    Mesh mesh = {};
    const bool ok = mesh_read(request, &mesh, &solid->open_edges, problem);
    const std::unique_ptr<float, void (*)(void *)> own_points(mesh.points, free);
    const std::unique_ptr<uint32_t, void (*)(void *)> own_triangles(mesh.triangles, free);
    CHECK(ok);
    std::vector<Vec3s> points;
    std::vector<openvdb::Vec3I> triangles;
    openvdb::BBoxd bounds;
    for (size_t k = 0; k < mesh.point_count; k++) {
        points.emplace_back(mesh.points + 3 * k);
        bounds.expand(points.back());
    }
    for (size_t k = 0; k < mesh.triangle_count; k++) {
        triangles.emplace_back(mesh.triangles + 3 * k);
    }
    fit_lattice(bounds, request->cell_size, solid);
    // The level set's voxels lie on the samples, so that interpolating does not blunt a thin sheet.
    const auto transform = openvdb::math::Transform::createLinearTransform(solid->spacing);
    transform->postTranslate(Vec3d(Vec3s(solid->center)) -
                             Coord(solid->distances.count).offsetBy(-1).asVec3d() *
                                 double(solid->spacing / 2));
    // The overload with an interrupter comes ready-compiled in the library.
    openvdb::util::NullInterrupter interrupter;
    const std::vector<openvdb::Vec4I> no_quads;
    const auto grid = openvdb::tools::meshToSignedDistanceField<FloatGrid>(
        interrupter, *transform, points, triangles, no_quads, EXTERIOR_BAND, INTERIOR_BAND);
    const auto voxels = grid->getConstAccessor();
    return fill_samples(solid, problem, [&](const Vec3d &p) {
        return voxels.getValue(transform->worldToIndexCellCentered(p));
    });
}

bool read_level_set(const SolidRequest *request, SampledSolid *solid, Problem *problem) {
    openvdb::io::File file(request->path);
    file.open(/*delayLoad=*/false);
    FloatGrid::Ptr grid;
    const auto grids = file.getGrids();
    for (const auto &any : *grids) {
        if (!grid && any->getGridClass() == openvdb::GRID_LEVEL_SET) {
            grid = openvdb::gridPtrCast<FloatGrid>(any);
        }
    }
    if (!grid || grid->activeVoxelCount() == 0) {
        return REJECT(problem, "it has no level set of floats; a fog volume has no surface");
    }
    const double scale = request->scale;
    const bool is_z_up = request->is_z_up;
    const openvdb::BBoxd stored =
        grid->transform().indexToWorld(grid->evalActiveVoxelBoundingBox());
    openvdb::BBoxd bounds;
    for (const Vec3d &p : {stored.min(), stored.max()}) {
        bounds.expand((is_z_up ? Vec3d(p.x(), p.z(), -p.y()) : p) * scale);
    }
    CHECK(bounds.extents().length() < 1e6 || REJECT(problem, "it is larger than 1e6 m"));
    fit_lattice(bounds, request->cell_size, solid);
    const openvdb::tools::GridSampler<FloatGrid, openvdb::tools::BoxSampler> sampler(*grid);
    return fill_samples(solid, problem, [&](const Vec3d &p) {
        return sampler.wsSample((is_z_up ? Vec3d(p.x(), -p.z(), p.y()) : p) / scale) *
               request->scale;
    });
}

} // namespace

bool solid_read(const SolidRequest *request, SampledSolid *solid, Problem *problem) try {
    openvdb::initialize();
    if (has_extension(request->path, "vdb")) {
        return read_level_set(request, solid, problem);
    }
    return read_mesh(request, solid, problem);
} catch (const std::exception &error) {
    return REJECT(problem, "%s", error.what());
}
