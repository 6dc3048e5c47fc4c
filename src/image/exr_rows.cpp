#include "image/exr_rows.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>

#include <cstring>
#include <stdexcept>

namespace {

class MemoryStream : public Imf::IStream {
  public:
    explicit MemoryStream(const ExrTarget *target)
        : Imf::IStream("EXR"), bytes(static_cast<const char *>(target->bytes)), size(target->size) {
    }

    bool read(char *buffer, int count) override {
        if (count < 0 || position > size || static_cast<size_t>(count) > size - position) {
            throw Iex::InputExc("It ends too soon.");
        }
        std::memcpy(buffer, bytes + position, count);
        position += count;
        return position < size;
    }

    uint64_t tellg() override {
        return position;
    }

    void seekg(uint64_t to) override {
        position = to;
    }

  private:
    const char *bytes;
    uint64_t size, position = 0;
};

void read_rows(const ExrTarget *target, int first_row, int row_count) {
    MemoryStream stream(target);
    Imf::MultiPartInputFile file(stream, 0);
    Imf::InputPart part(file, target->part);
    const Imath::Box2i window = part.header().dataWindow();
    if (window.min.x != target->window.x ||
        window.max.x - window.min.x + 1 != target->window.width ||
        window.min.y != target->window.y ||
        window.max.y - window.min.y + 1 != target->window.height) {
        throw Iex::InputExc("It has two data windows.");
    }
    const size_t pixel_bytes = sizeof(float) * target->channel_count;
    const size_t row_bytes = pixel_bytes * target->window.width;
    Imf::FrameBuffer buffer;
    for (int i = 0; i < target->channel_count; ++i) {
        if (const char *name = target->names[i]) {
            const Imf::Channel &channel = part.header().channels()[name];
            buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, target->values + i, window,
                                                 pixel_bytes * channel.xSampling,
                                                 row_bytes * channel.ySampling, channel.xSampling,
                                                 channel.ySampling));
        }
    }
    part.setFrameBuffer(buffer);
    part.readPixels(window.min.y + first_row, window.min.y + first_row + row_count - 1);
}

} // namespace

bool exr_read_rows(const ExrTarget *target, int first_row, int row_count, Error *error) {
    try {
        read_rows(target, first_row, row_count);
        return true;
    } catch (const std::bad_alloc &) {
        return error_set(error, STATUS_SYSTEM, "out of memory");
    } catch (const std::exception &failure) {
        return error_set(error, STATUS_BAD_INPUT, "the EXR data is damaged or cut short (%s)",
                         failure.what());
    }
}
