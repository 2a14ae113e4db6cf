// Prints the tokens of HTML documents, for tokeniser_check.py. A request is a state, the last start tag and a
// document; a reply is a letter and a text for each token and attribute, and then "Z". Each ends in a NUL.

#include <iostream>

#include "core/html/tokeniser.hpp"

namespace junkd::html {
namespace {

void print(char kind, std::string_view text) { std::cout << kind << text << '\0'; }

void print_tokens(const std::string& state, const std::string& last_tag, const std::string& document) {
  std::string storage;
  Tokeniser tokeniser(document, storage);
  if (!state.empty())
    print('T', tokeniser.take_content(static_cast<Tokeniser::Content>(std::stoi(state)), last_tag));
  std::vector<Attribute> attributes;
  for (Token token; (token = tokeniser.next(attributes)).kind != Token::Kind::end; attributes.clear()) {
    print(token.kind == Token::Kind::start_tag && token.closes_itself ? '/'
                                                                      : " TSEC"[static_cast<int>(token.kind)],
          token.text);
    for (const auto& [name, value] : attributes) {
      print('N', name);
      print('V', value);
    }
  }
  print('Z', "");
}

}  // namespace
}  // namespace junkd::html

int main() {
  std::string state;
  std::string last_tag;
  std::string document;
  while (std::getline(std::cin, state, '\0') && std::getline(std::cin, last_tag, '\0') &&
         std::getline(std::cin, document, '\0')) {
    junkd::html::print_tokens(state, last_tag, document);
  }
}
