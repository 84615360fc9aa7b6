// Lines of a file that hold no numbers: comments, titles, and what is meant as a banner.
#pragma once

#include <string>
#include <string_view>

namespace lacuna::detail {

/// In lower case, without the marks that start a comment, and with blanks for separators and quotes.
std::string remark_text(std::string_view line);

/// Whether it is blank or a comment, separators aside.
bool has_no_fields(std::string_view line);

/// Whether it starts as a banner does, whatever follows.
bool is_banner(std::string_view line);

/// Mostly words, and so neither a mistyped line of numbers nor a missing value.
bool is_title(std::string_view line);

/// A misspelt banner. To pass over it would silently drop what it declares.
bool resembles_banner(std::string_view line);

}  // namespace lacuna::detail
