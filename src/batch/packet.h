/* What a batch's processes say to each other. They are all the same program. */
#pragma once

#include "client/job_record.h"

enum {
    PACKET_TEXT_BYTES = 48 << 10
};

typedef enum PacketKind {
    /* Towards a worker. */
    PACKET_SETUP, /* `share` and `is_leader`; the text is the recipe. */
    PACKET_SCENE, /* The texts are those of a SceneOrder. */
    PACKET_NO_MORE,

    /* From it. */
    PACKET_DEVICE_UP,
    PACKET_WANT,     /* The next scene. */
    PACKET_LOADING,  /* `scene` */
    PACKET_LOADED,   /* `scene` */
    PACKET_FRAME,    /* Another has been rendered. */
    PACKET_RESULT,   /* `scene` and `totals`; the text is its line of the report. */
    PACKET_FATAL,    /* `status`; the text says why no scene can be rendered. */
    PACKET_FINISHED, /* `totals` and `signal` */
} PacketKind;

typedef struct Packet {
    PacketKind kind;
    size_t scene; /* Its place in the ledger. */
    MachineShare share;
    bool is_leader;
    Status status;
    int signal;
    JobTotals totals; /* Of the sender's whole life. */
    size_t text_size;
    char text[PACKET_TEXT_BYTES]; /* Strings, end to end. */
} Packet;

/* A scene to render. */
typedef struct SceneOrder {
    size_t number;
    const char *source;
    const char *name;   /* Of its folder, below the output folder. */
    const char *folder; /* The input folder that it was found in, or "". */
} SceneOrder;

/* The bytes that must be sent. */
size_t packet_size(const Packet *packet);

/* These cut a text that does not fit. No path that can be opened is that long. */
void packet_add_text(Packet *packet, const char *text);
void packet_set_order(Packet *packet, const SceneOrder *order);

/* A copy in one block, for the caller to free. */
SceneOrder *packet_copy_order(const Packet *packet, Error *error);

/* On a socket of SOCK_SEQPACKET, from any thread. False if the other end has gone. */
bool packet_send(int socket, const Packet *packet);
bool packet_receive(int socket, Packet *packet);
