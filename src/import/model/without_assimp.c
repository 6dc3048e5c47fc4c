/* Takes the place of this folder in a build without Assimp. */
#include "import/import.h"

bool import_model(const char *path, Scene *scene, Warnings *warnings, Error *error) {
    (void)scene;
    (void)warnings;
    return error_at(error, ((Place){path, 0}),
                    "this build has no Assimp, which reads OBJ, FBX, STL, PLY and Collada; "
                    "install libassimp-dev and build again, or convert the model to glTF");
}
