// The adapter to Assimp. It sees only the files that files.c hands it, keeps only the reader that
// the extension names, and does no processing of its own. The scene's nodes are flattened here, in
// double precision.
#include <assimp/BaseImporter.h>
#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/importerdesc.h>
#include <assimp/scene.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <vector>

extern "C" {
#include "tools/importer/import.h"
#include "tools/lib/formats/polygon.h"
}

namespace {

using Matrix = aiMatrix4x4t<double>;
using Point = aiVector3t<double>;

enum class Format { GLTF, FBX, PLY };

constexpr double METERS_PER_FBX_UNIT = 0.01; // with a UnitScaleFactor of 1

// Assimp is given a name with no folder, so it asks for each buffer by its plain URI. After a
// refusal it tries other spellings, which get nothing.
class OwnFiles : public Assimp::IOSystem {
  public:
    OwnFiles(Import *import, Format format, std::string name)
        : import(import), format(format), name(std::move(name)) {
    }

    bool Exists(const char *) const override {
        return true;
    }

    char getOsSeparator() const override {
        return '/';
    }

    Assimp::IOStream *Open(const char *uri, const char *) override {
        if (uri == name) {
            return new Assimp::MemoryIOStream(import->file.data, import->file.size);
        }
        Bytes &bytes = buffers[uri];
        if (format != Format::GLTF || has_refused) {
            return nullptr;
        }
        has_refused = bytes.data == nullptr && !read_buffer(import, uri, &bytes, &refusal);
        return has_refused ? nullptr : new Assimp::MemoryIOStream(bytes.data, bytes.size);
    }

    void Close(Assimp::IOStream *stream) override {
        delete stream;
    }

    bool has_refused = false;
    Problem refusal = {};

  private:
    Import *import;
    Format format;
    std::string name;
    std::map<std::string, Bytes> buffers;
};

// The glTF reader drops faces that name missing vertices, and says so only in its log.
class DroppedFaces : public Assimp::LogStream {
  public:
    void write(const char *message) override {
        were_found |= std::strstr(message, "out-of-range indices") != nullptr;
    }

    bool were_found = false;
};

void keep_only_reader(Assimp::Importer &importer, Format format) {
    const char *word = format == Format::GLTF ? "glTF2" : format == Format::FBX ? "FBX" : "(PLY)";
    for (size_t k = importer.GetImporterCount(); k-- > 0;) {
        if (std::strstr(importer.GetImporterInfo(k)->mName, word) == nullptr) {
            importer.UnregisterLoader(importer.GetImporter(k));
        }
    }
}

// Versions of Assimp differ in the types of these numbers.
double fbx_setting(const aiScene &scene, const char *key, double otherwise) {
    int32_t whole = 0;
    float single = 0;
    double number = otherwise;
    if (scene.mMetaData == nullptr || scene.mMetaData->Get(key, number)) {
        return number;
    }
    return scene.mMetaData->Get(key, whole)    ? whole
           : scene.mMetaData->Get(key, single) ? static_cast<double>(single)
                                               : otherwise;
}

// An FBX file says which of its axes point right, up and to the front, and how long its unit is.
// This replaces the root's own transform, in which only later versions of Assimp put the same.
bool find_fbx_axes(const aiScene &scene, Matrix &root, Problem *problem) {
    const double meters = METERS_PER_FBX_UNIT * fbx_setting(scene, "UnitScaleFactor", 1);
    const std::string keys[3] = {"CoordAxis", "UpAxis", "FrontAxis"};
    for (unsigned row = 0; row < 3; row++) {
        const double axis = fbx_setting(scene, keys[row].c_str(), row);
        const double sign = fbx_setting(scene, (keys[row] + "Sign").c_str(), 1) < 0 ? -1 : 1;
        for (unsigned column = 0; column < 3; column++) {
            root[row][column] = column == axis ? sign * meters : 0;
        }
    }
    return (meters > 0 && root.Determinant() != 0) ||
           REJECT(problem, "its unit or its axes make no sense");
}

Matrix world_transform(const aiNode *node, const Matrix &root) {
    Matrix transform;
    for (; node->mParent != nullptr; node = node->mParent) {
        transform = static_cast<Matrix>(node->mTransformation) * transform;
    }
    return root * transform;
}

struct Flattening {
    const aiScene &scene;
    Format format;
    Matrix root;
    Mesh *mesh;
    Problem *problem;
};

// In glTF, the joints alone place a skin. A point that has no joint stays with its node.
void pose_skin(const Flattening &flattening, const aiMesh &part, std::vector<Point> &points) {
    std::vector<Point> sums(points.size());
    std::vector<double> weights(points.size());
    for (unsigned b = 0; b < part.mNumBones; b++) {
        const aiBone &bone = *part.mBones[b];
        const aiNode *joint = flattening.scene.mRootNode->FindNode(bone.mName);
        if (joint == nullptr) {
            return;
        }
        const Matrix transform =
            world_transform(joint, flattening.root) * static_cast<Matrix>(bone.mOffsetMatrix);
        for (unsigned w = 0; w < bone.mNumWeights; w++) {
            const unsigned k = bone.mWeights[w].mVertexId;
            const double weight = bone.mWeights[w].mWeight;
            weights.at(k) += weight;
            sums[k] += weight * (transform * static_cast<Point>(part.mVertices[k]));
        }
    }
    for (size_t k = 0; k < points.size(); k++) {
        points[k] = weights[k] > 0 ? sums[k] / weights[k] : points[k];
    }
}

bool add_part(const Flattening &flattening, const aiMesh &part, const Matrix &transform) {
    Mesh *mesh = flattening.mesh;
    Problem *problem = flattening.problem;
    CHECK(part.mVertices != nullptr || REJECT(problem, "a mesh has no positions"));
    mesh->is_animated |= part.mNumBones > 0 || part.mNumAnimMeshes > 0;
    std::vector<Point> points(part.mNumVertices);
    for (size_t k = 0; k < points.size(); k++) {
        points[k] = transform * static_cast<Point>(part.mVertices[k]);
    }
    if (flattening.format == Format::GLTF) {
        pose_skin(flattening, part, points);
    }
    const auto first = static_cast<uint32_t>(mesh->point_count);
    for (const Point &point : points) {
        CHECK(mesh_add_point(mesh, Vector{{point.x, point.y, point.z}}, problem));
    }
    const bool is_mirrored = transform.Determinant() < 0;
    std::vector<uint32_t> corners;
    for (unsigned f = 0; f < part.mNumFaces; f++) {
        const aiFace &face = part.mFaces[f];
        corners.assign(face.mIndices, face.mIndices + face.mNumIndices);
        for (uint32_t &corner : corners) {
            CHECK(corner < part.mNumVertices ||
                  REJECT(problem, "there is no vertex %u: the mesh has %u, from 0 on", corner,
                         part.mNumVertices));
            corner += first;
        }
        if (is_mirrored) {
            std::reverse(corners.begin(), corners.end());
        }
        CHECK(add_polygon(mesh, corners.data(), corners.size(), problem));
    }
    return true;
}

bool add_node(const Flattening &flattening, const aiNode &node, const Matrix &transform) {
    for (unsigned k = 0; k < node.mNumMeshes; k++) {
        CHECK(node.mMeshes[k] < flattening.scene.mNumMeshes ||
              REJECT(flattening.problem, "a node names a mesh that is not there"));
        CHECK(add_part(flattening, *flattening.scene.mMeshes[node.mMeshes[k]], transform));
    }
    for (unsigned k = 0; k < node.mNumChildren; k++) {
        const aiNode &child = *node.mChildren[k];
        CHECK(add_node(flattening, child, transform * static_cast<Matrix>(child.mTransformation)));
    }
    return true;
}

bool flatten(const aiScene &scene, Format format, Mesh *mesh, Problem *problem) {
    if (scene.mRootNode == nullptr) {
        return true;
    }
    Matrix root;
    if (format == Format::FBX) {
        CHECK(find_fbx_axes(scene, root, problem));
    } else {
        root = static_cast<Matrix>(scene.mRootNode->mTransformation);
    }
    mesh->is_animated = scene.mNumAnimations > 0;
    return add_node({scene, format, root, mesh, problem}, *scene.mRootNode, root);
}

bool reject_too_large(Problem *problem) {
    return REJECT(problem, "it asks for far more memory than a sound file of its size needs");
}

} // namespace

bool read_with_assimp(Import *import, Problem *problem) try {
    const Format format = has_extension(import->path, "fbx")   ? Format::FBX
                          : has_extension(import->path, "ply") ? Format::PLY
                                                               : Format::GLTF;
    const std::string name = std::string("mesh") + std::strrchr(import->path, '.');
    // These last until the exit: to take a large scene apart would only cost time.
    static auto *importer = new Assimp::Importer;
    auto *files = new OwnFiles(import, format, name);
    auto *dropped = new DroppedFaces;
    importer->SetIOHandler(files);
    keep_only_reader(*importer, format);
    Assimp::DefaultLogger::create(nullptr, Assimp::Logger::NORMAL, 0)
        ->attachStream(dropped, Assimp::Logger::Warn);

    const aiScene *scene = importer->ReadFile(name, 0);
    if (files->has_refused) {
        *problem = files->refusal;
        return false;
    }
    if (scene == nullptr) {
        const char *reason = importer->GetErrorString();
        return std::strstr(reason, "bad_alloc") != nullptr
                   ? reject_too_large(problem)
                   : REJECT(problem, "Assimp cannot read it: %.*s",
                            static_cast<int>(std::strcspn(reason, "\r\n")), reason);
    }
    CHECK(!dropped->were_found || REJECT(problem, "some faces name vertices that are not there"));
    return flatten(*scene, format, &import->mesh, problem);
} catch (const std::bad_alloc &) {
    return reject_too_large(problem);
} catch (const std::exception &error) {
    return REJECT(problem, "it is damaged: %s", error.what());
}
