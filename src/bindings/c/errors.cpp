#include "bindings/c/errors.hpp"

#include "base/message.hpp"

#include <array>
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

std::string counted_from(int base, const PivotError& error) {
  std::string text = error.what();
  const auto replace = [&](const char* words, std::int64_t number) {
    const std::string old = detail::message(words, number);
    const std::size_t place = text.find(old);
    if (place != std::string::npos) text.replace(place, old.size(), detail::message(words, number + base));
  };
  replace(": row ", error.row());
  replace("rows count from ", 0);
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
    return record(LACUNA_ERROR_PIVOT, call, counted_from(base, error).c_str(), error.row() + base);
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
