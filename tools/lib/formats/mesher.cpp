// The part of the OpenVDB module that turns level sets into meshes.
#include <openvdb/openvdb.h>
#include <openvdb/tools/VolumeToMesh.h>
#include <tbb/task_arena.h>

extern "C" {
#include "tools/lib/formats/mesher.h"
}

using openvdb::Coord;
using openvdb::FloatGrid;
using openvdb::Vec3s;
using openvdb::Vec4I;

namespace {

// In samples. Whatever is further outside than this is left out of the grid.
constexpr float BACKGROUND = 3;

FloatGrid::Ptr sparse_grid(const Array &distances) {
    auto grid = FloatGrid::create(BACKGROUND);
    grid->setGridClass(openvdb::GRID_LEVEL_SET);
    auto voxels = grid->getAccessor();
    const float *value = distances.values;
    for (int z = 0; z < distances.count[2]; z++) {
        for (int y = 0; y < distances.count[1]; y++) {
            for (int x = 0; x < distances.count[0]; x++, value++) {
                if (*value < BACKGROUND) {
                    voxels.setValue(Coord(x, y, z), *value);
                }
            }
        }
    }
    return grid;
}

// Cuts a quad along its shorter diagonal. OpenVDB winds its quads clockwise, seen from outside.
void split_quad(const std::vector<Vec3s> &points, const Vec4I &quad, Triangle halves[2]) {
    const auto diagonal = [&](int from) {
        return (points[quad[from]] - points[quad[from + 2]]).lengthSqr();
    };
    const int first = diagonal(0) <= diagonal(1) ? 0 : 1;
    halves[0] = {{quad[first], quad[first + 2], quad[first + 1]}};
    halves[1] = {{quad[first], quad[(first + 3) % 4], quad[first + 2]}};
}

} // namespace

bool level_set_mesh(const Array *distances, int threads, Mesh *mesh, Problem *problem) try {
    openvdb::initialize();
    const FloatGrid::Ptr grid = sparse_grid(*distances);
    std::vector<Vec3s> points;
    std::vector<Vec4I> quads;
    tbb::task_arena arena(std::min(threads, tbb::this_task_arena::max_concurrency()));
    arena.execute([&] { openvdb::tools::volumeToMesh(*grid, points, quads, /*isovalue=*/0.0); });
    mesh->points = static_cast<MeshPoint *>(allocate(points.size(), sizeof(MeshPoint), problem));
    mesh->triangles =
        static_cast<Triangle *>(allocate(2 * quads.size(), sizeof(Triangle), problem));
    CHECK(mesh->points != nullptr && mesh->triangles != nullptr);
    for (const Vec3s &point : points) {
        mesh->points[mesh->point_count++] = {{point.x(), point.y(), point.z()}};
    }
    for (const Vec4I &quad : quads) {
        split_quad(points, quad, mesh->triangles + mesh->triangle_count);
        mesh->triangle_count += 2;
    }
    return true;
} catch (const std::exception &error) {
    return FAIL(problem, "cannot make a mesh: %s", error.what());
}
