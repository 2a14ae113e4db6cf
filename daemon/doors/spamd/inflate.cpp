#include "daemon/doors/spamd/inflate.hpp"

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

#include <memory>
#include <vector>

#include "core/error.hpp"

namespace junkd::spamd {

void inflate(std::string_view compressed, std::size_t limit,
             const std::function<void(std::string_view)>& sink) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(compressed.data()),
                  .avail_in = static_cast<uInt>(compressed.size())};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);

  std::vector<char> piece(32 << 10);
  int result = Z_OK;
  while (result == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = static_cast<uInt>(piece.size());
    result = ::inflate(&stream, Z_NO_FLUSH);
    if (stream.total_out > limit) {
      throw Error(Fault::bad_data, fmt::format("the message inflates to over {} bytes", limit));
    }
    sink({piece.data(), piece.size() - stream.avail_out});
  }
  if (result != Z_STREAM_END || stream.avail_in != 0) {
    throw Error(Fault::bad_data, "the message is not a whole zlib stream");
  }
}

}  // namespace junkd::spamd
