#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// MIME's encodings, undone by GMime and iconv. Nothing here fails or prints, whatever the bytes.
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
};

// To be called before GMime is used directly. The functions here see to it themselves.
void start_gmime();

ContentInfo read_content_info(std::string_view headers);

// The next two return either their input or a view of `storage`, which they overwrite.
std::string_view undo_transfer_encoding(std::string_view body, TransferEncoding encoding,
                                        std::string& storage);

// Decodes by the label alone, and as UTF-8 if that is missing or unknown. A byte that does not decode stands
// for its Latin-1 character, so the result is valid UTF-8. NUL bytes are left out.
std::string_view to_utf8(std::string_view bytes, std::string_view charset, std::string& storage);

// As decode_header(value), reading raw bytes that are not UTF-8 in `charset`, as mail clients do.
std::string decode_header(std::string_view value, std::string_view charset);

}  // namespace junkd
