// Everything that Lacuna throws. A call that is refused leaves its outputs untouched.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace lacuna {

/// The base of every error. `what()` is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or option has a value that the call cannot take.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// Extents disagree, or an input overlaps an output.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// A matrix's indices break the rules of its format, or differ from those that a plan was built for.
class StructureError : public Error {
 public:
  explicit StructureError(const std::string& message, std::int64_t row = -1) : Error(message), row_(row) {}

  /// The first offending row, counted from 0, or -1 if no single row is at fault.
  std::int64_t row() const noexcept { return row_; }

 private:
  std::int64_t row_;
};

/// A diagonal element that would be divided by is zero or is not stored.
class PivotError : public Error {
 public:
  PivotError(const std::string& message, std::int64_t row) : Error(message), row_(row) {}

  /// The first such row, counted from 0.
  std::int64_t row() const noexcept { return row_; }

 private:
  std::int64_t row_;
};

/// A count does not fit the index or offset type.
class OverflowError : public Error {
 public:
  using Error::Error;
};

/// Host or device memory ran out. The caller can go on.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// A format would pad a matrix past the limit that ConversionOptions sets. Nothing has been allocated for it.
class PaddingError : public Error {
 public:
  PaddingError(const std::string& message, std::int64_t bytes) : Error(message), bytes_(bytes) {}

  /// What the result would have taken.
  std::int64_t bytes() const noexcept { return bytes_; }

 private:
  std::int64_t bytes_;
};

/// A call of MPI failed. Unlike every other error, it may have been raised on some processes only.
class CommunicationError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be opened, read or written. The message starts with the file's name.
class FileError : public Error {
 public:
  using Error::Error;
};

/// A file's text is wrong. The message reads `FILE:LINE: cause`.
class ParseError : public FileError {
 public:
  ParseError(const std::string& file, std::int64_t line, const std::string& cause)
      : FileError(file + ':' + std::to_string(line) + ": " + cause), line_(line) {}
  /// With the whole message.
  ParseError(const std::string& message, std::int64_t line) : FileError(message), line_(line) {}

  /// The line at fault, counted from 1.
  std::int64_t line() const noexcept { return line_; }

 private:
  std::int64_t line_;
};

}  // namespace lacuna
