#pragma once

#include <string_view>

namespace junkd {

// Tells the headers that arrived with a message from those that the receiving site put on it: delivery
// headers, mailbox state and filters' verdicts. Only the former are the same at every door and in every copy.
//
// A milter is not shown its own server's Received header, which a delivered copy has, and nothing in a
// message says which of the two it is. So Received headers are passed over, from the top, for as long as they
// have the form that a receiving server writes: however many a site adds, the same ones remain. A sender who
// imitates that form hides only headers that he was free to leave out.
class SenderHeaders {
 public:
  // To be called for each header of one message, from the top.
  bool includes(std::string_view name, std::string_view value);

 private:
  bool past_own_hops_ = false;
};

// Whether a Message-ID has the form that Postfix, Sendmail or Exim gives to mail that has none.
bool is_made_by_server(std::string_view message_id);

// A decoded subject without the marks that filters put before it, such as "[SPAM]", and without `own_tag`.
std::string_view without_filter_tags(std::string_view subject, std::string_view own_tag);

}  // namespace junkd
