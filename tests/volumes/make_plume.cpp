// Writes tests/pbrt/assets/plume.nvdb with NanoVDB's own builder, so that the reader is tested on a
// file that it had no part in. test_nanovdb.c knows the same values.
//
//     c++ -std=c++17 -DNANOVDB_USE_ZIP make_plume.cpp -lz -pthread && ./a.out
#include <nanovdb/util/GridBuilder.h>
#include <nanovdb/util/IO.h>

int main() try {
    using namespace nanovdb;
    std::vector<GridHandle<>> grids;

    // It spans all eight of the root's tiles round the origin, and is turned about z.
    GridBuilder<float> density(0.0f, GridClass::FogVolume);
    auto voxels = density.getAccessor();
    for (int x = -9; x <= 10; x++) {
        for (int y = -3; y <= 8; y++) {
            for (int z = -8; z <= 7; z++) {
                voxels.setValue(Coord(x, y, z), float(100 + x + 3 * y + 7 * z) / 64);
            }
        }
    }
    const double matrix[3][3] = {{0.06, 0.08, 0}, {-0.08, 0.06, 0}, {0, 0, 0.1}};
    const double inverse[3][3] = {{6, -8, 0}, {8, 6, 0}, {0, 0, 10}};
    Map map;
    map.set(matrix, inverse, Vec3d(0.5, 0, -1), 1.0);
    grids.push_back(density.getHandle(map, "density"));

    // A function makes tiles of its constant parts. Its lattice is not the density's.
    GridBuilder<float> temperature(0.0f, GridClass::FogVolume);
    temperature([](const Coord &) { return 3000.0f; }, CoordBBox(Coord(-16), Coord(15)));
    grids.push_back(temperature.getHandle(0.25, Vec3d(0), "temperature"));

    GridBuilder<double> precise(0.0, GridClass::FogVolume);
    precise.getAccessor().setValue(Coord(0), 1.0);
    grids.push_back(precise.getHandle(1.0, Vec3d(0), "doubles"));
    io::writeGrids("plume.nvdb", grids, io::Codec::ZIP);
} catch (const std::exception &failure) {
    std::cerr << failure.what() << "\n";
    return 1;
}
