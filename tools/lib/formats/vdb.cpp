// The OpenVDB module's table of functions, and the part of it that writes frames.
//
// Flue has y up and VDB files have z up, so (x, y, z) is stored at (x, -z, y). That is a quarter
// turn, not a mirror image.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <atomic>
#include <fstream>

extern "C" {
#include "tools/lib/formats/level_set.h"
#include "tools/lib/formats/mesher.h"
#include "tools/lib/formats/vdb.h"
#include "tools/lib/support/thread_pool.h"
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

constexpr int LEAF_LOG2 = 3;
constexpr int LEAF_SIZE = 1 << LEAF_LOG2; // voxels along a leaf node of the tree
constexpr int VELOCITY_MARGIN = 3;        // voxels beyond the smoke, for motion blur
constexpr float AMBIENT_KELVIN = 293.15f;

// How a field becomes a grid. Voxels at or below the threshold, which are too faint to show, are
// left inactive. The others hold gain * value + background.
struct ScalarGrid {
    const char *name;
    int field;
    float threshold;
    float gain;
    float background;
};

constexpr ScalarGrid unscaled(const char *name, int field, float threshold) {
    return {name, field, threshold, /*gain=*/1, /*background=*/0};
}

constexpr ScalarGrid DENSITY = unscaled("density", FLUE_FIELD_DENSITY, 1e-4f);
constexpr ScalarGrid FLAME = unscaled("flame", FLUE_FIELD_FLAME, 1e-3f);
// Blender expects the absolute temperature, in thousands of kelvin.
constexpr ScalarGrid TEMPERATURE = {"temperature", FLUE_FIELD_TEMPERATURE, /*threshold=*/1,
                                    /*gain=*/1e-3f, /*background=*/AMBIENT_KELVIN * 1e-3f};

// The -1 makes each aligned block of cells fall in exactly one leaf.
Coord to_vdb(const Coord &cell) {
    return {cell.x(), -1 - cell.z(), cell.y()};
}

// Builds sparse grids straight from the fields, a leaf at a time. Boxes are in Flue's cells.
class GridBuilder {
  public:
    GridBuilder(const flue_view *views, float cell_size, int threads, bool half_floats)
        : views(views), cells(views[FLUE_FIELD_DENSITY]), threads(threads),
          half_floats(half_floats),
          transform(openvdb::math::Transform::createLinearTransform(cell_size)),
          leaves((Coord(cells.count) + Coord(LEAF_SIZE - 1)) >> LEAF_LOG2),
          velocity_boxes(size_t(leaves.x()) * size_t(leaves.y()) * size_t(leaves.z())) {
        transform->postTranslate(Vec3d(cell_size / 2));
    }

    FloatGrid::Ptr scalar(const ScalarGrid &spec) {
        auto grid = make_grid<FloatGrid>(spec.name, spec.background);
        grid->setGridClass(openvdb::GRID_FOG_VOLUME);
        const float *data = views[spec.field].data;
        if (data == nullptr) {
            return grid;
        }
        const float threshold = spec.threshold;
        const float gain = spec.gain;
        const float background = spec.background;
        std::vector<CoordBBox> active_boxes(velocity_boxes.size());
        add_leaves(
            *grid, [&](const CoordBBox &box, size_t) { return any_above(data, box, threshold); },
            [&](FloatGrid::TreeType::LeafNodeType &leaf, const CoordBBox &box, size_t number) {
                float *values = leaf.buffer().data();
                CoordBBox bounds;
                each_cell(box, [&](const Coord &cell, ptrdiff_t i, openvdb::Index slot) {
                    if (data[i] > threshold) {
                        values[slot] = gain * data[i] + background;
                        leaf.setValueOn(slot);
                        bounds.expand(cell);
                    }
                });
                active_boxes[number] = bounds;
            });
        for (const CoordBBox &box : active_boxes) {
            if (!box.empty()) {
                request_velocity(box.expandBy(VELOCITY_MARGIN));
            }
        }
        return grid;
    }

    Vec3SGrid::Ptr color(const FloatGrid &density) {
        auto grid = make_grid<Vec3SGrid>("color", Vec3s(1));
        const auto smoke_in = [&](const CoordBBox &box) {
            return density.tree().probeLeaf(to_vdb(box.min()));
        };
        add_leaves(
            *grid, [&](const CoordBBox &box, size_t) { return smoke_in(box) != nullptr; },
            [&](Vec3SGrid::TreeType::LeafNodeType &leaf, const CoordBBox &box, size_t) {
                const auto *smoke = smoke_in(box);
                each_cell(box, [&](const Coord &, ptrdiff_t i, openvdb::Index slot) {
                    if (smoke->isValueOn(slot)) {
                        leaf.setValueOn(slot, smoke_color(i));
                    }
                });
            });
        return grid;
    }

    // Covers the active voxels of the scalar grids, so those must be built first.
    Vec3SGrid::Ptr velocity() {
        auto grid = make_grid<Vec3SGrid>("velocity", Vec3s(0));
        grid->setVectorType(openvdb::VEC_CONTRAVARIANT_RELATIVE);
        add_leaves(
            *grid,
            [&](const CoordBBox &, size_t number) { return !velocity_boxes[number].empty(); },
            [&](Vec3SGrid::TreeType::LeafNodeType &leaf, const CoordBBox &, size_t number) {
                Vec3s *values = leaf.buffer().data();
                each_cell(
                    velocity_boxes[number], [&](const Coord &, ptrdiff_t i, openvdb::Index slot) {
                        values[slot] = Vec3s(centered_velocity(0, i), -centered_velocity(2, i),
                                             centered_velocity(1, i));
                        leaf.setValueOn(slot);
                    });
            });
        return grid;
    }

  private:
    const flue_view *views;
    const flue_view cells; // the density's view, whose counts and strides serve every field
    const int threads;
    const bool half_floats;
    const openvdb::math::Transform::Ptr transform;
    const Coord leaves;                    // how many along each axis
    std::vector<CoordBBox> velocity_boxes; // for each leaf, the cells that should have a velocity

    template <class Grid>
    typename Grid::Ptr make_grid(const char *name, typename Grid::ValueType background) const {
        auto grid = Grid::create(background);
        grid->setName(name);
        grid->setTransform(transform->copy());
        grid->setSaveFloatAsHalf(half_floats);
        return grid;
    }

    // The colour fields hold colour times density. Without them, all smoke is white.
    Vec3s smoke_color(ptrdiff_t i) const {
        const Vec3s white(1);
        if (views[FLUE_FIELD_RED].data == nullptr) {
            return white;
        }
        const Vec3s weighted(views[FLUE_FIELD_RED].data[i], views[FLUE_FIELD_GREEN].data[i],
                             views[FLUE_FIELD_BLUE].data[i]);
        return openvdb::math::minComponent(weighted / cells.data[i], white);
    }

    float centered_velocity(int axis, ptrdiff_t i) const {
        const flue_view &u = views[FLUE_FIELD_U + axis];
        return u.data != nullptr ? (u.data[i] + u.data[i + u.stride[axis]]) / 2 : 0;
    }

    // The cells of a leaf, clipped to the grid.
    CoordBBox box_of(const Coord &leaf) const {
        return {leaf << LEAF_LOG2, Coord::minComponent((leaf << LEAF_LOG2).offsetBy(LEAF_SIZE - 1),
                                                       Coord(cells.count).offsetBy(-1))};
    }

    size_t number_of(const Coord &leaf) const {
        return (size_t(leaf.z()) * size_t(leaves.y()) + size_t(leaf.y())) * size_t(leaves.x()) +
               size_t(leaf.x());
    }

    // Calls fill(leaf, box, number) on a new leaf wherever is_needed(box, number). The threads
    // share that work, but only one of them may add leaves to the tree.
    template <class Grid, class IsNeeded, class Fill>
    void add_leaves(Grid &grid, IsNeeded is_needed, Fill fill) {
        using Leaf = typename Grid::TreeType::LeafNodeType;
        std::vector<std::unique_ptr<Leaf>> new_leaves(velocity_boxes.size());
        std::atomic<bool> is_out_of_memory = false;
        std::atomic<int> next_row = 0;
        auto take_rows = [&] {
            try { // an exception must not leave a task
                for (int row = next_row++; row < leaves.y() * leaves.z(); row = next_row++) {
                    for (int x = 0; x < leaves.x(); x++) {
                        const Coord leaf(x, row % leaves.y(), row / leaves.y());
                        const CoordBBox box = box_of(leaf);
                        const size_t number = number_of(leaf);
                        if (is_needed(box, number)) {
                            new_leaves[number] =
                                std::make_unique<Leaf>(to_vdb(box.min()), grid.background());
                            fill(*new_leaves[number], box, number);
                        }
                    }
                }
            } catch (const std::bad_alloc &) {
                is_out_of_memory = true;
            }
        };
        const auto task = [](void *work, int32_t /*unused*/) {
            (*static_cast<decltype(take_rows) *>(work))();
        };
        run_in_parallel(task, &take_rows, threads);
        if (is_out_of_memory) {
            throw std::bad_alloc();
        }
        for (auto &leaf : new_leaves) {
            if (leaf) {
                grid.tree().addLeaf(leaf.release());
            }
        }
    }

    // Calls visit(cell, its index in the fields, its index in its leaf).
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

    bool any_above(const float *data, const CoordBBox &box, float threshold) const {
        const auto count_in_row = [&](const float *row, int width) {
            int count = 0;
            for (int x = 0; x < width; x++) {
                count += int(row[x] > threshold);
            }
            return count;
        };
        const int width = box.dim().x();
        int count = 0;
        for (int z = box.min().z(); z <= box.max().z(); z++) {
            for (int y = box.min().y(); y <= box.max().y(); y++) {
                const float *row = data + box.min().x() + y * cells.stride[1] + z * cells.stride[2];
                // With a constant width, a whole row compiles to vector comparisons.
                count +=
                    width == LEAF_SIZE ? count_in_row(row, LEAF_SIZE) : count_in_row(row, width);
            }
        }
        return count > 0;
    }

    void request_velocity(CoordBBox box) {
        box.intersect(CoordBBox(Coord(0), Coord(cells.count).offsetBy(-1)));
        for (const Coord &leaf : CoordBBox(box.min() >> LEAF_LOG2, box.max() >> LEAF_LOG2)) {
            CoordBBox part = box_of(leaf);
            part.intersect(box);
            velocity_boxes[number_of(leaf)].expand(part);
        }
    }
};

VdbFrame *capture_frame(const flue_view *views, const bool *is_required, const flue_info *info,
                        bool half_floats) try {
    openvdb::initialize();
    auto frame = std::make_unique<VdbFrame>();
    GridBuilder builder(views, info->cell_size, info->threads, half_floats);
    const auto density = builder.scalar(DENSITY);
    frame->grids.push_back(density);
    for (const ScalarGrid &spec : {TEMPERATURE, FLAME}) {
        if (views[spec.field].data != nullptr || is_required[spec.field]) {
            frame->grids.push_back(builder.scalar(spec));
        }
    }
    if (views[FLUE_FIELD_RED].data != nullptr || is_required[FLUE_FIELD_RED]) {
        frame->grids.push_back(builder.color(*density));
    }
    frame->grids.push_back(builder.velocity());
    return frame.release();
} catch (const std::exception &) {
    return nullptr;
}

// Writes to a stream that the caller can check, because io::File does not report a failed write.
struct Writer : openvdb::io::Archive {
    void write_to(std::ostream &stream, const openvdb::GridCPtrVec &grids) const {
        write(stream, grids, /*seekable=*/true);
    }
};

bool write_frame(const VdbFrame *frame, const char *path) try {
    std::ofstream stream(path, std::ios::binary);
    Writer writer;
    // Inactive voxels are left out. Compressing the rest would take cores from the simulation.
    writer.setCompression(openvdb::io::COMPRESS_ACTIVE_MASK);
    writer.write_to(stream, frame->grids);
    stream.close();
    return !stream.fail();
} catch (const std::exception &) {
    return false;
}

void free_frame(VdbFrame *frame) {
    delete frame;
}

} // namespace

extern "C" __attribute__((visibility("default"))) const VdbModule flue_vdb_module = {
    level_set_read, capture_frame, write_frame, free_frame, level_set_mesh};
