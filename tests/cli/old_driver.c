/* A stand-in for the libcuda of a driver that is older than any toolkit that tessera builds with.
 */

enum {
    CUDA_11_4 = 11040
};

int cuInit(unsigned flags);
int cuDriverGetVersion(int *version);

int cuInit(unsigned flags) {
    (void)flags;
    return 0;
}

int cuDriverGetVersion(int *version) {
    *version = CUDA_11_4;
    return 0;
}
