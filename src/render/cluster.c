#include "render/cluster.h"

#include "device/backend.h"

enum {
    SUM_CHUNK = 1 << 20 /* Bounds the buffers that the transport takes. */
};

const Cluster cluster_of_one = {.rank = 0, .size = 1};

static void cluster_sum(const Cluster *cluster, int64_t *values, size_t count) {
    for (size_t done = 0; cluster->size > 1 && done < count; done += SUM_CHUNK) {
        const size_t left = count - done;
        cluster->sum(values + done, left < SUM_CHUNK ? (int)left : SUM_CHUNK, cluster->rank == 0);
    }
}

uint64_t cluster_total(const Cluster *cluster, uint64_t value) {
    cluster_sum(cluster, (int64_t *)&value, 1);
    return value;
}

void cluster_sum_film(const Cluster *cluster, const Film *film) {
    const size_t pixels = host_film_pixels(film);
    cluster_sum(cluster, (int64_t *)film->light, pixels * (sizeof(FilmLight) / sizeof(int64_t)));
    if (film->guides) {
        cluster_sum(cluster, (int64_t *)film->guides,
                    pixels * (sizeof(FilmGuides) / sizeof(int64_t)));
    }
}

void cluster_broadcast(const Cluster *cluster, void *bytes, size_t size) {
    if (cluster->size > 1) {
        cluster->broadcast(bytes, (int)size);
    }
}

void cluster_wait(const Cluster *cluster) {
    (void)cluster_total(cluster, 0);
}
