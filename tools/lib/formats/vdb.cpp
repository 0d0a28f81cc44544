// The adapter to OpenVDB. Flue has y up and VDB files have z up, so (x, y, z) is stored at
// (x, -z, y): a quarter turn, not a mirror.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>
#include <openvdb/tools/MeshToVolume.h>

#include <atomic>
#include <fstream>

extern "C" {
#include "tools/lib/formats/vdb.h"
#include "tools/lib/support/file.h"
}

using openvdb::Coord;
using openvdb::CoordBBox;
using openvdb::FloatGrid;
using openvdb::Vec3d;
using openvdb::Vec3s;
using openvdb::Vec3SGrid;

struct VdbFrame {
    openvdb::GridCPtrVec grids;
};

namespace {

constexpr int LEAF = 8;
constexpr int VELOCITY_MARGIN = 3; // voxels beyond the smoke, for motion blur
constexpr float AMBIENT_KELVIN = 293.15f;

Coord to_vdb(const Coord &cell) {
    return {cell.x(), -1 - cell.z(), cell.y()};
}

// Builds sparse grids straight from the fields, a leaf at a time.
class Capture {
  public:
    Capture(const flue_view *views, float cell_size, int threads, bool as_halves)
        : views(views), cells(views[FLUE_FIELD_DENSITY]), threads(threads), as_halves(as_halves),
          transform(openvdb::math::Transform::createLinearTransform(cell_size)),
          leaves((Coord(cells.count) + Coord(LEAF - 1)) >> 3),
          wanted(size_t(leaves.x()) * size_t(leaves.y()) * size_t(leaves.z())) {
        transform->postTranslate(Vec3d(cell_size / 2));
    }

    // Keeps the values above `least`, as gain * value + offset.
    FloatGrid::Ptr scalar(const char *name, int field, float least, float gain, float offset) {
        auto grid = make<FloatGrid>(name, offset);
        grid->setGridClass(openvdb::GRID_FOG_VOLUME);
        const float *data = views[field].data;
        std::vector<CoordBBox> used(wanted.size());
        grow(
            *grid, [&](const CoordBBox &box, size_t) { return exceeds(data, box, least); },
            [&](FloatGrid::TreeType::LeafNodeType &leaf, const CoordBBox &box, size_t number) {
                float *values = leaf.buffer().data();
                CoordBBox bounds;
                each_cell(box, [&](const Coord &cell, ptrdiff_t i, openvdb::Index slot) {
                    if (data[i] > least) {
                        values[slot] = gain * data[i] + offset;
                        leaf.setValueOn(slot);
                        bounds.expand(cell);
                    }
                });
                used[number] = bounds;
            });
        for (const CoordBBox &box : used) {
            if (!box.empty()) {
                want_velocity(box.expandBy(VELOCITY_MARGIN));
            }
        }
        return grid;
    }

    Vec3SGrid::Ptr color(const FloatGrid &density) {
        auto grid = make<Vec3SGrid>("color", Vec3s(1));
        const auto smoke_in = [&](const CoordBBox &box) {
            return density.tree().probeLeaf(to_vdb(box.min()));
        };
        grow(
            *grid, [&](const CoordBBox &box, size_t) { return smoke_in(box) != nullptr; },
            [&](Vec3SGrid::TreeType::LeafNodeType &leaf, const CoordBBox &box, size_t) {
                const auto *smoke = smoke_in(box);
                each_cell(box, [&](const Coord &, ptrdiff_t i, openvdb::Index slot) {
                    if (smoke->isValueOn(slot)) {
                        const Vec3s held(views[FLUE_FIELD_RED].data[i],
                                         views[FLUE_FIELD_GREEN].data[i],
                                         views[FLUE_FIELD_BLUE].data[i]);
                        leaf.setValueOn(
                            slot, openvdb::math::minComponent(held / cells.data[i], Vec3s(1)));
                    }
                });
            });
        return grid;
    }

    // Round all that the scalar grids so far have kept.
    Vec3SGrid::Ptr velocity() {
        auto grid = make<Vec3SGrid>("velocity", Vec3s(0));
        grid->setVectorType(openvdb::VEC_CONTRAVARIANT_RELATIVE);
        grow(
            *grid, [&](const CoordBBox &, size_t number) { return !wanted[number].empty(); },
            [&](Vec3SGrid::TreeType::LeafNodeType &leaf, const CoordBBox &, size_t number) {
                Vec3s *values = leaf.buffer().data();
                each_cell(wanted[number], [&](const Coord &, ptrdiff_t i, openvdb::Index slot) {
                    values[slot] = Vec3s(centered(0, i), -centered(2, i), centered(1, i));
                    leaf.setValueOn(slot);
                });
            });
        return grid;
    }

  private:
    const flue_view *views;
    const flue_view cells;
    [[maybe_unused]] const int threads; // without OpenMP
    const bool as_halves;
    const openvdb::math::Transform::Ptr transform;
    const Coord leaves;
    std::vector<CoordBBox> wanted; // by leaf, the cells that should have a velocity

    template <class Grid>
    typename Grid::Ptr make(const char *name, typename Grid::ValueType background) const {
        auto grid = Grid::create(background);
        grid->setName(name);
        grid->setTransform(transform->copy());
        grid->setSaveFloatAsHalf(as_halves);
        return grid;
    }

    float centered(int axis, ptrdiff_t i) const {
        const flue_view &u = views[FLUE_FIELD_U + axis];
        return u.data != nullptr ? (u.data[i] + u.data[i + u.stride[axis]]) / 2 : 0;
    }

    CoordBBox box_of(const Coord &leaf) const {
        return {leaf << 3, Coord::minComponent((leaf << 3).offsetBy(LEAF - 1),
                                               Coord(cells.count).offsetBy(-1))};
    }

    size_t number_of(const Coord &leaf) const {
        return (size_t(leaf.z()) * size_t(leaves.y()) + size_t(leaf.y())) * size_t(leaves.x()) +
               size_t(leaf.x());
    }

    // The threads make and fill the leaves that are needed. Only one may add them to the tree.
    template <class Grid, class Needs, class Fill> void grow(Grid &grid, Needs needs, Fill fill) {
        using Leaf = typename Grid::TreeType::LeafNodeType;
        std::vector<std::unique_ptr<Leaf>> made(wanted.size());
        std::atomic<bool> ran_out = false;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
        for (int row = 0; row < leaves.y() * leaves.z(); row++) {
            try {
                for (Coord at(0, row % leaves.y(), row / leaves.y()); at.x() < leaves.x();
                     at.x()++) {
                    const CoordBBox box = box_of(at);
                    const size_t number = number_of(at);
                    if (needs(box, number)) {
                        made[number] = std::make_unique<Leaf>(to_vdb(box.min()), grid.background());
                        fill(*made[number], box, number);
                    }
                }
            } catch (const std::bad_alloc &) {
                ran_out = true;
            }
        }
        if (ran_out) {
            throw std::bad_alloc();
        }
        for (auto &leaf : made) {
            if (leaf) {
                grid.tree().addLeaf(leaf.release());
            }
        }
    }

    template <class Visit> void each_cell(const CoordBBox &box, Visit visit) const {
        for (int z = box.min().z(); z <= box.max().z(); z++) {
            for (int y = box.min().y(); y <= box.max().y(); y++) {
                for (int x = box.min().x(); x <= box.max().x(); x++) {
                    visit(Coord(x, y, z), x + y * cells.stride[1] + z * cells.stride[2],
                          FloatGrid::TreeType::LeafNodeType::coordToOffset(to_vdb({x, y, z})));
                }
            }
        }
    }

    bool exceeds(const float *data, const CoordBBox &box, float least) const {
        int count = 0;
        const bool is_whole = box.dim().x() == LEAF; // then each row is one comparison
        const CoordBBox starts(box.min(), Coord(box.min().x(), box.max().y(), box.max().z()));
        each_cell(is_whole ? starts : box, [&](const Coord &, ptrdiff_t i, openvdb::Index) {
            for (int x = 0; x < LEAF && is_whole; x++) {
                count += int(data[i + x] > least);
            }
            count += int(data[i] > least);
        });
        return count > 0;
    }

    void want_velocity(CoordBBox box) {
        box.intersect(CoordBBox(Coord(0), Coord(cells.count).offsetBy(-1)));
        for (const Coord &leaf : CoordBBox(box.min() >> 3, box.max() >> 3)) {
            CoordBBox part = box_of(leaf);
            part.intersect(box);
            wanted[number_of(leaf)].expand(part);
        }
    }
};

VdbFrame *capture(const flue_view *views, const flue_info *info, bool as_halves) try {
    openvdb::initialize();
    auto frame = std::make_unique<VdbFrame>();
    Capture from(views, info->cell_size, info->threads, as_halves);
    const auto density = from.scalar("density", FLUE_FIELD_DENSITY, 1e-4f, 1, 0);
    frame->grids.push_back(density);
    if (views[FLUE_FIELD_TEMPERATURE].data != nullptr) { // as Blender wants it
        frame->grids.push_back(
            from.scalar("temperature", FLUE_FIELD_TEMPERATURE, 1, 1e-3f, AMBIENT_KELVIN * 1e-3f));
    }
    if (views[FLUE_FIELD_FLAME].data != nullptr) {
        frame->grids.push_back(from.scalar("flame", FLUE_FIELD_FLAME, 1e-3f, 1, 0));
    }
    if (views[FLUE_FIELD_RED].data != nullptr) {
        frame->grids.push_back(from.color(*density));
    }
    frame->grids.push_back(from.velocity());
    return frame.release();
} catch (const std::exception &) {
    return nullptr;
}

// An Archive on our own stream, because io::File does not report a failed write.
struct Writer : openvdb::io::Archive {
    void write_to(std::ostream &stream, const openvdb::GridCPtrVec &grids) const {
        write(stream, grids, /*seekable=*/true);
    }
};

bool release(VdbFrame *frame, const char *path) try {
    const std::unique_ptr<VdbFrame> owned(frame);
    if (path == nullptr) {
        return true;
    }
    std::ofstream stream(path, std::ios::binary);
    Writer writer;
    // Only the active voxels, unpacked: compressing would take cores from the simulation.
    writer.setCompression(openvdb::io::COMPRESS_ACTIVE_MASK);
    writer.write_to(stream, frame->grids);
    stream.close();
    return !stream.fail();
} catch (const std::exception &) {
    return false;
}

// Lays a lattice over the bounds: as fine as the cells, but from 24 to 384 samples long.
void lay_out(const openvdb::BBoxd &bounds, float cell_size, SampledSolid *solid) {
    const double longest = std::max(bounds.extents()[int(bounds.maxExtent())], 1e-6);
    solid->spacing = float(std::clamp(double(cell_size), longest / 384, longest / 24));
    solid->distances.dimensions = 3;
    for (int axis = 0; axis < 3; axis++) {
        solid->center[axis] = float(bounds.getCenter()[axis]);
        solid->distances.count[axis] = int(std::ceil(bounds.extents()[axis] / solid->spacing)) + 6;
    }
}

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
    lay_out(bounds, request->cell_size, solid);
    // With its voxels on the samples, so that interpolating does not blunt a thin sheet.
    const auto transform = openvdb::math::Transform::createLinearTransform(solid->spacing);
    transform->postTranslate(Vec3d(Vec3s(solid->center)) -
                             Coord(solid->distances.count).offsetBy(-1).asVec3d() *
                                 double(solid->spacing / 2));
    openvdb::util::NullInterrupter never; // this overload comes ready-compiled in the library
    const auto grid = openvdb::tools::meshToSignedDistanceField<FloatGrid>(
        never, *transform, points, triangles, {}, 8, 4);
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
        grid = !grid && any->getGridClass() == openvdb::GRID_LEVEL_SET
                   ? openvdb::gridPtrCast<FloatGrid>(any)
                   : grid;
    }
    if (!grid || grid->activeVoxelCount() == 0) {
        return REJECT(problem, "it has no level set of floats; a fog volume has no surface");
    }
    const double scale = request->scale;
    const bool turn = request->is_z_up;
    const openvdb::BBoxd stored =
        grid->transform().indexToWorld(grid->evalActiveVoxelBoundingBox());
    openvdb::BBoxd bounds;
    for (const Vec3d &p : {stored.min(), stored.max()}) {
        bounds.expand((turn ? Vec3d(p.x(), p.z(), -p.y()) : p) * scale);
    }
    CHECK(bounds.extents().length() < 1e6 || REJECT(problem, "it is larger than 1e6 m"));
    lay_out(bounds, request->cell_size, solid);
    const openvdb::tools::GridSampler<FloatGrid, openvdb::tools::BoxSampler> sampler(*grid);
    return fill_samples(solid, problem, [&](const Vec3d &p) {
        return sampler.wsSample((turn ? Vec3d(p.x(), -p.z(), p.y()) : p) / scale) * request->scale;
    });
}

bool read_solid(const SolidRequest *request, SampledSolid *solid, Problem *problem) try {
    openvdb::initialize();
    return (has_extension(request->path, "vdb") ? read_level_set : read_mesh)(request, solid,
                                                                              problem);
} catch (const std::exception &error) {
    return REJECT(problem, "%s", error.what());
}

} // namespace

extern "C" __attribute__((visibility("default")))
const VdbModule flue_vdb_module = {read_solid, capture, release};
