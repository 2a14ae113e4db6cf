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

}  // namespace junkd
