#include "apps/common/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace lacuna::apps {
namespace {

std::string replace_all(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

void print_value(std::ostream& out, const Report::Field& field) {
  if (const auto* flag = std::get_if<bool>(&field.value)) {
    out << (*flag ? "yes" : "no");
  } else if (const auto* count = std::get_if<std::int64_t>(&field.value)) {
    out << *count;
  } else if (const auto* number = std::get_if<double>(&field.value)) {
    // A norm is something to compare digit by digit; the rest are measurements.
    out << std::setprecision(field.name.ends_with("norm") ? 15 : 4) << *number;
  } else if (const auto* list = std::get_if<Report::List>(&field.value)) {
    out << list->size;
  } else if (const auto* tree = std::get_if<Report::Tree>(&field.value)) {
    out << tree->json;
  } else {
    for (const char character : std::get<std::string>(field.value)) {
      out << (static_cast<unsigned char>(character) < ' ' ? '?' : character);
    }
  }
}

}  // namespace

void to_json(nlohmann::ordered_json& place, const Report::List&) { place = nlohmann::ordered_json::array(); }
void to_json(nlohmann::ordered_json& place, const Report::Tree& tree) {
  place = nlohmann::ordered_json::parse(tree.json);
}

void Report::add(std::string name, Value value) { fields_.push_back({std::move(name), std::move(value)}); }

void Report::add_list(const std::string& name, const std::vector<std::string>& texts) {
  add(name, List{texts.size()});
  for (int number = 0; const std::string& text : texts) add(name + '.' + std::to_string(number++), text);
}

void Report::set_overflowed() {
  add("overflow", std::string(overflow_cause));
  overflowed_ = true;
}

void Report::add_check(bool passed, double max_error, double seconds, double reference_seconds) {
  add("check.seconds", seconds);
  add("check.reference_seconds", reference_seconds);
  check_failed_ = !passed || overflowed_;
  add("check.max_error", overflowed_ ? INFINITY : max_error);
  add("check.passed", !check_failed_);
}

std::string Report::to_text() const {
  if (!text_.empty()) return text_;
  std::size_t width = 0;
  for (const Field& field : fields_) width = std::max(width, field.name.size());
  std::ostringstream out;
  for (const Field& field : fields_) {
    out << std::left << std::setw(static_cast<int>(width) + 2)
        << replace_all(replace_all(field.name, '_', ' '), '.', ' ');
    print_value(out, field);
    out << '\n';
  }
  return out.str();
}

std::string Report::to_json() const {
  using Json = nlohmann::ordered_json;
  Json object = Json::object();
  for (const Field& field : fields_) {
    Json& place = object[Json::json_pointer('/' + replace_all(field.name, '.', '/'))];
    std::visit([&](const auto& value) { place = value; }, field.value);
  }
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace lacuna::apps
