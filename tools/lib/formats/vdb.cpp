// The OpenVDB module's table of functions, and the part of it that writes frames. A file is a
// header followed by its grids, so each grid can be written and freed before the next is built.
#include "tools/lib/formats/vdb_grids.h"

#include <openvdb/io/Archive.h>
#include <openvdb/io/GridDescriptor.h>

#include <cerrno>
#include <system_error>

extern "C" {
#include "tools/lib/formats/level_set.h"
#include "tools/lib/formats/mesher.h"
}

namespace {

// Lets OpenVDB write to a C stream. That of C++ would make a system call for every leaf.
// A failure throws at once, since OpenVDB would go on, and a later one would hide the cause.
class StdioBuffer : public std::streambuf {
  public:
    explicit StdioBuffer(FILE *file) : file(file) {
    }

  protected:
    std::streamsize xsputn(const char *bytes, std::streamsize count) override {
        require(fwrite(bytes, 1, size_t(count), file) == size_t(count));
        return count;
    }

    int_type overflow(int_type byte) override {
        require(byte == traits_type::eof() || fputc(byte, file) != EOF);
        return traits_type::not_eof(byte);
    }

    pos_type seekoff(off_type offset, std::ios::seekdir from,
                     std::ios::openmode /*unused*/) override {
        const int whence = from == std::ios::cur ? SEEK_CUR : SEEK_END;
        require(fseeko(file, offset, from == std::ios::beg ? SEEK_SET : whence) == 0);
        return ftello(file);
    }

    pos_type seekpos(pos_type position, std::ios::openmode mode) override {
        return seekoff(position, std::ios::beg, mode);
    }

  private:
    FILE *file;

    static void require(bool has_succeeded) {
        if (!has_succeeded) {
            throw std::system_error(errno, std::generic_category());
        }
    }
};

// Writes a file in parts, to a stream that the caller can check. io::File does neither.
class PartWriter : openvdb::io::Archive {
  public:
    explicit PartWriter(FILE *file) : buffer(file), stream(&buffer) {
        stream.exceptions(std::ios::failbit | std::ios::badbit);
        // Inactive voxels are left out. Compressing the rest would take cores from the simulation.
        setCompression(openvdb::io::COMPRESS_ACTIVE_MASK);
        openvdb::io::setStreamMetadataPtr(stream, metadata, /*transfer=*/false);
        openvdb::io::setWriteGridStatsMetadata(stream, true);
    }

    void write_header(int32_t grid_count) {
        writeHeader(stream, /*seekable=*/true);
        openvdb::MetaMap().writeMeta(stream);
        stream.write(reinterpret_cast<const char *>(&grid_count), sizeof grid_count);
    }

    void write_grid(const openvdb::GridBase::ConstPtr &grid) {
        openvdb::io::setDataCompression(stream, compression());
        openvdb::io::GridDescriptor descriptor(grid->getName(), grid->type(),
                                               grid->saveFloatAsHalf());
        writeGrid(descriptor, grid, stream, /*seekable=*/true);
    }

  private:
    openvdb::io::StreamMetadata::Ptr metadata = std::make_shared<openvdb::io::StreamMetadata>();
    StdioBuffer buffer;
    std::ostream stream;
};

// The fields that name the file's grids, in its order. Red stands for colour, and u for velocity.
std::vector<int> fields_with_grids(const VdbFields &fields) {
    std::vector<int> result = {FLUE_FIELD_DENSITY};
    for (const int field : {FLUE_FIELD_TEMPERATURE, FLUE_FIELD_FLAME, FLUE_FIELD_RED}) {
        if (fields.views[field].data != nullptr || fields.is_required[field]) {
            result.push_back(field);
        }
    }
    result.push_back(FLUE_FIELD_U);
    return result;
}

} // namespace

struct VdbFrame {
    explicit VdbFrame(const VdbFields &fields) : builder(fields), order(fields_with_grids(fields)) {
    }

    GridBuilder builder;
    const std::vector<int> order;
    size_t built = 0;               // grids so far
    openvdb::GridCPtrVec unwritten; // the latest of those
};

namespace {

VdbFrame *begin_frame(const VdbFields *fields) try {
    openvdb::initialize();
    return new VdbFrame(*fields);
} catch (const std::exception &) {
    return nullptr;
}

openvdb::GridBase::Ptr build_grid(GridBuilder &builder, int field) {
    if (field == FLUE_FIELD_U) {
        return builder.velocity();
    }
    return field == FLUE_FIELD_RED ? builder.color() : builder.scalar(field);
}

bool capture_grids(VdbFrame *frame, size_t max_bytes, bool *is_complete) try {
    size_t bytes = 0;
    while (frame->built < frame->order.size() && bytes <= max_bytes) {
        frame->unwritten.push_back(build_grid(frame->builder, frame->order[frame->built++]));
        bytes += frame->unwritten.back()->memUsage();
    }
    *is_complete = frame->built == frame->order.size() && bytes <= max_bytes;
    return true;
} catch (const std::exception &) {
    return false;
}

bool write_grids(VdbFrame *frame, FILE *stream) try {
    PartWriter writer(stream);
    if (frame->unwritten.size() == frame->built) {
        writer.write_header(int32_t(frame->order.size()));
    }
    for (auto &grid : frame->unwritten) {
        writer.write_grid(grid);
        grid.reset();
    }
    frame->unwritten.clear();
    return true;
} catch (const std::system_error &error) {
    errno = error.code().value();
    return false;
} catch (const std::exception &) {
    return false;
}

void free_frame(VdbFrame *frame) {
    delete frame;
}

} // namespace

extern "C" __attribute__((visibility("default"))) const VdbModule flue_vdb_module = {
    level_set_read, begin_frame, capture_grids, write_grids, free_frame, level_set_mesh};
