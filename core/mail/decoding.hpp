#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// MIME's encodings, undone by GMime. Nothing here fails or prints, whatever the bytes.
namespace junkd {

enum class TransferEncoding : std::uint8_t { none, base64, quoted_printable, uuencode };

// What the Content-* headers of a part declare. Of a repeated header the first counts.
struct ContentInfo {
  std::string type;     // in lower case, such as "text/plain"; empty if none is declared properly
  std::string charset;  // the label, in lower case
  std::string boundary;
  std::string file_name;  // valid UTF-8
  TransferEncoding encoding = TransferEncoding::none;
  bool repeats_type = false;
  bool is_attached = false;       // its disposition is other than inline
  bool named_as_message = false;  // by the name as GMime alone reads it, on which identities rest
};

// To be called before GMime is used directly. The functions here see to it themselves.
void start_gmime();

ContentInfo read_content_info(std::string_view headers);

// Returns either its input or a view of `storage`, which it overwrites.
std::string_view undo_transfer_encoding(std::string_view body, TransferEncoding encoding,
                                        std::string& storage);

// As decode_header(value), reading raw bytes that are not UTF-8 in `charset`, as mail clients do.
std::string decode_header(std::string_view value, std::string_view charset);

}  // namespace junkd
