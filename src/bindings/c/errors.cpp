#include "bindings/c/errors.hpp"

#include "base/message.hpp"

#include <array>
#include <charconv>
#include <cstdio>
#include <new>

namespace lacuna::c {
namespace {

// Of a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 1024> latest_message = {};
thread_local std::int64_t latest_row = -1;

lacuna_status record(lacuna_status status, const char* call, const char* cause, std::int64_t row = -1) {
  std::snprintf(latest_message.data(), latest_message.size(), "%s: %s", call, cause);
  for (char& character : latest_message) character = character == '\n' ? ' ' : character;
  latest_row = row;
  return status;
}

/// Over MPI the text names a row twice, as the rank's and as the whole matrix's.
std::string counted_from(int base, const PivotError& error) {
  std::string text = error.what();
  for (const std::string_view words : {"row ", "rows count from "}) {
    for (std::size_t place = text.find(words); place != std::string::npos; place = text.find(words, place)) {
      place += words.size();
      std::int64_t number = 0;
      const auto [end, fault] = std::from_chars(text.data() + place, text.data() + text.size(), number);
      if (fault == std::errc()) text.replace(place, end - text.data() - place, std::to_string(number + base));
    }
  }
  return text;
}

lacuna_status classify(const char* call, int base) {
  try {
    throw;
  } catch (const StatusError& error) {
    return record(error.status(), call, error.what());
  } catch (const detail::ThreadError& error) {
    return record(LACUNA_ERROR_STATE, call, error.what());
  } catch (const ArgumentError& error) {
    return record(LACUNA_ERROR_ARGUMENT, call, error.what());
  } catch (const ShapeError& error) {
    return record(LACUNA_ERROR_SHAPE, call, error.what());
  } catch (const StructureError& error) {
    return record(LACUNA_ERROR_STRUCTURE, call, error.what(), error.row() < 0 ? -1 : error.row() + base);
  } catch (const PivotError& error) {
    return record(LACUNA_ERROR_PIVOT, call, counted_from(base, error).c_str(),
                  error.row() < 0 ? -1 : error.row() + base);
  } catch (const OverflowError& error) {
    return record(LACUNA_ERROR_OVERFLOW, call, error.what());
  } catch (const MemoryError& error) {
    return record(LACUNA_ERROR_MEMORY, call, error.what());
  }
}

}  // namespace

lacuna_status report_exception(const char* call, int base) noexcept {
  try {
    return classify(call, base);
  } catch (const std::bad_alloc&) {
    return record(LACUNA_ERROR_MEMORY, call, "out of host memory");
  } catch (const std::exception& error) {
    return record(LACUNA_ERROR_OTHER, call, error.what());
  } catch (...) {
    return record(LACUNA_ERROR_OTHER, call, "an exception of an unknown type");
  }
}

}  // namespace lacuna::c

const char* lacuna_error_message() { return lacuna::c::latest_message.data(); }

int64_t lacuna_error_row() { return lacuna::c::latest_row; }
