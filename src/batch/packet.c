#include "batch/packet.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

size_t packet_size(const Packet *packet) {
    return offsetof(Packet, text) + packet->text_size;
}

static void add_at_most(Packet *packet, const char *text, size_t most) {
    const size_t length = strnlen(text, most);
    memcpy(packet->text + packet->text_size, text, length);
    packet->text[packet->text_size + length] = '\0';
    packet->text_size += length + 1;
}

void packet_add_text(Packet *packet, const char *text) {
    add_at_most(packet, text, sizeof packet->text - packet->text_size - 1);
}

void packet_set_order(Packet *packet, const SceneOrder *order) {
    packet->kind = PACKET_SCENE;
    packet->scene = order->number;
    packet->text_size = 0;
    add_at_most(packet, order->source, PATH_MAX);
    add_at_most(packet, order->name, PATH_MAX);
    add_at_most(packet, order->folder, PATH_MAX);
}

SceneOrder *packet_copy_order(const Packet *packet, Error *error) {
    SceneOrder *order = memory_zeroed(1, sizeof *order + packet->text_size, error);
    if (order) {
        order->number = packet->scene;
        order->source = memcpy(order + 1, packet->text, packet->text_size);
        order->name = strchr(order->source, '\0') + 1;
        order->folder = strchr(order->name, '\0') + 1;
    }
    return order;
}

bool packet_send(int socket, const Packet *packet) {
    return TEMP_FAILURE_RETRY(send(socket, packet, packet_size(packet), MSG_NOSIGNAL)) > 0;
}

bool packet_receive(int socket, Packet *packet) {
    ssize_t size = 0;
    do { /* A peer that died with packets unread gives a reset first, and then its last words. */
        size = recv(socket, packet, sizeof *packet, 0);
    } while (size < 0 && (errno == EINTR || errno == ECONNRESET));
    return size >= (ssize_t)offsetof(Packet, text) && (size_t)size == packet_size(packet);
}
