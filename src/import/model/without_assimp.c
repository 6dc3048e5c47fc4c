/* Takes the place of this folder in a build without Assimp. */
#include "import/import.h"

bool import_model(const char *path, ImportOptions options, Scene *scene, Error *error) {
    (void)scene;
    (void)options;
    return error_at(error, ((Place){path, 0}),
                    "this build has no Assimp, which reads OBJ, FBX, STL, PLY and Collada; "
                    "install libassimp-dev and build again, or convert the model to glTF");
}
